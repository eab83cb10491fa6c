/*
 * Decompression, as pure functions over buffers.
 *
 * A walker reads only the framing of a file and cuts it into pieces that decode apart from
 * each other: runs of zstd frames, of independent lz4 blocks or of BGZF members. What cannot
 * be cut is one piece. Each piece is decoded in a workspace that the caller supplies, and a
 * verifier checks, in order, whatever spans pieces.
 *
 * Nothing here allocates. Input and output may be cut anywhere: the decoded bytes, those that
 * come before a fault, and the fault itself are the same for all cuts. A fault's offset counts
 * stored bytes from the start of the file.
 *
 * The exception is ISA-L, which does not stop at an exact place: depending on the cuts, the last 2
 * bytes before gzip data is cut off, or the last 260 before an invalid symbol, may not come out.
 */
#ifndef RS_CODEC_CODEC_H
#define RS_CODEC_CODEC_H

#include <stdalign.h>

#include "core/fault.h"

typedef enum rs_sniff {
    RS_SNIFF_UNDECIDED, /* never with at_end, nor with 512 bytes or more */
    RS_SNIFF_PLAIN,
    RS_SNIFF_COMPRESSED,
    RS_SNIFF_REFUSED /* a container that we know and do not read; the fault names it */
} rs_sniff;

/* Decides from a file's first bytes, as early as they allow. */
rs_sniff rs_codec_sniff(rs_bytes head, bool at_end, rs_fault *fault);

typedef struct rs_codec rs_codec;

/* Plain data, which may be copied. */
typedef struct rs_piece {
    const rs_codec *codec;
    uint64_t stored_offset;         /* of its first body byte */
    size_t workspace_bytes;         /* one of a few sizes, so that workspaces can be reused */
    alignas(8) uint8_t framing[96]; /* the codec's own: headers that the walker has taken */
} rs_piece;

/* "zstd", "lz4" or "gzip". */
const char *rs_codec_name(const rs_codec *codec);

typedef struct rs_walker {
    alignas(8) uint8_t state[256];
} rs_walker;

typedef enum rs_walk_event {
    RS_WALK_FRAMING, /* the bytes taken belong to no piece */
    RS_WALK_BEGIN,   /* the same, and *piece begins after them */
    RS_WALK_BODY,    /* they belong to the open piece, whose bytes are contiguous */
    RS_WALK_END,     /* the same, and they end it; *piece gains what the verifier needs */
    RS_WALK_FAULT    /* they belong to the open piece, if there is one; nothing follows */
} rs_walk_event;

/* Frames and blocks are joined into one piece until it has piece_bytes of stored data. */
void rs_walker_init(rs_walker *walker, size_t max_window_bytes, size_t piece_bytes);

/*
 * Takes *taken bytes of stored, which is not empty; 0 only with BEGIN, END or FAULT. piece is
 * the open piece, or the place for the next one. It reads headers only, so it is quick.
 */
rs_walk_event rs_walker_feed(rs_walker *walker, rs_bytes stored, size_t *taken, rs_piece *piece,
                             rs_fault *fault);

/* At the end of the file, which also ends an open piece. Fails if the framing is cut off. */
int rs_walker_finish(const rs_walker *walker, rs_fault *fault);

/* workspace has piece->workspace_bytes, aligned to 64 and not zeroed. It needs no clean-up. */
int rs_decoder_start(const rs_piece *piece, void *workspace, rs_fault *fault);

typedef struct rs_decode_progress {
    size_t taken;
    size_t written; /* valid on failure too */
} rs_decode_progress;

/*
 * Decodes body bytes, which may be none, into out, which has room. Returns once out is full,
 * or stored is used up and nothing more can be written. Its work is bounded by those two sizes
 * and one block of the format.
 */
int rs_decoder_run(void *workspace, rs_bytes stored, rs_space out, rs_decode_progress *progress,
                   rs_fault *fault);

/* After all of the body was taken and a run left room in out. Fails if the piece is cut off. */
int rs_decoder_finish(void *workspace, rs_fault *fault);

/* Zeroed at the start of a file. Sees every piece in order: begin, its output, end. */
typedef struct rs_verifier {
    alignas(8) uint8_t state[96];
} rs_verifier;

void rs_verifier_begin(rs_verifier *verifier, const rs_piece *piece);
void rs_verifier_feed(rs_verifier *verifier, rs_bytes decoded);
int rs_verifier_end(rs_verifier *verifier, const rs_piece *piece, rs_fault *fault);

#endif
