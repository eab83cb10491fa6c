/* The primitives of simd/vector.h in plain C, eight bytes to a word. */
#ifndef RS_SIMD_PORTABLE_H
#define RS_SIMD_PORTABLE_H

#include <endian.h>
#include <string.h>

#include "simd/word.h"

#define RS_HAS_LANES 0
#define RS_EVERY_BYTE(byte) ((uint64_t)(byte)*0x0101010101010101U)

typedef struct rs_block {
    uint64_t words[8];
} rs_block;

RS_ALWAYS_INLINE rs_block rs_block_load(const uint8_t *data)
{
    rs_block block;
    memcpy(&block, data, sizeof block);
    return block;
}

RS_ALWAYS_INLINE uint64_t rs_block_high(rs_block block)
{
    uint64_t mask = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        /* The product gathers the eight top bits in its top byte. */
        uint64_t tops = le64toh(block.words[i]) & RS_EVERY_BYTE(0x80);
        mask |= (tops * 0x0002040810204081U >> 56) << (8 * i);
    }
    return mask;
}

RS_ALWAYS_INLINE uint64_t rs_block_below(rs_block block, uint8_t limit)
{
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        block.words[i] |= (block.words[i] & RS_EVERY_BYTE(0x7F)) + RS_EVERY_BYTE(128 - limit);
    }
    return ~rs_block_high(block);
}

RS_ALWAYS_INLINE uint64_t rs_block_equal(rs_block block, uint8_t byte)
{
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        block.words[i] ^= RS_EVERY_BYTE(byte);
    }
    return rs_block_below(block, 1);
}

RS_ALWAYS_INLINE uint64_t rs_block_either(rs_block block, uint8_t a, uint8_t b)
{
    return rs_block_equal(block, a) | rs_block_equal(block, b);
}

RS_ALWAYS_INLINE unsigned rs_count_bits(uint64_t bits)
{
    return rs_word_count_bits(bits);
}

#endif
