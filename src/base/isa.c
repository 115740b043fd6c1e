#include "base/isa.h"

static ew_isa limit = EW_ISA_AVX512;

ew_isa ew_isa_in_use(void)
{
#ifdef HAVE_X86_KERNELS
    if (limit < EW_ISA_AVX2 || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return EW_ISA_BASELINE;
    return limit == EW_ISA_AVX512 && __builtin_cpu_supports("avx512vl") &&
                   __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")
               ? EW_ISA_AVX512
               : EW_ISA_AVX2;
#else
    return EW_ISA_BASELINE;
#endif
}

void ew_isa_limit(ew_isa widest)
{
    limit = widest;
}
