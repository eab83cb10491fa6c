/* Counting a byte in bulk. */
#ifndef RS_SIMD_COUNT_H
#define RS_SIMD_COUNT_H

#include "core/base.h"
#include "simd/isa.h"

typedef size_t rs_byte_counter(rs_bytes text, uint8_t byte);
RS_DECLARE_KERNEL(rs_byte_counter, rs_byte_count);

/* Reads nothing outside the text, so it needs no padding. */
static inline size_t rs_count_byte(rs_isa isa, rs_bytes text, uint8_t byte)
{
    return RS_PICK_KERNEL(isa, rs_byte_count)(text, byte);
}

#endif
