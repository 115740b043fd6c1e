/* Batches the meshes of a part into one glTF primitive for each material, with its accessors. */
#include "write/glb.h"

/* glTF takes these from OpenGL. */
enum {
    UNSIGNED_BYTE = 5121,
    SHORT = 5122,
    UNSIGNED_SHORT = 5123,
    UNSIGNED_INT = 5125,
    FLOAT = 5126,
    VERTEX_BUFFER = 34962,
    INDEX_BUFFER = 34963
};

#define MIN_BYTES_PER_INDEX 2

/* A run of an instance. */
typedef struct batched_run batched_run;
struct batched_run {
    ew_instance instance;
    const ew_mesh *mesh;
    const ew_run *run;
    batched_run *next;
};

typedef struct {
    glb_primitive primitive;
    batched_run *first, *last;
    size_t index_count, max_vertices;
} primitive_batch;

typedef struct {
    int16_t xyz[3];
} snorm16_normal;

typedef struct {
    uint16_t rgba[4]; /* linear */
} unorm16_color;

/* The arrays of a primitive, as they fill. */
typedef struct {
    ew_vec3 *positions, *normals;
    ew_uv *uvs;
    unorm16_color *colors;
    uint32_t *indices;
    uint8_t *visibility;
    snorm16_normal *silhouette_normals;
    size_t vertex_count, index_count, silhouette_normal_count;
    bool has_sides;
    ew_box bounds;
    const ew_export_material *material;
    const ew_rgba *source_colors; /* of the run at hand */
    uint32_t *remap;              /* for each vertex of the run at hand */
} vertex_arrays;

typedef struct {
    glb_writer *writer;
    ew_arena *scratch;
    EW_LIST(primitive_batch) batches;
    ew_map batch_numbers;
    size_t index_count, largest_mesh;
} batch_list;

static size_t index_count_of(const ew_run *run)
{
    return run->triangles.count ? 3 * (size_t)run->triangles.count : 2 * (size_t)run->edges.count;
}

static ew_status find_batch(primitive_batch **found, batch_list *list, const batched_run *source)
{
    glb_primitive primitive = {.is_lines = !source->run->triangles.count};
    EW_TRY(ew_export_material_of(&primitive.material, list->writer->exporter, source->mesh,
                                 source->run, source->instance.color));
    ew_digest key = ew_digest_chain((ew_digest){primitive.is_lines}, &primitive.material,
                                    sizeof primitive.material);
    uint32_t number;
    EW_TRY(ew_map_intern(&number, &list->batch_numbers, list->scratch, key, list->batches.count));
    if (number == list->batches.count)
        EW_PUSH(list->batches, list->scratch, (primitive_batch){primitive});
    *found = &list->batches.items[number];
    return EW_OK;
}

static ew_status batch_runs(void *context, const ew_visit *at)
{
    batch_list *list = context;
    const ew_mesh *mesh = at->mesh;
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        if (!ew_exports_run(list->writer->exporter, run))
            continue;
        batched_run *source;
        EW_NEW(source, list->scratch, 1);
        *source = (batched_run){at->instance, mesh, run};
        primitive_batch *to;
        EW_TRY(find_batch(&to, list, source));
        *(to->last ? &to->last->next : &to->first) = source;
        to->last = source;
        size_t count = index_count_of(run);
        to->index_count += count;
        to->max_vertices += count < mesh->vertex_count ? count : mesh->vertex_count;
        list->index_count += count;
        EW_TRY(ew_glb_check_room(list->writer, MIN_BYTES_PER_INDEX * list->index_count));
    }
    if (mesh->vertex_count > list->largest_mesh)
        list->largest_mesh = mesh->vertex_count;
    return EW_OK;
}

static unorm16_color to_unorm16(ew_rgba color, bool has_alpha)
{
    ew_linear_rgba light = ew_srgb_decode(ew_srgb_table(), color);
    return (unorm16_color){{lroundf(light.r * UINT16_MAX), lroundf(light.g * UINT16_MAX),
                            lroundf(light.b * UINT16_MAX),
                            has_alpha ? color.a * (UINT16_MAX / UINT8_MAX) : UINT16_MAX}};
}

