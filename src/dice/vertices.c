/* Makes vertices. Attributes are linear over a source triangle, and normals go through the
 * Jacobian. Where faces meet at a seam, each gets its own vertex at the one shared position. */
#include "dice/dice_state.h"
#include "scene/color.h"

#include <string.h>

/* In linear light, as the shader mixes them. */
static ew_rgba mix_colors(const ew_rgba *colors, const uint32_t from[3], const float weights[3])
{
    const float *table = ew_srgb_table();
    ew_linear_rgba sum = {0};
    for (int k = 0; k < 3; k++) {
        ew_linear_rgba light = ew_srgb_decode(table, colors[from[k]]);
        sum = (ew_linear_rgba){sum.r + weights[k] * light.r, sum.g + weights[k] * light.g,
                               sum.b + weights[k] * light.b, sum.a + weights[k] * light.a};
    }
    return ew_rgba_of_light(sum);
}

static ew_status add_vertex(uint32_t *vertex, ew_dice_state *state, ew_vec3 position,
                            uint32_t normal, const float barycentric[3])
{
    ew_arena *output = state->output;
    const uint32_t *from = state->face.vertex;
    *vertex = (uint32_t)state->positions.count;
    EW_PUSH(state->positions, output, ew_add(position, (ew_vec3){0})); /* makes -0 into 0 */
    EW_PUSH(state->normals, output, normal);
    state->totals.bounds = ew_box_add(state->totals.bounds, position);
    if (state->source->uvs) {
        ew_uv uv = {0};
        for (int k = 0; k < 3; k++) {
            uv.u += barycentric[k] * state->source->uvs[from[k]].u;
            uv.v += barycentric[k] * state->source->uvs[from[k]].v;
        }
        EW_PUSH(state->uvs, output, uv);
    }
    if (state->source_colors)
        EW_PUSH(state->colors, output, mix_colors(state->source_colors, from, barycentric));
    size_t stride = state->attributes.stride;
    for (size_t i = 0; i < stride; i++) {
        float value = 0;
        for (int k = 0; k < 3; k++)
            value += barycentric[k] * state->attributes.values[from[k] * stride + i];
        EW_PUSH(state->values, output, value);
    }
    return EW_OK;
}

ew_status ew_add_bare_vertex(uint32_t *vertex, ew_dice_state *state, ew_vec3 position)
{
    return add_vertex(vertex, state, position, 0, (float[3]){0});
}

ew_status ew_add_control_vertex(uint32_t *vertex, ew_dice_state *state, ew_double3 position)
{
    *vertex = (uint32_t)state->controls.count | EW_CONTROL_VERTEX;
    EW_PUSH(state->controls, state->output, d3_round(position));
    return EW_OK;
}

/* Sets a point's face normal, and returns its shading normal. Both go through the cofactor matrix.
 */
static ew_double3 warp_normal(const ew_dice_state *state, ew_diced_point *point)
{
    const ew_source_face *face = &state->face;
    const ew_deformation *deformation = &state->deformation;
    ew_warped local = point->sample.warped;
    for (uint32_t k = 0; k < deformation->system_count; k++)
        d3_add_outer(local.along, point->sample.skin[k].derivative, face->gradients[k]);
    const ew_double3 cofactors[] = {d3_cross(local.along[1], local.along[2]),
                                    d3_cross(local.along[2], local.along[0]),
                                    d3_cross(local.along[0], local.along[1])};
    ew_double3 face_normal = d3_times(cofactors, face->normal);
    ew_double3 rest = {point->barycentric[0], point->barycentric[1], point->barycentric[2]};
    ew_double3 normal = d3_times(cofactors, d3_times(face->vertex_normal, rest));
    /* Weights alone may spread a face that has no area at rest. */
    if (deformation->system_count > 1 && d3_square(face->normal) == 0)
        normal = face_normal =
            d3_cross(ew_tangent(deformation, &point->sample, face->corner[0], face->corner[1]),
                     ew_tangent(deformation, &point->sample, face->corner[0], face->corner[2]));
    point->face_normal = d3_round(d3_unit(face_normal));
    return d3_square(normal) > 0 ? normal : face_normal;
}

static ew_status add_point_vertex(ew_dice_state *state, ew_diced_point *point, ew_double3 normal)
{
    bool is_line = state->face.vertex[1] == state->face.vertex[2];
    ew_vec3 unit = d3_round(d3_scale(d3_unit(normal), state->mirrors ? -1 : 1));
    return add_vertex(&point->vertex, state, d3_round(point->sample.warped.position),
                      is_line ? 0 : ew_normal_pack(unit), point->barycentric);
}

/* The two source vertices that a point lies between, or 0 within the face. */
static uint64_t seam_of(const ew_source_face *face, const float barycentric[3])
{
    for (int k = 0; k < 3; k++)
        if (barycentric[k] == 0) {
            uint64_t a = face->vertex[(k + 1) % 3], b = face->vertex[(k + 2) % 3];
            return a < b ? a << 32 | b : b << 32 | a;
        }
    return 0;
}

ew_status ew_emit_vertex(ew_dice_state *state, ew_diced_point *point)
{
    ew_double3 normal = warp_normal(state, point);
    uint64_t seam = seam_of(&state->face, point->barycentric);
    point->face = state->face.stamp;
    if (point->vertex != EW_NONE && point->seam == seam)
        return EW_OK;
    point->seam = seam;
    return add_point_vertex(state, point, normal);
}

static void find_gradients(ew_source_face *face, uint32_t system_count)
{
    double area = d3_square(face->normal);
    for (uint32_t k = 0; k < system_count; k++) {
        ew_double3 rotated = {0};
        for (int i = 0; i < 3; i++)
            rotated = d3_step(
                rotated, d3_sub(face->corner[(i + 2) % 3]->rest, face->corner[(i + 1) % 3]->rest),
                face->corner[i]->skin[k].weight - face->corner[0]->skin[k].weight);
        face->gradients[k] = d3_scale(d3_cross(face->normal, rotated), area > 0 ? 1 / area : 0);
    }
}

ew_status ew_enter_face(ew_diced_point *corners[3], ew_dice_state *state, const uint32_t vertex[3])
{
    ew_source_face *face = &state->face;
    face->stamp++;
    for (int k = 0; k < 3; k++) {
        corners[k] = &state->points[state->base->point_of[vertex[k]]];
        face->vertex[k] = vertex[k];
        face->corner[k] = &corners[k]->sample;
        face->vertex_normal[k] = d3_of(ew_normal_unpack(state->source->normals[vertex[k]]));
    }
    face->normal = d3_cross(d3_sub(face->corner[1]->rest, face->corner[0]->rest),
                            d3_sub(face->corner[2]->rest, face->corner[0]->rest));
    find_gradients(face, state->deformation.system_count);

    for (int k = 0; k < (vertex[1] == vertex[2] ? 2 : 3); k++) {
        ew_diced_point *point = corners[k];
        memset(point->barycentric, 0, sizeof point->barycentric);
        point->barycentric[k] = 1;
        ew_double3 normal = warp_normal(state, point);
        point->vertex = state->made_vertex[vertex[k]];
        if (point->vertex == EW_NONE)
            EW_TRY(add_point_vertex(state, point, normal));
        state->made_vertex[vertex[k]] = point->vertex;
    }
    return EW_OK;
}
