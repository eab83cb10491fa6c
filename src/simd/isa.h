/*
 * The instruction sets that hot loops are built for, and the choice among them at run time.
 *
 * A file named *_kernel.c is compiled once for each set. It includes simd/vector.h and names
 * what it exports with RS_KERNEL. Callers declare that with RS_DECLARE_KERNEL and call it
 * through RS_PICK_KERNEL.
 */
#ifndef RS_SIMD_ISA_H
#define RS_SIMD_ISA_H

#include <stdbool.h>

typedef enum rs_isa { RS_ISA_PORTABLE, RS_ISA_SSE2, RS_ISA_AVX2, RS_ISA_NEON, RS_ISA_COUNT } rs_isa;

bool rs_isa_is_usable(rs_isa isa);
rs_isa rs_isa_best(void);
const char *rs_isa_name(rs_isa isa);

#define RS_KERNEL_JOIN(name, suffix) name##_##suffix
#define RS_KERNEL_EXPAND(name, suffix) RS_KERNEL_JOIN(name, suffix)
#define RS_KERNEL(name) RS_KERNEL_EXPAND(name, RS_KERNEL_SUFFIX)

/* type is a function type: RS_DECLARE_KERNEL(count_function, rs_count); */
#if defined(__x86_64__)
#define RS_DECLARE_KERNEL(type, name) type name##_portable, name##_sse2, name##_avx2
#define RS_PICK_KERNEL(isa, name)                                                                  \
    ((isa) == RS_ISA_AVX2 ? name##_avx2 : (isa) == RS_ISA_SSE2 ? name##_sse2 : name##_portable)
#elif defined(__aarch64__)
#define RS_DECLARE_KERNEL(type, name) type name##_portable, name##_neon
#define RS_PICK_KERNEL(isa, name) ((isa) == RS_ISA_NEON ? name##_neon : name##_portable)
#else
#define RS_DECLARE_KERNEL(type, name) type name##_portable
#define RS_PICK_KERNEL(isa, name) ((void)(isa), name##_portable)
#endif

#endif
