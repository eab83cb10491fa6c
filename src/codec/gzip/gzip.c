/*
 * gzip. Only a BGZF member states its size, so a piece is a run of those, or else all the rest
 * of the file. The piece carries the bytes that the walker looked at to tell which.
 *
 * Inflaters read ahead by amounts that depend on the cuts, so damage is placed at the start of
 * its member.
 */
#include <assert.h>

#include "codec/gzip/inflater.h"

enum {
    METHOD_AT = 2,
    FLAGS_AT = 3,
    FIXED_BYTES = 10,
    EXTRA_AT = 12,
    TRAILER_BYTES = 8,
    EMPTY_DEFLATE_BYTES = 2,

    DEFLATE = 8,
    HAS_HEADER_CRC = 0x02,
    HAS_EXTRA = 0x04,
    HAS_NAME = 0x08,
    HAS_COMMENT = 0x10,
    RESERVED_FLAGS = 0xE0
};

typedef struct bgzf_member {
    size_t stored_bytes; /* 0 for an ordinary member */
    bool needs_another;  /* a BGZF file ends with an empty member, and this is not one */
    bool is_invalid;     /* it states a size that its own header exceeds */
} bgzf_member;

typedef struct RS_OVERLAY gzip_state {
    bgzf_member member; /* the latest */
    bool takes_rest;
} gzip_state;

typedef struct RS_OVERLAY gzip_framing {
    rs_head head;
    gzip_state before; /* the member before the piece */
} gzip_framing;

typedef enum stage {
    AT_MEMBER,
    IN_EXTRA,
    IN_NAME,
    IN_COMMENT,
    AT_HEADER_CRC,
    IN_DATA,
    IN_PADDING
} stage;

typedef struct gzip_decoder {
    rs_decoder base;
    gzip_state state;
    stage stage;
    uint8_t flags;
    uint32_t header_crc;
    size_t extra_left_bytes;
    uint64_t member_offset;
    rs_head head;
    alignas(64) uint8_t inflater[];
} gzip_decoder;

static_assert(sizeof(gzip_state) <= sizeof((rs_walk){0}.own), "the state fits the walk");
static_assert(sizeof(gzip_framing) <= sizeof((rs_piece){0}.framing), "the framing fits the piece");

/* ---- Headers ---- */

static bool starts_member(const rs_head *head)
{
    return head->bytes[0] == 0x1F && (head->size < 2 || head->bytes[1] == 0x8B);
}

static size_t extra_bytes(const rs_head *head)
{
    return rs_little_endian(head->bytes + FIXED_BYTES, 2);
}

/* Takes the fixed header and what fits of the extra field, or stops at a wrong magic. */
static bool take_head(rs_head *head, rs_cursor *in)
{
    for (size_t size = 1; size <= 2; size++) {
        if (!rs_head_fill(head, size, in)) {
            return false;
        }
        if (!starts_member(head)) {
            return true;
        }
    }
    if (!rs_head_fill(head, FIXED_BYTES, in)) {
        return false;
    }
    return !(head->bytes[FLAGS_AT] & HAS_EXTRA) ||
           (rs_head_fill(head, EXTRA_AT, in) &&
            rs_head_fill(head, rs_min(EXTRA_AT + extra_bytes(head), sizeof head->bytes), in));
}

static bgzf_member parse_bgzf(const rs_head *head)
{
    for (size_t at = EXTRA_AT; at + 6 <= head->size;
         at += 4 + rs_little_endian(head->bytes + at + 2, 2)) {
        if (memcmp(head->bytes + at, "BC\2\0", 4) == 0) {
            size_t size = rs_little_endian(head->bytes + at + 4, 2) + 1;
            size_t least = EXTRA_AT + extra_bytes(head) + EMPTY_DEFLATE_BYTES + TRAILER_BYTES;
            return size < least
                       ? (bgzf_member){.is_invalid = true}
                       : (bgzf_member){.stored_bytes = size, .needs_another = size > least};
        }
    }
    return (bgzf_member){0};
}

static int check_file_end(const bgzf_member *last, uint64_t offset, rs_fault *fault)
{
    if (last->needs_another) {
        return rs_fail_at(fault, RINGSCAN_BAD_INPUT, (int64_t)offset,
                          "the gzip data is truncated: BGZF ends with an empty member, and there "
                          "is none; copy the file again, or pipe it in with gzip -dc");
    }
    return 0;
}

/* ---- Walking ---- */

