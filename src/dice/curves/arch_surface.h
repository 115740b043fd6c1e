/* The true surface over an arched facet, at four points at a time. */
#ifndef EW_DICE_CURVES_ARCH_SURFACE_H
#define EW_DICE_CURVES_ARCH_SURFACE_H

#include "dice/curves/shell.h"

/* Of a facet's width. It keeps the tip of a cone from dividing by 0, and its square is normal. */
#define EW_TINY_WIDTH 1e-12f

typedef struct {
    ew_f32x4 across; /* from 0 on the first border to 1 on the second */
    ew_f32x4 height; /* the multiple of the lift by which each point moves */
} ew_arch_samples;

static inline ew_arch_samples ew_sample_arch(const ew_arch *arch, ew_vec3x4 points)
{
    ew_f32x4 near = ew_dot3x4(arch->border[0].inward, points) - arch->border[0].offset;
    ew_f32x4 far = ew_dot3x4(arch->border[1].inward, points) - arch->border[1].offset;
    near = ew_f32x4_select(near > 0, near, (ew_f32x4){0});
    far = ew_f32x4_select(far > 0, far, (ew_f32x4){0});
    ew_f32x4 inverse = 1 / (near + far + 2 * EW_TINY_WIDTH), t = (near + EW_TINY_WIDTH) * inverse;
    return (ew_arch_samples){t, near * far * inverse *
                                    EW_ARC_FULLNESS(t, ew_dot3(arch->lift, arch->lift) / 4)};
}

static inline ew_vec3a ew_arched_move(const ew_shell_facet *facet, ew_vec3a point)
{
    ew_vec3x4 points = ew_f32x4_transpose(point, point, point, point);
    ew_vec3a move = {0};
    for (const ew_arch *arch = facet->arches; arch < facet->arches + facet->arch_count; arch++)
        move += arch->lift * ew_sample_arch(arch, points).height[0];
    return move;
}

/* The bulge of a segment that lies on the facet. */
static inline ew_vec3a ew_arched_bulge(const ew_shell_facet *facet, ew_vec3a a, ew_vec3a b)
{
    ew_vec3x4 points = ew_f32x4_transpose(a, b, ew_lerp3(a, b, 0.5f), b);
    ew_vec3a bulge = {0};
    for (const ew_arch *arch = facet->arches; arch < facet->arches + facet->arch_count; arch++) {
        ew_f32x4 heights = ew_sample_arch(arch, points).height;
        bulge += arch->lift * (heights[2] - (heights[0] + heights[1]) / 2);
    }
    return bulge;
}

/* At corner k of a triangle, and on the side that leaves it. */
typedef struct {
    ew_vec3a moves[3], normals[3], bulges[3];
} ew_arched_triangle;

static inline ew_arched_triangle ew_arch_triangle(const ew_shell_facet *facet, ew_corners corners)
{
    ew_vec3x4 ends = ew_f32x4_transpose(corners.at[0], corners.at[1], corners.at[2], corners.at[2]);
    ew_vec3x4 middles = {(ends.x + EW_SWIZZLE(ends.x, 1, 2, 0)) / 2,
                         (ends.y + EW_SWIZZLE(ends.y, 1, 2, 0)) / 2,
                         (ends.z + EW_SWIZZLE(ends.z, 1, 2, 0)) / 2};
    ew_arched_triangle made = {.normals = {facet->normal, facet->normal, facet->normal}};
    for (const ew_arch *arch = facet->arches; arch < facet->arches + facet->arch_count; arch++) {
        ew_arch_samples at = ew_sample_arch(arch, ends);
        ew_f32x4 rises =
            ew_sample_arch(arch, middles).height - (at.height + EW_SWIZZLE(at.height, 1, 2, 0)) / 2;
        float slope = ew_dot3(arch->lift, facet->normal);
        ew_f32x4 near = (1 - at.across) * (1 - at.across) * slope,
                 far = at.across * at.across * slope;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            made.moves[k] += arch->lift * at.height[k];
            made.bulges[k] += arch->lift * rises[k];
            made.normals[k] -= arch->border[0].inward * near[k] + arch->border[1].inward * far[k];
        }
    }
    return made;
}

#endif