static inline uint32_t add_vertex(vertex_arrays *to, const batched_run *source,
                                  const ew_affine *normal_matrix, uint32_t vertex)
{
    size_t made = to->vertex_count++;
    to->positions[made] = ew_transform(&source->instance.matrix, source->mesh->positions[vertex]);
    to->bounds = ew_box_add(to->bounds, to->positions[made]);
    if (to->normals) {
        ew_vec3 normal =
            ew_transform_vector(normal_matrix, ew_normal_unpack(source->mesh->normals[vertex]));
        to->normals[made] = ew_dot(normal, normal) > FLT_MIN ? ew_unit(normal) : (ew_vec3){0, 1, 0};
    }
    if (to->uvs)
        to->uvs[made] = ew_pbr_uv(&to->material->pbr, source->mesh->uvs[vertex]);
    if (to->colors)
        to->colors[made] = to_unorm16(to->source_colors[vertex], to->material->base.flags & EW_PBR);
    return (uint32_t)made;
}

static void add_geometry(vertex_arrays *to, const batched_run *source)
{
    const ew_run *run = source->run;
    const uint32_t *given = run->triangles.count
                                ? (const uint32_t *)(source->mesh->triangles + run->triangles.first)
                                : (const uint32_t *)(source->mesh->edges + run->edges.first);
    size_t count = index_count_of(run);
    bool mirrors = ew_determinant(&source->instance.matrix) < 0;
    ew_affine normal_matrix = ew_affine_cofactors(&source->instance.matrix);
    for (int i = 0; mirrors && i < 9; i++)
        normal_matrix.row[i / 3][i % 3] *= -1;
    uint32_t *indices = to->indices + to->index_count;
    to->source_colors = ew_mesh_colors(source->mesh);
    for (size_t i = 0; i < count; i++)
        to->remap[given[i]] = EW_NONE;
    for (size_t i = 0; i < count; i++) {
        if (to->remap[given[i]] == EW_NONE)
            to->remap[given[i]] = add_vertex(to, source, &normal_matrix, given[i]);
        indices[i] = to->remap[given[i]];
    }
    for (size_t t = 0; t < run->triangles.count && mirrors; t++)
        ((ew_triangle *)indices)[t] = ew_keep_winding(((ew_triangle *)indices)[t], true);
    to->index_count += count;
}

static snorm16_normal to_snorm16(ew_vec3 unit)
{
    /* Adding a half to a positive number rounds by truncation. */
    ew_vec3 raised = ew_add(ew_scale(unit, INT16_MAX), (ew_vec3){32768.5f, 32768.5f, 32768.5f});
    return (snorm16_normal){{(int)raised.x - 32768, (int)raised.y - 32768, (int)raised.z - 32768}};
}

/* The normals of a pair's two triangles, signed to agree with the face that has the edge. */
static bool add_pair_normals(vertex_arrays *to, const batched_run *source, ew_pair pair,
                             const uint32_t *face)
{
    const ew_affine *matrix = &source->instance.matrix;
    const ew_vec3 *at = source->mesh->positions;
    ew_vec3 along = ew_transform_vector(matrix, ew_sub(at[pair.p1], at[pair.p0]));
    ew_vec3 first = ew_cross(along, ew_transform_vector(matrix, ew_sub(at[pair.a], at[pair.p0])));
    ew_vec3 second = ew_cross(ew_transform_vector(matrix, ew_sub(at[pair.b], at[pair.p0])), along);
    if (!isnormal(ew_dot(first, first)) || !isnormal(ew_dot(second, second)))
        return false;
    first = ew_unit(first);
    second = ew_unit(second);
    ew_vec3 front =
        ew_area_normal(to->positions[face[0]], to->positions[face[1]], to->positions[face[2]]);
    float sign = ew_dot(ew_add(first, second), front) < 0 ? -1 : 1;
    to->silhouette_normals[to->silhouette_normal_count++] = to_snorm16(ew_scale(first, sign));
    to->silhouette_normals[to->silhouette_normal_count++] = to_snorm16(ew_scale(second, sign));
    return true;
}

