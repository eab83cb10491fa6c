/* The primitives of simd/vector.h with AVX2, BMI, POPCNT and carry-less multiplication. */
#ifndef RS_SIMD_AVX2_H
#define RS_SIMD_AVX2_H

#include <immintrin.h>

#include "core/base.h"

typedef struct rs_block {
    __m256i low;
    __m256i high;
} rs_block;

RS_ALWAYS_INLINE rs_block rs_block_load(const uint8_t *data)
{
    return (rs_block){_mm256_loadu_si256((const __m256i *)data),
                      _mm256_loadu_si256((const __m256i *)(data + 32))};
}

RS_ALWAYS_INLINE uint64_t rs_block_high(rs_block block)
{
    return (uint32_t)_mm256_movemask_epi8(block.low) |
           (uint64_t)(uint32_t)_mm256_movemask_epi8(block.high) << 32;
}

RS_ALWAYS_INLINE rs_block rs_block_compare(rs_block block, uint8_t byte)
{
    __m256i wanted = _mm256_set1_epi8((char)byte);
    return (rs_block){_mm256_cmpeq_epi8(block.low, wanted), _mm256_cmpeq_epi8(block.high, wanted)};
}

RS_ALWAYS_INLINE uint64_t rs_block_equal(rs_block block, uint8_t byte)
{
    return rs_block_high(rs_block_compare(block, byte));
}

RS_ALWAYS_INLINE uint64_t rs_block_either(rs_block block, uint8_t a, uint8_t b)
{
    rs_block is_a = rs_block_compare(block, a);
    rs_block is_b = rs_block_compare(block, b);
    return rs_block_high(
        (rs_block){_mm256_or_si256(is_a.low, is_b.low), _mm256_or_si256(is_a.high, is_b.high)});
}

RS_ALWAYS_INLINE uint64_t rs_block_below(rs_block block, uint8_t limit)
{
    __m256i lift = _mm256_set1_epi8((char)(128 - limit));
    return ~rs_block_high(
        (rs_block){_mm256_adds_epu8(block.low, lift), _mm256_adds_epu8(block.high, lift)});
}

RS_ALWAYS_INLINE uint64_t rs_prefix_xor(uint64_t bits)
{
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)bits), _mm_set1_epi8(-1), 0));
}

RS_ALWAYS_INLINE unsigned rs_count_bits(uint64_t bits)
{
    return (unsigned)_mm_popcnt_u64(bits);
}

RS_ALWAYS_INLINE unsigned rs_lowest_bit(uint64_t bits)
{
    return (unsigned)_tzcnt_u64(bits);
}

#define RS_HAS_NTH_BIT 1

RS_ALWAYS_INLINE unsigned rs_nth_bit(uint64_t bits, unsigned n)
{
    return rs_lowest_bit(_pdep_u64((uint64_t)1 << n, bits));
}

/* Zen 1 and 2 do PDEP in microcode. */
RS_ALWAYS_INLINE size_t rs_nth_bit_cost(void)
{
    return __builtin_cpu_is("amdfam17h") ? 64 : 3;
}

#define RS_HAS_LANES 1

typedef uint8_t rs_lane __attribute__((vector_size(32)));

RS_ALWAYS_INLINE rs_lane rs_lane_lookup(const uint8_t table[16], rs_lane nibbles)
{
    __m256i twice = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table));
    return (rs_lane)_mm256_shuffle_epi8(twice, (__m256i)nibbles);
}

RS_ALWAYS_INLINE rs_lane rs_lane_subtract_to_zero(rs_lane lane, uint8_t amount)
{
    return (rs_lane)_mm256_subs_epu8((__m256i)lane, _mm256_set1_epi8((char)amount));
}

RS_ALWAYS_INLINE bool rs_lane_is_ascii(rs_lane lane)
{
    return _mm256_movemask_epi8((__m256i)lane) == 0;
}

RS_ALWAYS_INLINE bool rs_lane_is_zero(rs_lane lane)
{
    return _mm256_testz_si256((__m256i)lane, (__m256i)lane);
}

#endif
