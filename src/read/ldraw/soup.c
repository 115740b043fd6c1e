/* Pours the pieces of a mesh into a soup, and bakes it. */
#include "base/vec.h"
#include "read/ldraw/plan.h"

/* Parts are written with three decimals, and their primitives with four before they are scaled. */
#define WELD_LDU 0.008f

typedef struct {
    uint32_t material; /* EW_NONE if it is not drawn */
    ew_paint paint;
} resolved_style;

typedef struct {
    const ew_plan *plan;
    ew_arena *arena;
    ew_soup soup;
    ew_vec3 *points;
    ew_soup_face *faces;
    ew_soup_line *lines;
    ew_uv *uvs;
    size_t face_room;
    resolved_style *styles; /* of the piece at hand */
    EW_LIST(ew_material) materials;
    EW_LIST(ew_texture) textures;
    ew_map indices; /* of materials and textures */
} pot;

static ew_status find_texture(uint32_t *index, pot *pot, const ew_paint *paint)
{
    ew_texture texture = paint->image->texture;
    texture.flags = ew_texmap_flags(paint->map);
    if (!pot->uvs)
        EW_NEW_ZEROED(pot->uvs, pot->arena, 4 * pot->face_room);
    EW_INTERN(*index, pot->textures, &pot->indices, pot->arena, texture);
    return EW_OK;
}

static ew_status resolve_style(resolved_style *resolved, pot *pot, const ew_piece *piece,
                               const ew_style *style)
{
    resolved->material = EW_NONE;
    if (!ew_style_paint(&resolved->paint, piece->node, style, &piece->context))
        return EW_OK;
    ew_material material = {
        .texture = EW_NONE,
        .flags = style->one_sided && piece->context.may_cull ? 0 : EW_TWO_SIDED,
    };
    EW_TRY(ew_style_color(&material.color, pot->plan, piece->node, style, &piece->context));
    if (resolved->paint.map)
        EW_TRY(find_texture(&material.texture, pot, &resolved->paint));
    EW_INTERN(resolved->material, pot->materials, &pot->indices, pot->arena, material);
    return EW_OK;
}

static inline uint32_t shifted(uint32_t point, uint32_t shift)
{
    return point == EW_NONE ? point : point + shift;
}

static void paint_face(pot *pot, const ew_paint *paint, const ew_block *block,
                       const ew_soup_face *face)
{
    int count = face->point[3] == EW_NONE ? 3 : 4;
    ew_vec3 corners[4];
    for (int k = 0; k < count; k++)
        corners[k] = block->points[face->point[k]];
    ew_project_face(&pot->uvs[4 * pot->soup.face_count], paint, corners, count);
}

static void pour_faces(pot *pot, const ew_piece *piece, uint32_t shift)
{
    const ew_block *block = piece->node->block;
    const ew_span *span = piece->span;
    bool reversed = piece->context.inverted != (ew_determinant(&piece->context.matrix) < 0);
    for (uint32_t i = 0; i < span->faces.count; i++) {
        ew_soup_face face = block->faces[span->faces.first + i];
        const resolved_style *style = &pot->styles[face.material - span->styles.first];
        if (style->material == EW_NONE)
            continue;
        if (reversed)
            ew_face_reverse(&face);
        const uint32_t *p = face.point;
        if (style->paint.map)
            paint_face(pot, &style->paint, block, &face);
        pot->faces[pot->soup.face_count++] = (ew_soup_face){
            {p[0] + shift, p[1] + shift, p[2] + shift, shifted(p[3], shift)}, style->material};
    }
}

static void pour_lines(pot *pot, const ew_piece *piece, uint32_t shift)
{
    const ew_span *span = piece->span;
    for (uint32_t i = 0; i < span->lines.count; i++) {
        const ew_soup_line *line = &piece->node->block->lines[span->lines.first + i];
        const uint32_t *p = line->point;
        uint32_t material = pot->styles[line->material - span->styles.first].material;
        if (material != EW_NONE)
            pot->lines[pot->soup.line_count++] = (ew_soup_line){
                {p[0] + shift, p[1] + shift, shifted(p[2], shift), shifted(p[3], shift)}, material};
    }
}

static ew_status pour(pot *pot, const ew_piece *piece)
{
    const ew_block *block = piece->node->block;
    const ew_span *span = piece->span;
    for (uint32_t i = 0; i < span->styles.count; i++)
        EW_TRY(resolve_style(&pot->styles[i], pot, piece, &block->styles[span->styles.first + i]));
    uint32_t shift = (uint32_t)pot->soup.point_count - span->points.first;
    ew_affine matrix = piece->context.matrix;
    ew_vec3 *to = pot->points + pot->soup.point_count;
    for (uint32_t i = 0; i < span->points.count; i++)
        to[i] = ew_transform(&matrix, block->points[span->points.first + i]);
    pot->soup.point_count += span->points.count;
    pour_faces(pot, piece, shift);
    pour_lines(pot, piece, shift);
    return EW_OK;
}

static ew_status make_room(pot *pot, const ew_piece *pieces)
{
    size_t points = 0;
    size_t lines = 0;
    size_t styles = 0;
    for (const ew_piece *piece = pieces; piece; piece = piece->next) {
        points += piece->span->points.count;
        lines += piece->span->lines.count;
        pot->face_room += piece->span->faces.count;
        styles = piece->span->styles.count > styles ? piece->span->styles.count : styles;
    }
    EW_NEW(pot->points, pot->arena, points);
    EW_NEW(pot->faces, pot->arena, pot->face_room);
    EW_NEW(pot->lines, pot->arena, lines);
    EW_NEW(pot->styles, pot->arena, styles);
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
                        plan->builder->arena, &plan->from->memory->baking);
}

ew_status ew_bake_pieces(uint32_t *index, const ew_plan *plan, const ew_piece *pieces)
{
    pot pot = {plan, &plan->from->memory->baking};
    ew_arena_reset(pot.arena);
    EW_TRY(make_room(&pot, pieces));
    for (const ew_piece *piece = pieces; piece; piece = piece->next)
        EW_TRY(pour(&pot, piece));
    ew_soup *soup = &pot.soup;
    soup->points = pot.points;
    soup->faces = pot.faces;
    soup->lines = pot.lines;
    soup->uvs = pot.uvs;
    soup->materials = pot.materials.items;
    soup->material_count = pot.materials.count;
    soup->textures = pot.textures.items;
    soup->texture_count = pot.textures.count;
    ew_mesh mesh;
    EW_TRY(ew_bake_soup(&mesh, plan, soup));
    return ew_builder_mesh(index, plan->builder, &mesh);
}
