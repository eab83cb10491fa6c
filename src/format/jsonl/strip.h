/*
 * Measuring runs of bytes one register at a time, for *_kernel.c files. JSON tokens are short,
 * so each is measured from where it starts, instead of masking whole blocks.
 */
#ifndef RS_FORMAT_JSONL_STRIP_H
#define RS_FORMAT_JSONL_STRIP_H

#include <endian.h>
#include <string.h>

#include "simd/vector.h"

#if defined(RS_KERNEL_AVX2)
#define RS_STRIP_BYTES ((size_t)32)
#else
#define RS_STRIP_BYTES ((size_t)16)
#endif

typedef uint8_t rs_strip __attribute__((vector_size(RS_STRIP_BYTES)));

RS_ALWAYS_INLINE rs_strip rs_strip_load(const uint8_t *data)
{
    rs_strip strip;
    memcpy(&strip, data, sizeof strip);
    return strip;
}

/* Each byte of flags is all ones or 0. Counts those before the first 0. */
RS_ALWAYS_INLINE size_t rs_strip_leading(rs_strip flags)
{
#if defined(RS_KERNEL_AVX2)
    return _tzcnt_u32(~(uint32_t)_mm256_movemask_epi8((__m256i)flags));
#elif defined(RS_KERNEL_SSE2)
    return (size_t)__builtin_ctz(~(uint32_t)_mm_movemask_epi8((__m128i)flags));
#elif defined(RS_KERNEL_NEON)
    uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8((uint8x16_t)flags), 4);
    uint64_t stops = ~vget_lane_u64(vreinterpret_u64_u8(nibbles), 0);
    return stops ? (size_t)__builtin_ctzll(stops) / 4 : RS_STRIP_BYTES;
#else
    uint64_t words[2];
    memcpy(words, &flags, sizeof words);
    size_t skipped = words[0] == UINT64_MAX;
    uint64_t stops = ~le64toh(words[skipped]);
    return stops ? 8 * skipped + (size_t)__builtin_ctzll(stops) / 8 : RS_STRIP_BYTES;
#endif
}

/* The bytes before the first quote, backslash or control character. */
RS_ALWAYS_INLINE size_t rs_strip_plain_text(const uint8_t *data)
{
    /* The flipped bit swaps the quote with the space, and so puts it next to the controls. */
    rs_strip strip = rs_strip_load(data);
    return rs_strip_leading((rs_strip)((strip ^ 2) > ' ') & (rs_strip)(strip != '\\'));
}

RS_ALWAYS_INLINE size_t rs_strip_digits(const uint8_t *data)
{
    return rs_strip_leading((rs_strip)(rs_strip_load(data) - '0' <= 9));
}

RS_ALWAYS_INLINE size_t rs_strip_common(const uint8_t *a, const uint8_t *b)
{
    return rs_strip_leading((rs_strip)(rs_strip_load(a) == rs_strip_load(b)));
}

#endif
