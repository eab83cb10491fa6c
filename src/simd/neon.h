/* The primitives of simd/vector.h with NEON, which every aarch64 processor has. */
#ifndef RS_SIMD_NEON_H
#define RS_SIMD_NEON_H

#include <arm_neon.h>

#include "simd/word.h"

/* Dealt out in turn: part p holds bytes p, p + 4, p + 8..., which makes masks cheap. */
typedef uint8x16x4_t rs_block;

RS_ALWAYS_INLINE rs_block rs_block_load(const uint8_t *data)
{
    return vld4q_u8(data);
}

RS_ALWAYS_INLINE uint64_t rs_block_high(rs_block block)
{
    uint8x16_t first_pair = vsriq_n_u8(block.val[1], block.val[0], 1);
    uint8x16_t second_pair = vsriq_n_u8(block.val[3], block.val[2], 1);
    uint8x16_t nibbles = vsriq_n_u8(second_pair, first_pair, 2);
    uint8x16_t doubled = vsriq_n_u8(nibbles, nibbles, 4);
    return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(doubled), 4)), 0);
}

RS_ALWAYS_INLINE uint64_t rs_block_either(rs_block block, uint8_t a, uint8_t b)
{
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        block.val[i] =
            vorrq_u8(vceqq_u8(block.val[i], vdupq_n_u8(a)), vceqq_u8(block.val[i], vdupq_n_u8(b)));
    }
    return rs_block_high(block);
}

RS_ALWAYS_INLINE uint64_t rs_block_equal(rs_block block, uint8_t byte)
{
    return rs_block_either(block, byte, byte);
}

RS_ALWAYS_INLINE uint64_t rs_block_below(rs_block block, uint8_t limit)
{
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        block.val[i] = vcltq_u8(block.val[i], vdupq_n_u8(limit));
    }
    return rs_block_high(block);
}

RS_ALWAYS_INLINE unsigned rs_count_bits(uint64_t bits)
{
    return (unsigned)__builtin_popcountll(bits);
}

#define RS_HAS_LANES 1

typedef uint8x16_t rs_lane;

RS_ALWAYS_INLINE rs_lane rs_lane_lookup(const uint8_t table[16], rs_lane nibbles)
{
    return vqtbl1q_u8(vld1q_u8(table), nibbles);
}

RS_ALWAYS_INLINE rs_lane rs_lane_subtract_to_zero(rs_lane lane, uint8_t amount)
{
    return vqsubq_u8(lane, vdupq_n_u8(amount));
}

RS_ALWAYS_INLINE bool rs_lane_is_ascii(rs_lane lane)
{
    return vmaxvq_u8(lane) < 0x80;
}

RS_ALWAYS_INLINE bool rs_lane_is_zero(rs_lane lane)
{
    return vmaxvq_u8(lane) == 0;
}

#endif