/* Passes over the next member if it is BGZF and its header is in sight. */
static bool join_member(rs_walk *walk, const rs_cursor *in, const rs_piece *piece)
{
    rs_cursor ahead = *in;
    rs_head head = {0};
    if (rs_piece_is_full(walk, piece, in) || !take_head(&head, &ahead)) {
        return false;
    }
    bgzf_member member = parse_bgzf(&head);
    if (member.stored_bytes > 0) {
        ((gzip_state *)walk->own)->member = member;
        walk->skip_bytes = member.stored_bytes;
    }
    return member.stored_bytes > 0;
}

static rs_walk_event walk_members(rs_walk *walk, rs_cursor *in, rs_piece *piece, rs_fault *fault)
{
    (void)fault;
    gzip_state *state = (gzip_state *)walk->own;
    if (state->takes_rest) {
        rs_cursor_advance(in, in->size);
        return RS_WALK_BODY;
    }
    if (walk->in_piece) {
        return join_member(walk, in, piece) ? RS_WALK_BODY : RS_WALK_END;
    }
    if (!take_head(&walk->head, in)) {
        return RS_WALK_BODY;
    }
    bgzf_member member = parse_bgzf(&walk->head);
    state->takes_rest = member.stored_bytes == 0;
    *piece = (rs_piece){.workspace_bytes = sizeof(gzip_decoder) + rs_inflater_bytes()};
    *(gzip_framing *)piece->framing = (gzip_framing){walk->head, *state};
    state->member = member;
    walk->skip_bytes = state->takes_rest ? 0 : member.stored_bytes - walk->head.size;
    walk->head.size = 0;
    return RS_WALK_BEGIN;
}

static int finish_walk(const rs_walk *walk, rs_fault *fault)
{
    return check_file_end(&((const gzip_state *)walk->own)->member, walk->offset, fault);
}

/* ---- Decoding ---- */

static int corrupt(const gzip_decoder *decoder, const char *cause, rs_fault *fault)
{
    return rs_fail_corrupt(fault, &rs_codec_gzip, decoder->member_offset, cause);
}

static int start_piece(const rs_piece *piece, void *workspace, rs_fault *fault)
{
    (void)fault;
    gzip_decoder *decoder = workspace;
    const gzip_framing *framing = (const gzip_framing *)piece->framing;
    decoder->state = framing->before;
    decoder->head = framing->head;
    decoder->stage = AT_MEMBER;
    return 0;
}

/* head is complete, and ends at end_offset. */
static int start_member(gzip_decoder *decoder, uint64_t end_offset, rs_fault *fault)
{
    rs_head *head = &decoder->head;
    decoder->member_offset = end_offset - head->size;
    if (!starts_member(head)) {
        decoder->stage = IN_PADDING;
        return head->bytes[0] == 0 ? 0 : corrupt(decoder, "trailing bytes are not a member", fault);
    }
    decoder->flags = head->bytes[FLAGS_AT];
    if (head->bytes[METHOD_AT] != DEFLATE || (decoder->flags & RESERVED_FLAGS)) {
        return corrupt(decoder, "a member's header is invalid", fault);
    }
    if (!rs_inflater_start((rs_inflater *)decoder->inflater)) {
        return rs_fail(fault, RINGSCAN_NO_MEMORY,
                       "the inflater does not start; use another release of zlib or ISA-L");
    }
    decoder->state.member = parse_bgzf(head);
    if (decoder->state.member.is_invalid) {
        return corrupt(decoder, "a BGZF member's header exceeds its stated size", fault);
    }
    decoder->header_crc = rs_crc32(0, (rs_bytes){head->bytes, head->size});
    decoder->extra_left_bytes =
        decoder->flags & HAS_EXTRA ? EXTRA_AT + extra_bytes(head) - head->size : 0;
    decoder->stage = IN_EXTRA;
    head->size = 0;
    return 0;
}

static void pass_header_bytes(gzip_decoder *decoder, rs_cursor *in, size_t size)
{
    if (size > 0) {
        decoder->header_crc = rs_crc32(decoder->header_crc, (rs_bytes){in->data, size});
        rs_cursor_advance(in, size);
    }
}

static bool pass_string(gzip_decoder *decoder, rs_cursor *in, uint8_t flag)
{
    if (!(decoder->flags & flag)) {
        return true;
    }
    const uint8_t *end = in->size > 0 ? memchr(in->data, 0, in->size) : NULL;
    pass_header_bytes(decoder, in, end ? (size_t)(end + 1 - in->data) : in->size);
    return end != NULL;
}

