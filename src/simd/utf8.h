/* Validating UTF-8 in bulk. */
#ifndef RS_SIMD_UTF8_H
#define RS_SIMD_UTF8_H

#include "core/base.h"
#include "simd/isa.h"

typedef bool rs_utf8_check(rs_bytes text);
RS_DECLARE_KERNEL(rs_utf8_check, rs_utf8_check);

/* Reads nothing outside the text, so it needs no padding. */
static inline bool rs_utf8_is_valid(rs_isa isa, rs_bytes text)
{
    return RS_PICK_KERNEL(isa, rs_utf8_check)(text);
}

#endif
