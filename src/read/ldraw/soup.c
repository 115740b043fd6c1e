/* Flattens placed slices into one soup of triangles, quads and lines, and bakes it. */
#include "base/vec.h"
#include "read/ldraw/print_projection.h"

/* Parts are written with three decimals, and their primitives with four before they are scaled. */
#define WELD_LDU 0.008f

typedef struct {
    uint32_t material; /* EW_NONE if it is not drawn */
    ew_bound_texmap decal;
} resolved_state;

typedef struct {
    const ew_plan *plan;
    ew_arena *arena;
    ew_soup soup;
    ew_vec3 *points;
    ew_soup_face *faces;
    ew_soup_line *lines;
    ew_uv *uvs;
    size_t face_capacity;
    resolved_state *states; /* of the current slice */
    EW_LIST(ew_material) materials;
    EW_LIST(ew_texture) textures;
    ew_map indices; /* of materials and textures */
    ew_print_projector prints;
    bool has_bare_conditionals;
} soup_builder;

static ew_texture texture_of(const ew_bound_texmap *decal)
{
    ew_texture texture = decal->image->texture;
    bool wraps_round = decal->map->method != EW_PLANAR && fabsf(decal->map->degrees[0]) >= 360;
    texture.flags = wraps_round ? EW_REPEAT_U : 0;
    return texture;
}

static ew_status find_texture(uint32_t *index, soup_builder *out, ew_texture texture)
{
    if (!out->uvs)
        EW_NEW_ZEROED(out->uvs, out->arena, 4 * out->face_capacity);
    EW_INTERN(*index, out->textures, &out->indices, out->arena, texture);
    return EW_OK;
}

static ew_status resolve_state(resolved_state *resolved, soup_builder *out,
                               const ew_placed_slice *placed, const ew_line_state *state)
{
    resolved->material = EW_NONE;
    if (!ew_state_decal(&resolved->decal, placed->node, state, &placed->context))
        return EW_OK;
    ew_material material = {
        .texture = EW_NONE,
        .flags = state->one_sided && placed->context.may_cull ? 0 : EW_TWO_SIDED,
    };
    EW_TRY(ew_state_color(&material.color, out->plan, placed->node, state, &placed->context));
    if (resolved->decal.map)
        EW_TRY(find_texture(&material.texture, out, texture_of(&resolved->decal)));
    EW_INTERN(resolved->material, out->materials, &out->indices, out->arena, material);
    return EW_OK;
}

static inline uint32_t shifted(uint32_t point, uint32_t shift)
{
    return point == EW_NONE ? point : point + shift;
}

static bool is_reversed(const ew_placed_slice *placed)
{
    return placed->context.inverted != (ew_determinant(&placed->context.matrix) < 0);
}

static void append_faces(soup_builder *out, const ew_placed_slice *placed, uint32_t shift)
{
    const ew_block *block = placed->node->block;
    const ew_block_slice *slice = placed->slice;
    bool reversed = is_reversed(placed);
    for (uint32_t i = 0; i < slice->faces.count; i++) {
        ew_soup_face face = block->faces[slice->faces.first + i];
        const resolved_state *state = &out->states[face.material - slice->states.first];
        if (state->material == EW_NONE)
            continue;
        if (reversed)
            ew_face_reverse(&face);
        const uint32_t *p = face.point;
        if (state->decal.map)
            ew_project_face(&out->uvs[4 * out->soup.face_count], &state->decal, block->points, p);
        out->faces[out->soup.face_count++] = (ew_soup_face){
            {p[0] + shift, p[1] + shift, p[2] + shift, shifted(p[3], shift)}, state->material};
    }
}

static void append_lines(soup_builder *out, const ew_placed_slice *placed, uint32_t shift)
{
    const ew_block_slice *slice = placed->slice;
    for (uint32_t i = 0; i < slice->lines.count; i++) {
        const ew_soup_line *line = &placed->node->block->lines[slice->lines.first + i];
        const uint32_t *p = line->point;
        uint32_t material = out->states[line->material - slice->states.first].material;
        if (material != EW_NONE)
            out->lines[out->soup.line_count++] = (ew_soup_line){
                {p[0] + shift, p[1] + shift, shifted(p[2], shift), shifted(p[3], shift)}, material};
    }
}

