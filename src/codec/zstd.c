/*
 * zstd. A piece is a run of frames, less the first one's header, which the piece carries.
 *
 * libzstd gets one whole header, block or checksum per call, and starts afresh for each frame.
 * Otherwise it would lose the output of a call that fails, and what it made of damaged data
 * would depend on the cuts and on the frame before.
 *
 * Static contexts are experimental API. It is safe to call in a shared libzstd because no struct
 * or size of the header is compiled in: the library in use says how much room it needs.
 */
#define ZSTD_STATIC_LINKING_ONLY
#include <assert.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "codec/method.h"
#include "core/text.h"

enum {
    DESCRIPTOR_AT = 4,
    BLOCK_HEADER_BYTES = 3,
    CHECKSUM_BYTES = 4,
    BLOCK_MAX_BYTES = 128 << 10,
    WINDOW_LOG_MAX = 31,

    HAS_CHECKSUM = 0x04,
    RESERVED_BIT = 0x08,
    SINGLE_SEGMENT = 0x20,

    BLOCK_RLE = 1,
    BLOCK_RESERVED = 3
};

typedef struct frame_header {
    uint64_t window_bytes;
    uint64_t content_bytes; /* UINT64_MAX if not stated */
    uint64_t history_bytes; /* the less of the two */
    uint32_t dictionary;
    uint8_t descriptor;
} frame_header;

typedef struct block_header {
    size_t stored_bytes;
    bool is_last;
} block_header;

typedef enum stage { AT_FRAME_HEADER, AT_BLOCK_HEADER, AT_BLOCK, AT_CHECKSUM, AT_FRAME_END } stage;

typedef struct RS_OVERLAY zstd_walk {
    stage stage;
    frame_header frame;
} zstd_walk;

typedef struct zstd_decoder {
    rs_decoder base;
    ZSTD_DStream *stream;
    size_t arena_bytes;
    stage stage;
    bool has_output; /* libzstd may hold decoded bytes */
    frame_header frame;
    uint64_t decoded_bytes; /* of the frame */
    block_header block;
    rs_head head;
    size_t gathered_bytes;
    uint8_t gathered[BLOCK_MAX_BYTES];
    alignas(64) uint8_t arena[];
} zstd_decoder;

static_assert(sizeof(zstd_walk) <= sizeof((rs_walk){0}.own), "the state fits the walk");
static_assert(sizeof(rs_head) <= sizeof((rs_piece){0}.framing), "a header fits the piece");

/* ---- Headers ---- */

static size_t dictionary_field_bytes(uint8_t descriptor)
{
    return (1U << (descriptor & 3)) / 2;
}

static size_t size_field_bytes(uint8_t descriptor)
{
    unsigned code = descriptor >> 6;
    return code > 0 || (descriptor & SINGLE_SEGMENT) ? 1U << code : 0;
}

static bool take_frame_header(rs_head *head, rs_cursor *in)
{
    if (!rs_head_fill(head, DESCRIPTOR_AT + 1, in)) {
        return false;
    }
    uint8_t descriptor = head->bytes[DESCRIPTOR_AT];
    size_t fields = !(descriptor & SINGLE_SEGMENT) + dictionary_field_bytes(descriptor) +
                    size_field_bytes(descriptor);
    return rs_head_fill(head, DESCRIPTOR_AT + 1 + fields, in);
}

static frame_header parse_frame_header(const rs_head *head)
{
    const uint8_t *field = head->bytes + DESCRIPTOR_AT;
    frame_header frame = {.descriptor = *field++};
    if (!(frame.descriptor & SINGLE_SEGMENT)) {
        uint64_t power = (uint64_t)RS_KIB << (*field >> 3);
        frame.window_bytes = power + power / 8 * (*field++ & 7);
    }
    size_t width = dictionary_field_bytes(frame.descriptor);
    frame.dictionary = (uint32_t)rs_little_endian(field, width);
    field += width;

    width = size_field_bytes(frame.descriptor);
    frame.content_bytes =
        width == 0 ? UINT64_MAX : rs_little_endian(field, width) + (width == 2 ? 256 : 0);
    if (frame.descriptor & SINGLE_SEGMENT) {
        frame.window_bytes = frame.content_bytes;
    }
    frame.history_bytes = rs_min(frame.window_bytes, frame.content_bytes);
    return frame;
}

static int check_frame(const frame_header *frame, size_t max_window_bytes, uint64_t offset,
                       rs_fault *fault)
{
    if (frame->descriptor & RESERVED_BIT) {
        return rs_fail_corrupt(fault, &rs_codec_zstd, offset, "a frame header sets a reserved bit");
    }
    if (frame->window_bytes > (uint64_t)1 << WINDOW_LOG_MAX) {
        return rs_fail_corrupt(fault, &rs_codec_zstd, offset, "a frame claims a window over 2 GiB");
    }
    if (frame->dictionary != 0) {
        return rs_fail_dictionary(fault, &rs_codec_zstd, offset, frame->dictionary);
    }
    if (frame->history_bytes > max_window_bytes) {
        char needed[32];
        char limit[32];
        return rs_fail_at(fault, RINGSCAN_OVER_LIMIT, (int64_t)offset,
                          "the zstd frame needs a window of %s, over the limit of %s; "
                          "use --max-window %zuM, with a --memory above that",
                          rs_size_text(needed, frame->history_bytes),
                          rs_size_text(limit, max_window_bytes),
                          rs_round_up(frame->history_bytes, RS_MIB) / RS_MIB);
    }
    return 0;
}

