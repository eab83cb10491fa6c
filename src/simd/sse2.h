/* The primitives of simd/vector.h with SSE2, which every x86-64 processor has. */
#ifndef RS_SIMD_SSE2_H
#define RS_SIMD_SSE2_H

#include <emmintrin.h>

#include "simd/word.h"

#define RS_HAS_LANES 0

typedef struct rs_block {
    __m128i parts[4];
} rs_block;

RS_ALWAYS_INLINE rs_block rs_block_load(const uint8_t *data)
{
    const __m128i *parts = (const __m128i *)data;
    return (rs_block){{_mm_loadu_si128(parts), _mm_loadu_si128(parts + 1),
                       _mm_loadu_si128(parts + 2), _mm_loadu_si128(parts + 3)}};
}

RS_ALWAYS_INLINE uint64_t rs_block_high(rs_block block)
{
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        mask |= (uint64_t)(uint32_t)_mm_movemask_epi8(block.parts[i]) << (16 * i);
    }
    return mask;
}

RS_ALWAYS_INLINE uint64_t rs_block_either(rs_block block, uint8_t a, uint8_t b)
{
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        block.parts[i] = _mm_or_si128(_mm_cmpeq_epi8(block.parts[i], _mm_set1_epi8((char)a)),
                                      _mm_cmpeq_epi8(block.parts[i], _mm_set1_epi8((char)b)));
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
        block.parts[i] = _mm_adds_epu8(block.parts[i], _mm_set1_epi8((char)(128 - limit)));
    }
    return ~rs_block_high(block);
}

RS_ALWAYS_INLINE unsigned rs_count_bits(uint64_t bits)
{
    return rs_word_count_bits(bits);
}

#endif