/* A !TEXMAP wins over a print. The slice's faces start at `index` in the soup. */
static ew_status offer_to_prints(soup_builder *out, const ew_placed_slice *placed, uint32_t index)
{
    const ew_block_slice *slice = placed->slice;
    const ew_soup_face *faces = placed->node->block->faces + slice->faces.first;
    for (uint32_t i = 0; i < slice->faces.count; i++) {
        const resolved_state *state = &out->states[faces[i].material - slice->states.first];
        ew_soup_face face = faces[i];
        if (is_reversed(placed))
            ew_face_reverse(&face);
        if (state->material != EW_NONE && !state->decal.map)
            EW_TRY(ew_prints_add_face(&out->prints, placed, &face, index));
        index += state->material != EW_NONE;
    }
    return EW_OK;
}

static ew_status apply_prints(soup_builder *out)
{
    ew_prints_choose(&out->prints);
    for (size_t i = 0; i < out->prints.faces.count; i++) {
        const ew_printed_face *printed = &out->prints.faces.items[i];
        if (!printed->is_chosen)
            continue;
        ew_soup_face *face = &out->faces[printed->face];
        ew_material material = out->materials.items[face->material];
        EW_TRY(find_texture(&material.texture, out, printed->state->texture));
        EW_INTERN(face->material, out->materials, &out->indices, out->arena, material);
        memcpy(&out->uvs[4 * (size_t)printed->face], printed->uvs, sizeof printed->uvs);
    }
    return EW_OK;
}

static ew_status append_slice(soup_builder *out, const ew_placed_slice *placed)
{
    const ew_block *block = placed->node->block;
    const ew_block_slice *slice = placed->slice;
    const ew_line_state *states = block->states + slice->states.first;
    for (uint32_t i = 0; i < slice->states.count; i++)
        EW_TRY(resolve_state(&out->states[i], out, placed, &states[i]));
    uint32_t shift = (uint32_t)out->soup.point_count - slice->points.first;
    ew_affine matrix = placed->context.matrix;
    ew_vec3 *to = out->points + out->soup.point_count;
    for (uint32_t i = 0; i < slice->points.count; i++)
        to[i] = ew_transform(&matrix, block->points[slice->points.first + i]);
    out->soup.point_count += slice->points.count;
    if (placed->context.prints)
        EW_TRY(offer_to_prints(out, placed, (uint32_t)out->soup.face_count));
    append_faces(out, placed, shift);
    append_lines(out, placed, shift);
    out->has_bare_conditionals |= block->has_bare_conditionals;
    return EW_OK;
}

static ew_status allocate_soup(soup_builder *out, const ew_placed_slice *slices)
{
    size_t points = 0;
    size_t lines = 0;
    size_t states = 0;
    for (const ew_placed_slice *placed = slices; placed; placed = placed->next) {
        points += placed->slice->points.count;
        lines += placed->slice->lines.count;
        out->face_capacity += placed->slice->faces.count;
        states = placed->slice->states.count > states ? placed->slice->states.count : states;
    }
    EW_NEW(out->points, out->arena, points);
    EW_NEW(out->faces, out->arena, out->face_capacity);
    EW_NEW(out->lines, out->arena, lines);
    EW_NEW(out->states, out->arena, states);
    return EW_OK;
}

ew_status ew_bake_soup(ew_mesh *mesh, const ew_plan *plan, const ew_soup *soup)
{
    float reach = 0;
    for (const ew_vec3 *p = soup->points; p < soup->points + soup->point_count; p++)
        reach = ew_max(reach, ew_max(ew_max(fabsf(p->x), fabsf(p->y)), fabsf(p->z)));
    if (reach > EW_MAX_COORDINATE)
        return EW_SOURCE_FAIL(plan->source, EW_OVER_LIMIT, "has coordinates past the limit of %g",
                              EW_MAX_COORDINATE);
    return ew_mesh_bake(mesh, soup, (ew_bake_options){plan->source->crease_degrees, WELD_LDU},
                        plan->builder->arena, plan->baking);
}

ew_status ew_bake_slices(ew_mesh *mesh, const ew_plan *plan, const ew_placed_slice *slices)
{
    soup_builder out = {plan, plan->baking, .prints.arena = plan->baking};
    ew_arena_reset(out.arena);
    EW_TRY(allocate_soup(&out, slices));
    for (const ew_placed_slice *placed = slices; placed; placed = placed->next)
        EW_TRY(append_slice(&out, placed));
    EW_TRY(apply_prints(&out));
    ew_soup *soup = &out.soup;
    soup->points = out.points;
    soup->faces = out.faces;
    soup->lines = out.lines;
    soup->uvs = out.uvs;
    soup->materials = out.materials.items;
    soup->material_count = out.materials.count;
    soup->textures = out.textures.items;
    soup->texture_count = out.textures.count;
    if (out.has_bare_conditionals)
        EW_TRY(ew_supply_control_points(soup, out.lines, out.arena));
    return ew_bake_soup(mesh, plan, soup);
}