/* bytes end at in. */
static int parse_block_header(const uint8_t *bytes, const frame_header *frame, const rs_cursor *in,
                              block_header *block, rs_fault *fault)
{
    uint64_t word = rs_little_endian(bytes, BLOCK_HEADER_BYTES);
    uint64_t type = word >> 1 & 3;
    size_t size = word >> 3;
    *block = (block_header){.stored_bytes = type == BLOCK_RLE ? 1 : size, .is_last = word & 1};
    if (type == BLOCK_RESERVED || size > rs_min(frame->window_bytes, BLOCK_MAX_BYTES)) {
        return rs_fail_corrupt(fault, &rs_codec_zstd, in->offset - BLOCK_HEADER_BYTES,
                               "a block header is invalid");
    }
    return 0;
}

/* Windows are rounded up to one of four sizes per doubling. */
static size_t workspace_bytes(const frame_header *frame)
{
    size_t history = rs_max(frame->history_bytes, BLOCK_MAX_BYTES);
    size_t unit = BLOCK_MAX_BYTES;
    while (unit * 8 < history) {
        unit *= 2;
    }
    return sizeof(zstd_decoder) + ZSTD_estimateDStreamSize(rs_round_up(history, unit));
}

/* ---- Walking ---- */

static rs_walk_event walk_first_header(rs_walk *walk, rs_cursor *in, rs_piece *piece,
                                       rs_fault *fault)
{
    zstd_walk *state = (zstd_walk *)walk->own;
    if (!take_frame_header(&walk->head, in)) {
        return RS_WALK_BODY;
    }
    state->frame = parse_frame_header(&walk->head);
    if (check_frame(&state->frame, walk->max_window_bytes, in->offset - walk->head.size, fault)) {
        return RS_WALK_FAULT;
    }
    *piece = (rs_piece){.workspace_bytes = workspace_bytes(&state->frame)};
    memcpy(piece->framing, &walk->head, sizeof walk->head);
    walk->head.size = 0;
    state->stage = AT_BLOCK_HEADER;
    return RS_WALK_BEGIN;
}

/* Takes the next frame's header if all of it is in sight and the frame suits the piece. */
static bool join_frame(rs_walk *walk, rs_cursor *in, const rs_piece *piece)
{
    zstd_walk *state = (zstd_walk *)walk->own;
    rs_cursor ahead = *in;
    rs_head head = {0};
    if (rs_piece_is_full(walk, piece, in) || !take_frame_header(&head, &ahead) ||
        rs_le32(head.bytes) != ZSTD_MAGICNUMBER) {
        return false;
    }
    frame_header frame = parse_frame_header(&head);
    rs_fault met_again_later;
    if (check_frame(&frame, walk->max_window_bytes, in->offset, &met_again_later) ||
        workspace_bytes(&frame) > piece->workspace_bytes) {
        return false;
    }
    *state = (zstd_walk){AT_BLOCK_HEADER, frame};
    *in = ahead;
    return true;
}

static rs_walk_event walk_frames(rs_walk *walk, rs_cursor *in, rs_piece *piece, rs_fault *fault)
{
    zstd_walk *state = (zstd_walk *)walk->own;
    if (state->stage == AT_FRAME_HEADER) {
        return walk_first_header(walk, in, piece, fault);
    }
    if (state->stage == AT_FRAME_END) {
        walk->in_frame = join_frame(walk, in, piece);
        return walk->in_frame ? RS_WALK_BODY : RS_WALK_END;
    }
    const uint8_t *bytes = rs_gather(walk->head.bytes, &walk->head.size, BLOCK_HEADER_BYTES, in);
    if (!bytes) {
        return RS_WALK_BODY;
    }
    block_header block;
    if (parse_block_header(bytes, &state->frame, in, &block, fault)) {
        return RS_WALK_FAULT;
    }
    walk->skip_bytes = block.stored_bytes;
    if (block.is_last) {
        walk->skip_bytes += state->frame.descriptor & HAS_CHECKSUM ? CHECKSUM_BYTES : 0;
        state->stage = AT_FRAME_END;
    }
    return RS_WALK_BODY;
}

/* ---- Decoding ---- */

