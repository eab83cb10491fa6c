#include "simd/utf8.h"

#include "core/text.h"
#include "simd/vector.h"

#if RS_HAS_LANES

/*
 * The method of Keiser and Lemire. Each way in which a pair of bytes can be wrong has a bit.
 * Three tables, indexed by the first byte's nibbles and the second's high nibble, say which
 * ways that nibble permits; a bit that survives all three is an error.
 */
enum {
    UNFINISHED = 1 << 0,    /* a lead, then no continuation */
    STRAY = 1 << 1,         /* ASCII, then a continuation */
    OVERLONG_2 = 1 << 2,    /* C0 or C1, then a continuation */
    OVERLONG_3 = 1 << 3,    /* E0, then 80 to 9F */
    SURROGATE = 1 << 4,     /* ED, then A0 to BF */
    BEYOND = 1 << 5,        /* F4 or more, then 90 to BF */
    BAD_BEFORE_8X = 1 << 6, /* F0, or F5 or more, then 80 to 8F */
    CONTINUED = 1 << 7,     /* two continuations: right only as a third or fourth byte */
    ANY_LOW = UNFINISHED | STRAY | CONTINUED,
    LOW_FROM_5 = ANY_LOW | BEYOND | BAD_BEFORE_8X,
    ANY_TAIL = STRAY | OVERLONG_2 | CONTINUED
};

/* clang-format off */
static const uint8_t by_first_high[16] = {
    STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY,
    CONTINUED, CONTINUED, CONTINUED, CONTINUED,
    UNFINISHED | OVERLONG_2, UNFINISHED,
    UNFINISHED | OVERLONG_3 | SURROGATE, UNFINISHED | BEYOND | BAD_BEFORE_8X};
static const uint8_t by_first_low[16] = {
    ANY_LOW | OVERLONG_2 | OVERLONG_3 | BAD_BEFORE_8X, ANY_LOW | OVERLONG_2, ANY_LOW, ANY_LOW,
    ANY_LOW | BEYOND, LOW_FROM_5, LOW_FROM_5, LOW_FROM_5,
    LOW_FROM_5, LOW_FROM_5, LOW_FROM_5, LOW_FROM_5,
    LOW_FROM_5, LOW_FROM_5 | SURROGATE, LOW_FROM_5, LOW_FROM_5};
static const uint8_t by_second_high[16] = {
    UNFINISHED, UNFINISHED, UNFINISHED, UNFINISHED, UNFINISHED, UNFINISHED, UNFINISHED, UNFINISHED,
    ANY_TAIL | OVERLONG_3 | BAD_BEFORE_8X, ANY_TAIL | OVERLONG_3 | BEYOND,
    ANY_TAIL | SURROGATE | BEYOND, ANY_TAIL | SURROGATE | BEYOND,
    UNFINISHED, UNFINISHED, UNFINISHED, UNFINISHED};
/* clang-format on */

#define LOOK_BEHIND ((size_t)3)
#define SKIP_BYTES (4 * RS_BLOCK_BYTES)

#define STRIP_BLOCKS ((size_t)128)

RS_ALWAYS_INLINE rs_lane load_lane(const uint8_t *data)
{
    rs_lane lane;
    memcpy(&lane, data, sizeof lane);
    return lane;
}

/* Reads a block and the LOOK_BEHIND bytes before it. */
RS_ALWAYS_INLINE rs_lane find_errors(const uint8_t *block)
{
    rs_lane errors = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < RS_BLOCK_BYTES; i += sizeof(rs_lane)) {
        const uint8_t *at = block + i;
        rs_lane first = load_lane(at - 1);
        rs_lane pairs = rs_lane_lookup(by_first_high, first >> 4) &
                        rs_lane_lookup(by_first_low, first & 15) &
                        rs_lane_lookup(by_second_high, load_lane(at) >> 4);
        rs_lane must_continue = rs_lane_subtract_to_zero(load_lane(at - 2), 0xE0 - CONTINUED) |
                                rs_lane_subtract_to_zero(load_lane(at - 3), 0xF0 - CONTINUED);
        errors |= pairs ^ (must_continue & (uint8_t)CONTINUED);
    }
    return errors;
}

/* Whether so many bytes, and the LOOK_BEHIND before them, are ASCII. */
RS_ALWAYS_INLINE bool is_ascii(const uint8_t *data, size_t size)
{
    rs_lane all = load_lane(data - LOOK_BEHIND);
#pragma GCC unroll 16
    for (size_t i = 0; i < size; i += sizeof(rs_lane)) {
        all |= load_lane(data + i);
    }
    return rs_lane_is_ascii(all);
}

/* In most texts, which blocks are ASCII is chance. Listing the others takes no branch. */
RS_ALWAYS_INLINE rs_lane find_errors_in_strip(const uint8_t *strip, size_t block_count)
{
    const uint8_t *listed[STRIP_BLOCKS];
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < block_count; i++) {
        listed[count] = strip + i * RS_BLOCK_BYTES;
        count += !is_ascii(strip + i * RS_BLOCK_BYTES, RS_BLOCK_BYTES);
    }
    rs_lane errors = {0};
    for (size_t i = 0; i < count; i++) {
        errors |= find_errors(listed[i]);
    }
    return errors;
}

/* The block at offset, with zeros in the place of whatever lies outside the text. */
static rs_lane find_errors_at_edge(rs_bytes text, size_t offset)
{
    uint8_t copy[LOOK_BEHIND + RS_BLOCK_BYTES] = {0};
    size_t behind = rs_min(offset, LOOK_BEHIND);
    memcpy(copy + LOOK_BEHIND - behind, text.data + offset - behind,
           behind + rs_min(text.size - offset, RS_BLOCK_BYTES));
    return find_errors(copy + LOOK_BEHIND);
}

bool RS_KERNEL(rs_utf8_check)(rs_bytes text)
{
    if (text.size == 0) {
        return true;
    }
    rs_lane errors = find_errors_at_edge(text, 0);
    size_t offset = RS_BLOCK_BYTES;
    while (offset + RS_BLOCK_BYTES <= text.size) {
        while (offset + SKIP_BYTES <= text.size && is_ascii(text.data + offset, SKIP_BYTES)) {
            offset += SKIP_BYTES;
        }
        size_t block_count = rs_min((text.size - offset) / RS_BLOCK_BYTES, STRIP_BLOCKS);
        errors |= find_errors_in_strip(text.data + offset, block_count);
        offset += block_count * RS_BLOCK_BYTES;
    }
    if (offset <= text.size) {
        errors |= find_errors_at_edge(text, offset);
    }
    return rs_lane_is_zero(errors);
}

#else

bool RS_KERNEL(rs_utf8_check)(rs_bytes text)
{
    size_t offset = 0;
    while (offset < text.size) {
        if (text.data[offset] >= 0x80) {
            size_t size =
                rs_utf8_character_size((rs_bytes){text.data + offset, text.size - offset});
            if (size == 0) {
                return false;
            }
            offset += size;
        } else if (text.size - offset >= RS_BLOCK_BYTES) {
            uint64_t high = rs_block_high(rs_block_load(text.data + offset));
            offset += high ? rs_lowest_bit(high) : RS_BLOCK_BYTES;
        } else {
            offset++;
        }
    }
    return true;
}

#endif
