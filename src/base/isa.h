/* Run-time dispatch between instruction sets. The files in `wide_sources` are compiled once for
 * each set, with EW_ISA as its name, and work on the vectors of f32xn.h. */
#ifndef EW_BASE_ISA_H
#define EW_BASE_ISA_H

typedef enum {
    EW_ISA_BASELINE,
    EW_ISA_AVX2,
    EW_ISA_AVX512,
} ew_isa;

/* The widest that this CPU has, within the limit. */
ew_isa ew_isa_in_use(void);

/* For tests. It holds for the whole process, and must not change while a kernel runs. */
void ew_isa_limit(ew_isa widest);

#ifndef EW_ISA
#define EW_ISA baseline
#endif

#define EW_PASTE(name, isa) name##_##isa
#define EW_WITH_ISA(name, isa) EW_PASTE(name, isa)

/* A function's name within the wide files, where it is defined or called. */
#define EW_WIDE(name) EW_WITH_ISA(name, EW_ISA)

/* Its declaration for the other files, and the function that they call. */
#define EW_DECLARE_WIDE(type, name, ...)                                                           \
    type name##_baseline(__VA_ARGS__), name##_avx2(__VA_ARGS__), name##_avx512(__VA_ARGS__)
#ifdef HAVE_X86_KERNELS
#define EW_DISPATCH(name)                                                                          \
    ((__typeof__(name##_baseline) *[]){name##_baseline, name##_avx2,                               \
                                       name##_avx512})[ew_isa_in_use()]
#else
#define EW_DISPATCH(name) name##_baseline
#endif

#endif
