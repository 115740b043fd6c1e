/* Stroke tessellation: the quads and caps of wide line segments as triangles, eight segments at a
 * time. Corners are given as offsets, so a caller keeps its own units, number format and vertex
 * attributes. All is inlined, the caller's `emit` too. */
#ifndef EW_LINES_STROKE_TESSELLATE_H
#define EW_LINES_STROKE_TESSELLATE_H

#include "base/f32x8.h"
#include "base/status.h"

typedef struct {
    ew_f32x8 x, y;
} ew_vec2x8;

/* Start at end 0 or 1 of the segment, go `along` its centre line, and then `aside` from there. */
typedef struct {
    int end;
    ew_vec2x8 along, aside;
} ew_stroke_corner;

typedef struct {
    ew_status (*emit)(void *context, const ew_stroke_corner corners[3]); /* wound either way */
    void *context;
    float arc_step; /* radians: the most that one triangle of a round cap or join may span */
    /* Makes the segment's ends corners too, so that joins meet them without a T-junction. */
    bool has_joins;
} ew_tessellator;

/* A quarter turn. A negative scale turns the other way. */
EW_SIMD_INLINE ew_vec2x8 ew_vec2x8_normal(ew_vec2x8 v, float scale)
{
    return (ew_vec2x8){v.y * -scale, v.x * scale};
}

/* The quad from a to b. `radius` points along the line, and is half as long as that is wide. */
EW_SIMD_INLINE ew_status ew_tessellate_quad(ew_tessellator out, ew_stroke_corner a,
                                            ew_stroke_corner b, ew_vec2x8 radius)
{
    if (!out.has_joins)
        a.aside = b.aside = ew_vec2x8_normal(radius, -1);
    for (int side = out.has_joins ? -1 : 1; side <= 1; side += 2) {
        ew_stroke_corner beside_a = a, beside_b = b;
        beside_a.aside = beside_b.aside = ew_vec2x8_normal(radius, side);
        EW_TRY(out.emit(out.context, (ew_stroke_corner[]){a, b, beside_b}));
        EW_TRY(out.emit(out.context, (ew_stroke_corner[]){a, beside_b, beside_a}));
    }
    return EW_OK;
}

/* A triangle fan round an end, from one radius to another through a signed angle. Its hub is the
 * end itself if there are joins, and otherwise the tip of the first radius. */
EW_SIMD_INLINE ew_status ew_tessellate_arc(ew_tessellator out, int end, ew_vec2x8 from,
                                           ew_vec2x8 to, float angle)
{
    ew_stroke_corner fan[] = {{end}, {end}, {end, .aside = from}};
    if (!out.has_joins)
        fan[0].aside = from;
    int steps = (int)ceilf(fabsf(angle) / out.arc_step);
    for (int i = 1; i <= steps; i++) {
        float cosine = cosf(angle * i / steps), sine = sinf(angle * i / steps);
        ew_vec2x8 turned = {from.x * cosine - from.y * sine, from.x * sine + from.y * cosine};
        fan[1] = fan[2];
        fan[2].aside = i < steps ? turned : to;
        if (out.has_joins || i > 1)
            EW_TRY(out.emit(out.context, fan));
    }
    return EW_OK;
}

/* `radius` points along the line, from end 0 to end 1. */
EW_SIMD_INLINE ew_status ew_tessellate_cap(ew_tessellator out, int cap, int end, ew_vec2x8 radius)
{
    ew_vec2x8 outward = end ? radius : (ew_vec2x8){-radius.x, -radius.y};
    if (cap == EW_CAP_SQUARE)
        return ew_tessellate_quad(out, (ew_stroke_corner){end}, (ew_stroke_corner){end, outward},
                                  outward);
    if (cap == EW_CAP_ROUND)
        return ew_tessellate_arc(out, end, ew_vec2x8_normal(outward, -1),
                                 ew_vec2x8_normal(outward, 1), (float)M_PI);
    return EW_OK;
}

/* Whole segments that join nothing, each with end 1 at `span` from end 0; those of no length have
 * no width. Butt ends may overhang by so many half widths, which costs no more triangles. */
EW_SIMD_INLINE ew_status ew_tessellate_segments(ew_tessellator out, ew_vec2x8 span,
                                                float half_width, int cap, float overhang)
{
    ew_f32x8 length = ew_f32x8_sqrt(span.x * span.x + span.y * span.y);
    ew_f32x8 scale = half_width / ew_f32x8_max(length, ew_f32x8_splat(1e-9f));
    ew_vec2x8 radius = {span.x * scale, span.y * scale};
    for (int end = 0; cap != EW_CAP_BUTT && end < 2; end++)
        EW_TRY(ew_tessellate_cap(out, cap, end, radius));
    return ew_tessellate_quad(
        out, (ew_stroke_corner){0, {radius.x * -overhang, radius.y * -overhang}},
        (ew_stroke_corner){1, {radius.x * overhang, radius.y * overhang}}, radius);
}

#endif