/* The extension has one colour for all the edges of a primitive: that of the first. */
static ew_color edge_color(const batched_run *source, uint32_t side)
{
    const ew_run *run = source->run;
    for (uint32_t r = 0; (side & 3) == GLB_SIDE_SILHOUETTE && r < source->mesh->run_count; r++)
        if ((side >> 2) - source->mesh->runs[r].pairs.first < source->mesh->runs[r].pairs.count)
            run = &source->mesh->runs[r];
    ew_color color = ew_color_resolve(run->material.color, source->instance.color);
    return run->triangles.count ? ew_color_resolve(EW_INHERITED_EDGE, color) : color;
}

/* Sets the edge visibility, two bits for each index, of the triangles that were added last. */
static void add_sides(vertex_arrays *to, glb_primitive *primitive, const batched_run *source,
                      const uint32_t *sides)
{
    bool mirrors = ew_determinant(&source->instance.matrix) < 0;
    size_t place = to->index_count - index_count_of(source->run);
    sides += 3 * (size_t)source->run->triangles.first;
    for (; place < to->index_count; sides += 3)
        for (int k = 0; k < 3; k++, place++) {
            uint32_t side = sides[mirrors ? 2 - k : k];
            if (!side || ((side & 3) == GLB_SIDE_SILHOUETTE &&
                          !add_pair_normals(to, source, source->mesh->pairs[side >> 2],
                                            to->indices + place - k)))
                continue;
            to->visibility[place / 4] |= (side & 3) << 2 * (place % 4);
            if (!to->has_sides)
                primitive->edge_color = edge_color(source, side);
            to->has_sides = true;
        }
}

typedef struct {
    const void *items;
    size_t count;
    int component, width, target;
} accessor;

static ew_status add_accessor(uint32_t *index, glb_writer *writer, accessor given,
                              const ew_box *box)
{
    *index = EW_NONE;
    if (!given.items || !given.count)
        return EW_OK;
    size_t item_size = (size_t)given.width * (given.component >= UNSIGNED_INT ? 4
                                              : given.component >= SHORT      ? 2
                                                                              : 1);
    const void *kept;
    EW_ALLOCATED(kept,
                 ew_arena_copy(&writer->exporter->arena, given.items, given.count, item_size));
    uint32_t view;
    EW_TRY(ew_glb_view(&view, writer, kept, given.count * item_size, given.target));
    const char *type = (const char *[]){"SCALAR", "VEC2", "VEC3", "VEC4"}[given.width - 1];
    json_t *made =
        json_pack("{s:i,s:i,s:I,s:s,s:o*}", "bufferView", view, "componentType", given.component,
                  "count", (json_int_t)given.count, "type", type, "normalized",
                  given.component != FLOAT && given.width > 1 ? json_true() : NULL);
    EW_TRY(ew_glb_append(index, writer, GLB_ACCESSORS, made));
    if (!box)
        return EW_OK;
    EW_TRY(ew_glb_set(made, "min", json_pack("[fff]", box->min.x, box->min.y, box->min.z)));
    return ew_glb_set(made, "max", json_pack("[fff]", box->max.x, box->max.y, box->max.z));
}

static ew_status add_indices(uint32_t *index, batch_list *list, const vertex_arrays *from)
{
    accessor indices = {from->indices, from->index_count, UNSIGNED_INT, 1, INDEX_BUFFER};
    if (from->vertex_count < UINT16_MAX) {
        uint16_t *shorts;
        EW_NEW(shorts, list->scratch, from->index_count);
        for (size_t i = 0; i < from->index_count; i++)
            shorts[i] = (uint16_t)from->indices[i];
        indices.items = shorts;
        indices.component = UNSIGNED_SHORT;
    }
    return add_accessor(index, list->writer, indices, NULL);
}