/* Gives libzstd a whole unit, which ends at end_offset, and takes what output fits. */
static int decompress(zstd_decoder *decoder, rs_bytes unit, uint64_t end_offset, rs_space *out,
                      rs_fault *fault)
{
    ZSTD_inBuffer from = {unit.data, unit.size, 0};
    ZSTD_outBuffer to = {out->data, out->size, 0};
    size_t result = ZSTD_decompressStream(decoder->stream, &to, &from);
    if (ZSTD_isError(result)) {
        bool is_checksum = ZSTD_getErrorCode(result) == ZSTD_error_checksum_wrong;
        return rs_fail_corrupt(fault, &rs_codec_zstd, end_offset - unit.size,
                               is_checksum ? "a frame's checksum does not match"
                                           : "a block cannot be decoded");
    }
    rs_space_advance(out, to.pos);
    decoder->decoded_bytes += to.pos;
    decoder->has_output = to.pos > 0 && out->size == 0;
    return 0;
}

/* The walker has checked the header. */
static int start_frame(zstd_decoder *decoder, uint64_t end_offset, rs_fault *fault)
{
    decoder->stream = ZSTD_initStaticDStream(decoder->arena, decoder->arena_bytes);
    if (!decoder->stream || ZSTD_isError(ZSTD_DCtx_setParameter(
                                decoder->stream, ZSTD_d_windowLogMax, WINDOW_LOG_MAX))) {
        return rs_fail(fault, RINGSCAN_NO_MEMORY,
                       "libzstd %s does not start in the room that it asked for; use another "
                       "release of it",
                       ZSTD_versionString());
    }
    decoder->frame = parse_frame_header(&decoder->head);
    decoder->decoded_bytes = 0;
    decoder->stage = AT_BLOCK_HEADER;
    rs_bytes header = {decoder->head.bytes, decoder->head.size};
    decoder->head.size = 0;
    rs_space no_room = {decoder->gathered, 0};
    return decompress(decoder, header, end_offset, &no_room, fault);
}

static int start_piece(const rs_piece *piece, void *workspace, rs_fault *fault)
{
    zstd_decoder *decoder = workspace;
    decoder->arena_bytes = piece->workspace_bytes - sizeof *decoder;
    decoder->gathered_bytes = 0;
    memcpy(&decoder->head, piece->framing, sizeof decoder->head);
    return start_frame(decoder, piece->stored_offset, fault);
}

static size_t unit_bytes(const zstd_decoder *decoder)
{
    if (decoder->stage == AT_BLOCK) {
        return decoder->block.stored_bytes;
    }
    return decoder->stage == AT_CHECKSUM ? CHECKSUM_BYTES : BLOCK_HEADER_BYTES;
}

static stage stage_after_unit(const zstd_decoder *decoder)
{
    if (decoder->stage == AT_CHECKSUM) {
        return AT_FRAME_HEADER;
    }
    if (decoder->stage == AT_BLOCK_HEADER && decoder->block.stored_bytes > 0) {
        return AT_BLOCK;
    }
    if (!decoder->block.is_last) {
        return AT_BLOCK_HEADER;
    }
    return decoder->frame.descriptor & HAS_CHECKSUM ? AT_CHECKSUM : AT_FRAME_HEADER;
}

/* libzstd checks the stated size only after a last block that is not empty. */
static bool ends_at_wrong_size(const zstd_decoder *decoder)
{
    return decoder->block.is_last && decoder->block.stored_bytes == 0 &&
           decoder->frame.content_bytes != UINT64_MAX &&
           decoder->frame.content_bytes != decoder->decoded_bytes;
}

static int decode_unit(zstd_decoder *decoder, rs_cursor *in, rs_space *out, rs_fault *fault)
{
    if (decoder->stage == AT_FRAME_HEADER) {
        return take_frame_header(&decoder->head, in) ? start_frame(decoder, in->offset, fault) : 0;
    }
    size_t size = unit_bytes(decoder);
    const uint8_t *unit = rs_gather(decoder->gathered, &decoder->gathered_bytes, size, in);
    if (!unit) {
        return 0;
    }
    if (decoder->stage == AT_BLOCK_HEADER &&
        parse_block_header(unit, &decoder->frame, in, &decoder->block, fault)) {
        return fault->status;
    }
    if (ends_at_wrong_size(decoder)) {
        return rs_fail_corrupt(fault, &rs_codec_zstd, in->offset - size,
                               "a frame does not have its stated size");
    }
    decoder->stage = stage_after_unit(decoder);
    return decompress(decoder, (rs_bytes){unit, size}, in->offset, out, fault);
}

static int decode(void *workspace, rs_cursor *in, rs_space *out, rs_fault *fault)
{
    zstd_decoder *decoder = workspace;
    int status = 0;
    if (decoder->has_output) {
        status = decompress(decoder, (rs_bytes){decoder->gathered, 0}, in->offset, out, fault);
    }
    while (status == 0 && in->size > 0 && out->size > 0) {
        status = decode_unit(decoder, in, out, fault);
    }
    return status;
}

static int finish_piece(void *workspace, rs_fault *fault)
{
    const zstd_decoder *decoder = workspace;
    if (decoder->stage != AT_FRAME_HEADER || decoder->head.size > 0) {
        return rs_fail_truncated(fault, &rs_codec_zstd, decoder->base.offset);
    }
    return 0;
}

const rs_codec rs_codec_zstd = {
    .name = "zstd",
    .walk = walk_frames,
    .start = start_piece,
    .run = decode,
    .finish = finish_piece,
};
