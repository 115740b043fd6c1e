/* SIMD at the full width of an instruction set: 16 lanes in AVX-512, 8 in AVX2, and otherwise 4.
 * It is for the files that isa.h dispatches to. Every operation rounds as IEEE 754 says, so a lane
 * gets the same result at any width.
 *
 * A mask has all bits of a lane set or clear, as comparisons give it. `lanes` has a bit for each.
 */
#ifndef EW_BASE_F32XN_H
#define EW_BASE_F32XN_H

#include "base/f32x8.h"
#include "base/isa.h"

#if defined __AVX512DQ__
#include <immintrin.h>
#define EW_WIDTH 16
#define EW_X86(name) _mm512_##name
#define EW_EACH_QUAD(of) of(0), of(4), of(8), of(12)
#elif defined __AVX2__
#include <immintrin.h>
#define EW_WIDTH 8
#define EW_X86(name) _mm256_##name
#define EW_EACH_QUAD(of) of(0), of(4)
#else
#define EW_WIDTH 4
#define EW_EACH_QUAD(of) of(0)
#endif

#define EW_MAX_WIDTH 16
#define EW_UNROLLED _Pragma("GCC unroll 16")

typedef float ew_f32xn __attribute__((vector_size(4 * EW_WIDTH), aligned(4), may_alias));
typedef int32_t ew_i32xn __attribute__((vector_size(4 * EW_WIDTH), aligned(4), may_alias));
typedef uint32_t ew_u32xn __attribute__((vector_size(4 * EW_WIDTH), aligned(4), may_alias));

#define EW_QUAD_NUMBERS(q) q, q + 1, q + 2, q + 3
#define EW_LANE_INDEX ((ew_i32xn){EW_EACH_QUAD(EW_QUAD_NUMBERS)})
#define EW_FLOATS(ints) __builtin_convertvector(ints, ew_f32xn)
#define EW_INTS(floats) __builtin_convertvector(floats, ew_i32xn)

/* ---- Masks ---- */

/* A movemask: bit k is the sign of lane k. */
EW_SIMD_INLINE unsigned ew_mask_lanes(ew_i32xn mask)
{
#if EW_WIDTH == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif EW_WIDTH == 8
    return (unsigned)_mm256_movemask_ps((__m256)mask);
#else
    return ew_i32x4_signs((ew_i32x4)mask);
#endif
}

/* The bits of so many lanes, or of all. */
EW_SIMD_INLINE unsigned ew_first_lanes(size_t count)
{
    return (1u << (count < EW_WIDTH ? count : EW_WIDTH)) - 1;
}

EW_SIMD_INLINE ew_i32xn ew_i32xn_select(ew_i32xn mask, ew_i32xn yes, ew_i32xn no)
{
    return (mask & yes) | (~mask & no);
}

EW_SIMD_INLINE ew_f32xn ew_f32xn_select(ew_i32xn mask, ew_f32xn yes, ew_f32xn no)
{
    return (ew_f32xn)ew_i32xn_select(mask, (ew_i32xn)yes, (ew_i32xn)no);
}

/* A masked store, which leaves the lanes that are negative in `signs`. */
EW_SIMD_INLINE void ew_i32xn_store_unless(int32_t *words, ew_i32xn signs, ew_i32xn values)
{
#if EW_WIDTH == 16
    _mm512_mask_storeu_epi32(words, _mm512_cmpge_epi32_mask((__m512i)signs, (__m512i){0}),
                             (__m512i)values);
#else
    *(ew_i32xn *)words = ew_i32xn_select(signs < 0, *(ew_i32xn *)words, values);
#endif
}

/* Zero where the mask is clear. */
EW_SIMD_INLINE ew_f32xn ew_f32xn_and(ew_i32xn mask, ew_f32xn value)
{
    return (ew_f32xn)(mask & (ew_i32xn)value);
}

/* ---- Arithmetic ---- */

EW_SIMD_INLINE ew_f32xn ew_f32xn_splat(float value)
{
    return value - (ew_f32xn){0};
}

EW_SIMD_INLINE ew_i32xn ew_i32xn_splat(int32_t value)
{
    return value + (ew_i32xn){0};
}