/* Goes on to IN_DATA, or uses up in. */
static int pass_header(gzip_decoder *decoder, rs_cursor *in, rs_fault *fault)
{
    if (decoder->stage == IN_EXTRA) {
        size_t size = rs_min(decoder->extra_left_bytes, in->size);
        pass_header_bytes(decoder, in, size);
        decoder->extra_left_bytes -= size;
        decoder->stage = decoder->extra_left_bytes == 0 ? IN_NAME : IN_EXTRA;
    }
    if (decoder->stage == IN_NAME && pass_string(decoder, in, HAS_NAME)) {
        decoder->stage = IN_COMMENT;
    }
    if (decoder->stage == IN_COMMENT && pass_string(decoder, in, HAS_COMMENT)) {
        decoder->stage = decoder->flags & HAS_HEADER_CRC ? AT_HEADER_CRC : IN_DATA;
    }
    if (decoder->stage == AT_HEADER_CRC && rs_head_fill(&decoder->head, 2, in)) {
        if (rs_little_endian(decoder->head.bytes, 2) != (decoder->header_crc & 0xFFFF)) {
            return corrupt(decoder, "the checksum of a member's header does not match", fault);
        }
        decoder->head.size = 0;
        decoder->stage = IN_DATA;
    }
    return 0;
}

static int inflate_member(gzip_decoder *decoder, rs_cursor *in, rs_space *out, rs_fault *fault)
{
    int status = pass_header(decoder, in, fault);
    if (status != 0 || decoder->stage != IN_DATA) {
        return status;
    }
    switch (rs_inflater_run((rs_inflater *)decoder->inflater, in, out)) {
    case RS_INFLATE_BAD_DATA:
        return corrupt(decoder, "the member that starts here cannot be decoded", fault);
    case RS_INFLATE_BAD_CHECKSUM:
        return corrupt(decoder, "the member that starts here fails its checksum", fault);
    case RS_INFLATE_END:
        decoder->stage = AT_MEMBER;
        break;
    case RS_INFLATE_MORE:
        break;
    }
    return 0;
}

/* The walker cuts at the size that a BGZF member states, so the member is held to it. */
static int decode_member(gzip_decoder *decoder, rs_cursor *in, rs_space *out, rs_fault *fault)
{
    size_t stated_bytes = decoder->state.member.stored_bytes;
    if (stated_bytes == 0) {
        return inflate_member(decoder, in, out, fault);
    }
    uint64_t end = decoder->member_offset + stated_bytes;
    rs_cursor within = {in->data, rs_min(in->size, end - in->offset), in->offset};
    int status = inflate_member(decoder, &within, out, fault);
    rs_cursor_advance(in, within.offset - in->offset);

    bool is_wrong =
        decoder->stage == AT_MEMBER ? in->offset != end : in->offset == end && out->size > 0;
    if (status == 0 && is_wrong) {
        return corrupt(decoder, "a BGZF member does not have its stated size", fault);
    }
    return status;
}

static int pass_padding(const gzip_decoder *decoder, rs_cursor *in, rs_fault *fault)
{
    for (; in->size > 0; rs_cursor_advance(in, 1)) {
        if (in->data[0] != 0) {
            return corrupt(decoder, "trailing bytes are not a member", fault);
        }
    }
    return 0;
}

static int decode(void *workspace, rs_cursor *in, rs_space *out, rs_fault *fault)
{
    gzip_decoder *decoder = workspace;
    int status = 0;
    do {
        if (decoder->stage == AT_MEMBER) {
            if (!take_head(&decoder->head, in)) {
                break;
            }
            status = start_member(decoder, in->offset, fault);
        }
        if (status == 0) {
            status = decoder->stage == IN_PADDING ? pass_padding(decoder, in, fault)
                                                  : decode_member(decoder, in, out, fault);
        }
    } while (status == 0 && in->size > 0 && out->size > 0);
    return status;
}

static int finish_piece(void *workspace, rs_fault *fault)
{
    gzip_decoder *decoder = workspace;
    rs_cursor end = {.offset = decoder->base.offset};
    /* A piece without a body may not have had a run. */
    if (decoder->stage == AT_MEMBER && take_head(&decoder->head, &end) &&
        start_member(decoder, end.offset, fault)) {
        return fault->status;
    }
    if (decoder->stage != IN_PADDING && (decoder->stage != AT_MEMBER || decoder->head.size > 0)) {
        return rs_fail_truncated(fault, &rs_codec_gzip, end.offset);
    }
    return decoder->state.takes_rest ? check_file_end(&decoder->state.member, end.offset, fault)
                                     : 0;
}

const rs_codec rs_codec_gzip = {
    .name = "gzip",
    .walk = walk_members,
    .walk_finish = finish_walk,
    .start = start_piece,
    .run = decode,
    .finish = finish_piece,
};
