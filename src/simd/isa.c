#include "simd/isa.h"

bool rs_isa_is_usable(rs_isa isa)
{
    switch (isa) {
#if defined(__x86_64__)
    case RS_ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
               __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul") &&
               __builtin_cpu_supports("popcnt");
    case RS_ISA_SSE2:
#elif defined(__aarch64__)
    case RS_ISA_NEON:
#endif
    case RS_ISA_PORTABLE:
        return true;
    default:
        return false;
    }
}

rs_isa rs_isa_best(void)
{
    int isa = RS_ISA_COUNT - 1;
    while (!rs_isa_is_usable((rs_isa)isa)) {
        isa--;
    }
    return (rs_isa)isa;
}

const char *rs_isa_name(rs_isa isa)
{
    static const char *const names[RS_ISA_COUNT] = {"portable", "sse2", "avx2", "neon"};
    return names[isa];
}