static ew_status add_accessors(glb_primitive *primitive, batch_list *list,
                               const vertex_arrays *from)
{
    glb_writer *writer = list->writer;
    size_t count = from->vertex_count;
    size_t visibility_size = from->has_sides ? (from->index_count + 3) / 4 : 0;
    EW_TRY(add_accessor(&primitive->positions, writer,
                        (accessor){from->positions, count, FLOAT, 3, VERTEX_BUFFER},
                        &from->bounds));
    EW_TRY(add_accessor(&primitive->normals, writer,
                        (accessor){from->normals, count, FLOAT, 3, VERTEX_BUFFER}, NULL));
    EW_TRY(add_accessor(&primitive->uvs, writer,
                        (accessor){from->uvs, count, FLOAT, 2, VERTEX_BUFFER}, NULL));
    EW_TRY(add_accessor(&primitive->colors, writer,
                        (accessor){from->colors, count, UNSIGNED_SHORT, 4, VERTEX_BUFFER}, NULL));
    EW_TRY(add_indices(&primitive->indices, list, from));
    EW_TRY(add_accessor(&primitive->visibility, writer,
                        (accessor){from->visibility, visibility_size, UNSIGNED_BYTE, 1}, NULL));
    return add_accessor(
        &primitive->silhouette_normals, writer,
        (accessor){from->silhouette_normals, from->silhouette_normal_count, SHORT, 3}, NULL);
}

static ew_status start_arrays(vertex_arrays *made, batch_list *list, const primitive_batch *batch)
{
    ew_arena *scratch = list->scratch;
    *made = (vertex_arrays){.bounds = EW_EMPTY_BOX, .material = &batch->primitive.material};
    EW_NEW(made->remap, scratch, list->largest_mesh);
    EW_NEW(made->positions, scratch, batch->max_vertices);
    EW_NEW(made->indices, scratch, batch->index_count);
    if (batch->primitive.is_lines)
        return EW_OK;
    EW_NEW(made->normals, scratch, batch->max_vertices);
    EW_NEW_ZEROED(made->visibility, scratch, (batch->index_count + 3) / 4);
    EW_NEW(made->silhouette_normals, scratch, 2 * batch->index_count);
    if (made->material->base.flags & EW_VERTEX_COLORS)
        EW_NEW(made->colors, scratch, batch->max_vertices);
    if (ew_has_textures(made->material))
        EW_NEW(made->uvs, scratch, batch->max_vertices);
    return EW_OK;
}

static ew_status make_primitive(batch_list *list, primitive_batch *batch)
{
    ew_mark mark = ew_arena_mark(list->scratch);
    vertex_arrays made;
    EW_TRY(start_arrays(&made, list, batch));
    for (const batched_run *source = batch->first; source; source = source->next) {
        add_geometry(&made, source);
        const uint32_t *sides = NULL;
        if (!batch->primitive.is_lines && !list->writer->exporter->options.no_lines)
            EW_TRY(ew_glb_sides(&sides, list->writer, source->instance.mesh));
        if (sides)
            add_sides(&made, &batch->primitive, source, sides);
    }
    EW_TRY(add_accessors(&batch->primitive, list, &made));
    ew_arena_rewind(list->scratch, mark);
    return EW_OK;
}

ew_status ew_glb_geometry(glb_geometry *geometry, glb_writer *writer, ew_visit group)
{
    ew_exporter *exporter = writer->exporter;
    ew_arena_reset(&exporter->scratch);
    batch_list list = {writer, &exporter->scratch};
    group.instance.color = EW_INHERITED;
    EW_TRY(ew_visit_children(&group, &(ew_visitor){&list, batch_runs, NULL, ew_places_part}));
    *geometry = (glb_geometry){0};
    for (size_t b = 0; b < list.batches.count; b++) {
        EW_TRY(make_primitive(&list, &list.batches.items[b]));
        EW_PUSH(geometry->primitives, &exporter->arena, list.batches.items[b].primitive);
    }
    return EW_OK;
}
