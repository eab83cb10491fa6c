/* Bit primitives in plain arithmetic, for the instruction sets that have nothing better. */
#ifndef RS_SIMD_WORD_H
#define RS_SIMD_WORD_H

#include "core/base.h"

RS_ALWAYS_INLINE uint64_t rs_prefix_xor(uint64_t bits)
{
#pragma GCC unroll 6
    for (int step = 0; step < 6; step++) {
        bits ^= bits << (1 << step);
    }
    return bits;
}

RS_ALWAYS_INLINE unsigned rs_lowest_bit(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits | (uint64_t)1 << 63);
}

/* Without a POPCNT instruction, the builtin would be a library call. */
RS_ALWAYS_INLINE unsigned rs_word_count_bits(uint64_t bits)
{
    bits -= bits >> 1 & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FU;
    return (unsigned)(bits * 0x0101010101010101U >> 56);
}

#endif
