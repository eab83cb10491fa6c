/* The parts of walking, decoding and verifying that are the same for every codec. */
#include "codec/codec.h"

#include <assert.h>

#include "codec/magic.h"
#include "codec/method.h"

enum { SKIPPABLE_HEADER_BYTES = 8 };

typedef struct RS_OVERLAY verification {
    const rs_codec *codec;
    alignas(8) uint8_t own[RS_VERIFY_STATE_BYTES];
} verification;

static_assert(sizeof(rs_walk) <= sizeof(rs_walker), "the walk fits its handle");
static_assert(sizeof(verification) <= sizeof(rs_verifier), "the verification fits its handle");

const char *rs_codec_name(const rs_codec *codec)
{
    return codec->name;
}

void rs_walker_init(rs_walker *walker, size_t max_window_bytes, size_t piece_bytes)
{
    *(rs_walk *)walker->state =
        (rs_walk){.max_window_bytes = max_window_bytes, .piece_bytes = piece_bytes};
}

/* Takes a byte at a time, so that it never takes more than a magic. */
static rs_walk_event find_frame(rs_walk *walk, rs_cursor *in, rs_piece *piece, rs_fault *fault)
{
    rs_head *head = &walk->head;
    const rs_codec *codec = NULL;
    switch (rs_frame_magic((rs_bytes){head->bytes, head->size}, &codec)) {
    case RS_MAGIC_PARTIAL:
        rs_head_fill(head, head->size + 1, in);
        break;
    case RS_MAGIC_SKIPPABLE:
        if (rs_head_fill(head, SKIPPABLE_HEADER_BYTES, in)) {
            walk->skip_bytes = rs_le32(head->bytes + 4);
            head->size = 0;
        }
        break;
    case RS_MAGIC_FRAME:
        walk->codec = codec;
        walk->in_frame = true;
        memset(walk->own, 0, sizeof walk->own);
        return codec->walk(walk, in, piece, fault);
    case RS_MAGIC_UNKNOWN:
        rs_fail_corrupt(fault, walk->codec, in->offset - head->size,
                        "trailing bytes that are not a frame");
        return RS_WALK_FAULT;
    }
    return RS_WALK_BODY;
}

static rs_walk_event walk_on(rs_walk *walk, rs_cursor *in, rs_piece *piece, rs_fault *fault)
{
    for (;;) {
        size_t skipped = rs_min(walk->skip_bytes, in->size);
        rs_cursor_advance(in, skipped);
        walk->skip_bytes -= skipped;
        if (walk->skip_bytes > 0) {
            return RS_WALK_BODY;
        }
        bool is_last_turn = in->size == 0;
        rs_walk_event event = walk->in_frame ? walk->codec->walk(walk, in, piece, fault)
                                             : find_frame(walk, in, piece, fault);
        if (event != RS_WALK_BODY || is_last_turn) {
            return event;
        }
    }
}

rs_walk_event rs_walker_feed(rs_walker *walker, rs_bytes stored, size_t *taken, rs_piece *piece,
                             rs_fault *fault)
{
    rs_walk *walk = (rs_walk *)walker->state;
    rs_cursor in = {stored.data, stored.size, walk->offset};
    rs_walk_event event = walk_on(walk, &in, piece, fault);
    walk->offset = in.offset;
    *taken = stored.size - in.size;

    if (event == RS_WALK_BEGIN) {
        piece->codec = walk->codec;
        piece->stored_offset = in.offset;
        walk->in_piece = true;
    } else if (event == RS_WALK_END) {
        walk->in_piece = false;
    }
    return event == RS_WALK_BODY && !walk->in_piece ? RS_WALK_FRAMING : event;
}

int rs_walker_finish(const rs_walker *walker, rs_fault *fault)
{
    const rs_walk *walk = (const rs_walk *)walker->state;
    if (walk->skip_bytes == 0 && walk->head.size == 0) {
        if (!walk->in_frame) {
            return 0;
        }
        if (walk->codec->walk_finish) {
            return walk->codec->walk_finish(walk, fault);
        }
    }
    return rs_fail_truncated(fault, walk->codec, walk->offset);
}

int rs_decoder_start(const rs_piece *piece, void *workspace, rs_fault *fault)
{
    *(rs_decoder *)workspace = (rs_decoder){piece->codec, piece->stored_offset};
    return piece->codec->start(piece, workspace, fault);
}

int rs_decoder_run(void *workspace, rs_bytes stored, rs_space out, rs_decode_progress *progress,
                   rs_fault *fault)
{
    rs_decoder *decoder = workspace;
    rs_cursor in = {stored.data, stored.size, decoder->offset};
    rs_space room = out;
    int status = decoder->codec->run(workspace, &in, &room, fault);
    decoder->offset = in.offset;
    *progress = (rs_decode_progress){stored.size - in.size, out.size - room.size};
    return status;
}

int rs_decoder_finish(void *workspace, rs_fault *fault)
{
    const rs_decoder *decoder = workspace;
    return decoder->codec->finish(workspace, fault);
}

void rs_verifier_begin(rs_verifier *verifier, const rs_piece *piece)
{
    verification *check = (verification *)verifier->state;
    check->codec = piece->codec;
    if (check->codec->verify_begin) {
        check->codec->verify_begin(check->own, piece);
    }
}

void rs_verifier_feed(rs_verifier *verifier, rs_bytes decoded)
{
    verification *check = (verification *)verifier->state;
    if (check->codec->verify_feed) {
        check->codec->verify_feed(check->own, decoded);
    }
}

int rs_verifier_end(rs_verifier *verifier, const rs_piece *piece, rs_fault *fault)
{
    verification *check = (verification *)verifier->state;
    return piece->codec->verify_end ? piece->codec->verify_end(check->own, piece, fault) : 0;
}
