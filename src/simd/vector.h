/*
 * Primitives over blocks of 64 bytes, for *_kernel.c files. Bit i of a mask stands for byte i.
 *
 * Each instruction set's header supplies:
 *
 *   rs_block rs_block_load(const uint8_t *data)              unaligned
 *   uint64_t rs_block_equal(rs_block, uint8_t byte)
 *   uint64_t rs_block_either(rs_block, uint8_t a, uint8_t b)
 *   uint64_t rs_block_below(rs_block, uint8_t limit)         unsigned; limit is from 1 to 128
 *   uint64_t rs_block_high(rs_block)                         bytes from 0x80 up
 *   uint64_t rs_prefix_xor(uint64_t)                         bit i is the parity of bits 0 to i
 *   unsigned rs_count_bits(uint64_t)
 *   unsigned rs_lowest_bit(uint64_t)                         63 or 64 if there is none
 *
 * One that can shuffle bytes sets RS_HAS_LANES, and adds a register of bytes, rs_lane:
 *
 *   rs_lane rs_lane_lookup(const uint8_t table[16], rs_lane nibbles)
 *   rs_lane rs_lane_subtract_to_zero(rs_lane, uint8_t amount)
 *   bool    rs_lane_is_ascii(rs_lane)
 *   bool    rs_lane_is_zero(rs_lane)
 */
#ifndef RS_SIMD_VECTOR_H
#define RS_SIMD_VECTOR_H

#include "core/base.h"
#include "simd/isa.h"

#define RS_BLOCK_BYTES ((size_t)64)

#if defined(RS_KERNEL_AVX2)
#include "simd/avx2.h"
#elif defined(RS_KERNEL_SSE2)
#include "simd/sse2.h"
#elif defined(RS_KERNEL_NEON)
#include "simd/neon.h"
#else
#include "simd/portable.h"
#endif

#ifndef RS_HAS_NTH_BIT
/* The position of set bit number n, from 0, which exists. */
RS_ALWAYS_INLINE unsigned rs_nth_bit(uint64_t bits, unsigned n)
{
    for (; n > 0; n--) {
        bits &= bits - 1;
    }
    return rs_lowest_bit(bits);
}

/* About how many positions rs_write_positions writes in the same time. */
RS_ALWAYS_INLINE size_t rs_nth_bit_cost(void)
{
    return 8;
}
#endif

/* In two halves. gcc moves no more than 16 bytes at a time for memcpy, even with AVX2. */
RS_ALWAYS_INLINE void rs_block_copy(uint8_t *out, const uint8_t *data)
{
    typedef uint8_t half __attribute__((vector_size(RS_BLOCK_BYTES / 2), aligned(1), may_alias));
    ((half *)out)[0] = ((const half *)data)[0];
    ((half *)out)[1] = ((const half *)data)[1];
}

/* bits is not 0. */
RS_ALWAYS_INLINE unsigned rs_highest_bit(uint64_t bits)
{
    return 63U - (unsigned)__builtin_clzll(bits);
}

/* The mask of a block's first count bytes; count may exceed the block. */
RS_ALWAYS_INLINE uint64_t rs_first_bits(size_t count)
{
    return count < RS_BLOCK_BYTES ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

/* All ones if the mask's last bit is set, else 0. */
RS_ALWAYS_INLINE uint64_t rs_spread_last_bit(uint64_t bits)
{
    return 0 - (bits >> 63);
}

RS_ALWAYS_INLINE uint64_t rs_write_four_positions(uint32_t *out, uint64_t bits, uint32_t base)
{
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        /* volatile keeps compilers from gathering the four into a vector, which is slower. */
        ((volatile uint32_t *)out)[i] = base + rs_lowest_bit(bits);
        bits &= bits - 1;
    }
    return bits;
}

/*
 * Writes base + i for each set bit i, and returns how many. To spare branches it writes in
 * groups, and so scribbles on up to 8 entries more, but never past out[63].
 */
RS_ALWAYS_INLINE size_t rs_write_positions(uint32_t *out, uint64_t bits, uint32_t base)
{
    size_t count = rs_count_bits(bits);
    bits = rs_write_four_positions(out, bits, base);
    if (bits) {
        bits = rs_write_four_positions(out + 4, bits, base);
        bits = rs_write_four_positions(out + 8, bits, base);
        for (out += 12; bits; out += 4) {
            bits = rs_write_four_positions(out, bits, base);
        }
    }
    return count;
}

/* The same, for masks that seldom have more than two bits, such as those of line ends. */
RS_ALWAYS_INLINE size_t rs_write_few_positions(uint32_t *out, uint64_t bits, uint32_t base)
{
    size_t count = rs_count_bits(bits);
    if (count > 2) {
        return rs_write_positions(out, bits, base);
    }
    ((volatile uint32_t *)out)[0] = base + rs_lowest_bit(bits);
    ((volatile uint32_t *)out)[1] = base + rs_lowest_bit(bits & (bits - 1));
    return count;
}

/*
 * The bytes that follow an escape byte which is not itself escaped. *carry is 1 if the block's
 * first byte is such a byte, else 0, and is updated for the next block.
 */
RS_ALWAYS_INLINE uint64_t rs_escaped_bits(uint64_t escapes, uint64_t *carry)
{
    const uint64_t even = 0x5555555555555555U;
    uint64_t first = *carry;
    escapes &= ~first;
    uint64_t run_starts = escapes & ~(escapes << 1);
    /* Adding its first bit clears a run. In each run, every second byte escapes the next. */
    uint64_t odd_runs = escapes & ~(escapes + (run_starts & ~even));
    uint64_t escaping = escapes & (odd_runs ^ even);
    *carry = escaping >> 63;
    return escaping << 1 | first;
}

#endif
