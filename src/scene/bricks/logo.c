/* The letters on a stud: a rounded profile swept along polylines, with mitred corners. The mesh has
 * no lines, so only light shows it. */
#include "base/vec.h"
#include "scene/bricks/bricks.h"
#include "scene/color.h"

/* In units in which the letters are 2 high. */
#define HALF_WIDTH 0.115f
#define RELIEF 0.11f
#define SLANT 0.22f
#define REACH 2.5f /* of the furthest corner from the middle */

#define MOST_POINTS 11
#define PROFILE_POINTS 4

typedef struct {
    float x, y; /* right and up, as it is read */
} pen_point;

typedef struct {
    float left;
    int count;
    bool is_closed;
    pen_point points[MOST_POINTS];
} stroke;

/* clang-format off */
static const stroke strokes[] = {
    {-1.98f, 3, false, {{0, 0.93f}, {0, -0.93f}, {0.58f, -0.93f}}},
    {-0.98f, 4, false, {{0.62f, 0.93f}, {0, 0.93f}, {0, -0.93f}, {0.62f, -0.93f}}},
    {-0.98f, 2, false, {{0, 0}, {0.45f, 0}}},
    {0.05f, 11, false, {{0.72f, 0.55f}, {0.63f, 0.85f}, {0.36f, 0.96f}, {0.09f, 0.85f}, {0, 0.55f},
                        {0, -0.55f}, {0.09f, -0.85f}, {0.36f, -0.96f}, {0.63f, -0.85f},
                        {0.72f, -0.55f}, {0.72f, 0}}},
    {0.05f, 2, false, {{0.7f, -0.04f}, {0.42f, -0.04f}}},
    {1.2f, 10, true, {{0.72f, 0.55f}, {0.63f, 0.85f}, {0.36f, 0.96f}, {0.09f, 0.85f}, {0, 0.55f},
                      {0, -0.55f}, {0.09f, -0.85f}, {0.36f, -0.96f}, {0.63f, -0.85f},
                      {0.72f, -0.55f}}},
};
/* clang-format on */

/* Across the stroke and up from the stud, as shares of its half width and its relief. */
static const pen_point profile[PROFILE_POINTS] = {{-1, 0}, {-0.5f, 1}, {0.5f, 1}, {1, 0}};
static const pen_point profile_normals[PROFILE_POINTS] = {
    {-1, 0}, {-0.55f, 0.84f}, {0.55f, 0.84f}, {1, 0}};

static const ew_vec3 up = {0, -1, 0};

typedef struct {
    ew_arena *arena;
    float scale;
    EW_LIST(ew_vec3) positions;
    EW_LIST(uint32_t) normals;
    EW_LIST(ew_triangle) triangles;
} sweep;

/* The index is clamped to an open stroke, and wraps round a closed one. */
static ew_vec3 point_on(const stroke *line, int index)
{
    int last = line->count - 1;
    index = line->is_closed ? (index + line->count) % line->count
                            : (index < 0 ? 0 : (index > last ? last : index));
    pen_point point = line->points[index];
    return (ew_vec3){-point.y, 0, line->left + point.x + SLANT * point.y};
}

/* The foot of a profile at an end of the stroke is drawn out, so that its cap slopes. */
static ew_status add_profile(sweep *out, const stroke *line, int index)
{
    ew_vec3 at = point_on(line, index);
    ew_vec3 in = ew_unit(ew_sub(at, point_on(line, index - 1)));
    ew_vec3 on = ew_unit(ew_sub(point_on(line, index + 1), at));
    ew_vec3 along = ew_unit(ew_add(in, on)), across = ew_cross(along, up);
    float mitre = 1 / ew_max(ew_dot(along, in), ew_dot(along, on));
    ew_vec3 outward =
        line->is_closed || (index > 0 && index + 1 < line->count) ? (ew_vec3){0} : ew_sub(in, on);
    for (int k = 0; k < PROFILE_POINTS; k++) {
        ew_vec3 offset = ew_add(ew_scale(across, profile[k].x * mitre),
                                ew_scale(outward, 0.8f - profile[k].y / 2));
        offset = ew_add(ew_scale(offset, HALF_WIDTH), ew_scale(up, profile[k].y * RELIEF));
        ew_vec3 normal =
            ew_add(ew_scale(ew_add(across, ew_scale(outward, copysignf(1, profile[k].x))),
                            profile_normals[k].x),
                   ew_scale(up, profile_normals[k].y));
        EW_PUSH(out->positions, out->arena, ew_scale(ew_add(at, offset), out->scale));
        EW_PUSH(out->normals, out->arena, ew_normal_pack(ew_unit(normal)));
    }
    return EW_OK;
}

static ew_status add_quad(sweep *out, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    EW_PUSH(out->triangles, out->arena, (ew_triangle){{a, b, c}});
    EW_PUSH(out->triangles, out->arena, (ew_triangle){{a, c, d}});
    return EW_OK;
}

static ew_status add_stroke(sweep *out, const stroke *line)
{
    uint32_t first = (uint32_t)out->positions.count;
    for (int i = 0; i < line->count; i++)
        EW_TRY(add_profile(out, line, i));
    uint32_t last = (uint32_t)out->positions.count - PROFILE_POINTS;
    for (uint32_t from = first; from < last + line->is_closed; from += PROFILE_POINTS) {
        uint32_t to = from == last ? first : from + PROFILE_POINTS;
        for (uint32_t k = 0; k + 1 < PROFILE_POINTS; k++)
            EW_TRY(add_quad(out, from + k, from + k + 1, to + k + 1, to + k));
    }
    if (line->is_closed)
        return EW_OK;
    EW_TRY(add_quad(out, first + 3, first + 2, first + 1, first));
    return add_quad(out, last, last + 1, last + 2, last + 3);
}

ew_status ew_make_logo(ew_mesh *mesh, float radius, ew_arena *arena)
{
    sweep out = {arena, radius / REACH};
    for (size_t i = 0; i < EW_COUNT(strokes); i++)
        EW_TRY(add_stroke(&out, &strokes[i]));
    *mesh = (ew_mesh){out.positions.items, out.normals.items, .triangles = out.triangles.items,
                      .vertex_count = (uint32_t)out.positions.count,
                      .triangle_count = (uint32_t)out.triangles.count};
    return ew_finish_mesh(mesh, (ew_material){EW_INHERITED, EW_NONE}, arena);
}