/* With a NaN, these give `b`. */
#ifdef EW_X86
#define EW_EXTREME(name, type, comparison, instruction)                                            \
    EW_SIMD_INLINE type name(type a, type b)                                                       \
    {                                                                                              \
        typedef __typeof__(EW_X86(set1_##instruction)(0)) native;                                  \
        return (type)(0 comparison 1 ? EW_X86(min_##instruction)((native)a, (native)b)             \
                                     : EW_X86(max_##instruction)((native)a, (native)b));           \
    }
#else
#define EW_EXTREME(name, type, comparison, instruction)                                            \
    EW_SIMD_INLINE type name(type a, type b)                                                       \
    {                                                                                              \
        return (type)ew_i32xn_select(a comparison b, (ew_i32xn)a, (ew_i32xn)b);                    \
    }
#endif
EW_EXTREME(ew_f32xn_min, ew_f32xn, <, ps)
EW_EXTREME(ew_f32xn_max, ew_f32xn, >, ps)
EW_EXTREME(ew_i32xn_min, ew_i32xn, <, epi32)
EW_EXTREME(ew_i32xn_max, ew_i32xn, >, epi32)

/* NaN becomes `low`. */
EW_SIMD_INLINE ew_f32xn ew_f32xn_clamp(ew_f32xn a, float low, float high)
{
    return ew_f32xn_min(ew_f32xn_max(a, ew_f32xn_splat(low)), ew_f32xn_splat(high));
}

EW_SIMD_INLINE ew_f32xn ew_f32xn_abs(ew_f32xn a)
{
    return (ew_f32xn)((ew_i32xn)a & INT32_MAX);
}

EW_SIMD_INLINE ew_f32xn ew_f32xn_sqrt(ew_f32xn a)
{
#ifdef EW_X86
    return EW_X86(sqrt_ps)(a);
#else
    return ew_f32x4_sqrt(a);
#endif
}

EW_SIMD_INLINE ew_f32xn ew_f32xn_mix(ew_f32xn from, ew_f32xn to, ew_f32xn share)
{
    return from + (to - from) * share;
}

/* The horizontal minimum, of lanes that are not NaN. */
EW_SIMD_INLINE float ew_f32xn_reduce_min(ew_f32xn a)
{
#if EW_WIDTH == 16
    return _mm512_reduce_min_ps(a);
#elif EW_WIDTH == 8
    return ew_f32x8_reduce_min(a);
#else
    return ew_min(ew_min(a[0], a[1]), ew_min(a[2], a[3]));
#endif
}

/* ---- From structures to arrays of lanes, and back ---- */

/* Transposes each 4 by 4 matrix that four vectors hold side by side. */
EW_SIMD_INLINE void ew_transpose_quads(ew_f32xn rows[4])
{
#define EW_LOW_LANES(q) q, EW_WIDTH + q, q + 1, EW_WIDTH + q + 1
#define EW_HIGH_LANES(q) EW_LOW_LANES(q + 2)
#define EW_LOW_PAIRS(q) q, q + 1, EW_WIDTH + q, EW_WIDTH + q + 1
#define EW_HIGH_PAIRS(q) EW_LOW_PAIRS(q + 2)
#define EW_PICK(a, b, which) EW_SHUFFLE(ew_i32xn, a, b, EW_EACH_QUAD(which))
    ew_f32xn low_ab = EW_PICK(rows[0], rows[1], EW_LOW_LANES);
    ew_f32xn low_cd = EW_PICK(rows[2], rows[3], EW_LOW_LANES);
    ew_f32xn high_ab = EW_PICK(rows[0], rows[1], EW_HIGH_LANES);
    ew_f32xn high_cd = EW_PICK(rows[2], rows[3], EW_HIGH_LANES);
    rows[0] = EW_PICK(low_ab, low_cd, EW_LOW_PAIRS);
    rows[1] = EW_PICK(low_ab, low_cd, EW_HIGH_PAIRS);
    rows[2] = EW_PICK(high_ab, high_cd, EW_LOW_PAIRS);
    rows[3] = EW_PICK(high_ab, high_cd, EW_HIGH_PAIRS);
}

/* Reads three or four words, and no more. */
EW_SIMD_INLINE ew_f32x4 ew_load_quad(const float *words, size_t count)
{
#ifdef EW_X86
    if (count == 3)
        return _mm_maskload_ps(words, _mm_setr_epi32(-1, -1, -1, 0));
#endif
    ew_f32x4 quad;
    if (count == 3)
        quad = (ew_f32x4){words[0], words[1], words[2]};
    else
        memcpy(&quad, words, sizeof quad);
    return quad;
}

/* Lane k gets the record of `size` words, 3 or 4, that has the index indices[k * step]; out[i] gets
 * word i. Loads and shuffles are several times as fast as gather instructions. */
EW_SIMD_INLINE void ew_gather_records(ew_f32xn out[4], const void *records, size_t size,
                                      const uint32_t *indices, size_t step)
{
#define EW_RECORD(q) ew_load_quad((const float *)records + size * indices[((q) + k) * step], size)
    EW_UNROLLED
    for (size_t k = 0; k < 4; k++) {
#if EW_WIDTH == 16
        out[k] =
            _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(EW_RECORD(4), EW_RECORD(0))),
                               _mm256_set_m128(EW_RECORD(12), EW_RECORD(8)), 1);
#elif EW_WIDTH == 8
        out[k] = _mm256_set_m128(EW_RECORD(4), EW_RECORD(0));
#else
        out[k] = EW_RECORD(0);
#endif
    }
    ew_transpose_quads(out);
}

/* The same for records of four words, with the indices in a vector. */
EW_SIMD_INLINE void ew_gather_quads(ew_f32xn out[4], const void *records, ew_i32xn indices)
{
    uint32_t stored[EW_WIDTH];
    *(ew_i32xn *)stored = indices;
    __asm__("" : "+m"(stored)); /* or GCC extracts each lane from the register, which is slower */
    ew_gather_records(out, records, 4, stored, 1);
}

/* Writes the four words of lane k as record k * step, for every lane. */
EW_SIMD_INLINE void ew_scatter_quads(void *records, size_t step, ew_f32xn a, ew_f32xn b, ew_f32xn c,
                                     ew_f32xn d)
{
    union {
        ew_f32xn rows[4];
        ew_f32x4 quads[4][EW_WIDTH / 4];
    } all = {{a, b, c, d}};
    ew_transpose_quads(all.rows);
    EW_UNROLLED
    for (size_t lane = 0; lane < EW_WIDTH; lane++)
        memcpy((ew_f32x4 *)records + lane * step, &all.quads[lane % 4][lane / 4], sizeof(ew_f32x4));
}

/* ---- 3D vectors, as a structure of arrays ---- */

typedef struct {
    ew_f32xn x, y, z;
} ew_vec3xn;

EW_SIMD_INLINE ew_vec3xn ew_vec3xn_gather(const ew_vec3 *points, const uint32_t *indices,
                                          size_t step)
{
    ew_f32xn words[4];
    ew_gather_records(words, points, 3, indices, step);
    return (ew_vec3xn){words[0], words[1], words[2]};
}

EW_SIMD_INLINE ew_vec3xn ew_vec3xn_splat(ew_vec3 v)
{
    return (ew_vec3xn){ew_f32xn_splat(v.x), ew_f32xn_splat(v.y), ew_f32xn_splat(v.z)};
}

EW_SIMD_INLINE ew_vec3 ew_vec3xn_get(const ew_vec3xn *points, size_t lane)
{
    return (ew_vec3){points->x[lane], points->y[lane], points->z[lane]};
}

EW_SIMD_INLINE ew_vec3xn ew_vec3xn_add(ew_vec3xn a, ew_vec3xn b)
{
    return (ew_vec3xn){a.x + b.x, a.y + b.y, a.z + b.z};
}

EW_SIMD_INLINE ew_vec3xn ew_vec3xn_sub(ew_vec3xn a, ew_vec3xn b)
{
    return (ew_vec3xn){a.x - b.x, a.y - b.y, a.z - b.z};
}

EW_SIMD_INLINE ew_vec3xn ew_vec3xn_scale(ew_vec3xn a, ew_f32xn factor)
{
    return (ew_vec3xn){a.x * factor, a.y * factor, a.z * factor};
}

/* These two work on each component, as for colours. */
EW_SIMD_INLINE ew_vec3xn ew_vec3xn_multiply(ew_vec3xn a, ew_vec3xn b)
{
    return (ew_vec3xn){a.x * b.x, a.y * b.y, a.z * b.z};
}

EW_SIMD_INLINE ew_vec3xn ew_vec3xn_sqrt(ew_vec3xn a)
{
    return (ew_vec3xn){ew_f32xn_sqrt(a.x), ew_f32xn_sqrt(a.y), ew_f32xn_sqrt(a.z)};
}

EW_SIMD_INLINE ew_f32xn ew_vec3xn_dot(ew_vec3xn a, ew_vec3xn b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

EW_SIMD_INLINE ew_f32xn ew_vec3xn_dot_vec3(ew_vec3xn a, ew_vec3 b)
{
    return ew_vec3xn_dot(a, ew_vec3xn_splat(b));
}

EW_SIMD_INLINE ew_vec3xn ew_vec3xn_cross(ew_vec3xn a, ew_vec3xn b)
{
    return (ew_vec3xn){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The zero vector stays zero. */
EW_SIMD_INLINE ew_vec3xn ew_vec3xn_unit(ew_vec3xn a)
{
    return ew_vec3xn_scale(a, 1 / ew_f32xn_sqrt(ew_vec3xn_dot(a, a) + FLT_MIN));
}

/* One coordinate of the points under an affine map, given its row. */
EW_SIMD_INLINE ew_f32xn ew_vec3xn_dot_row(ew_vec3xn points, const float row[4])
{
    return points.x * row[0] + points.y * row[1] + points.z * row[2] + row[3];
}

EW_SIMD_INLINE ew_vec3xn ew_vec3xn_transform_vector(ew_vec3xn a, const ew_affine *m)
{
    return (ew_vec3xn){ew_vec3xn_dot_vec3(a, ew_affine_row(m, 0)),
                       ew_vec3xn_dot_vec3(a, ew_affine_row(m, 1)),
                       ew_vec3xn_dot_vec3(a, ew_affine_row(m, 2))};
}

EW_SIMD_INLINE ew_vec3xn ew_vec3xn_transform(ew_vec3xn a, const ew_affine *m)
{
    return (ew_vec3xn){ew_vec3xn_dot_row(a, m->row[0]), ew_vec3xn_dot_row(a, m->row[1]),
                       ew_vec3xn_dot_row(a, m->row[2])};
}

#endif
