/* Merges the meshes of a part into one primitive for each material. */
#include "write/glb.h"
#include "write/paint.h"

/* OpenGL's numbers. */
enum {
    UNSIGNED_BYTE = 5121,
    SHORT = 5122,
    UNSIGNED_SHORT = 5123,
    UNSIGNED_INT = 5125,
    FLOAT = 5126,
    VERTEX_BUFFER = 34962,
    INDEX_BUFFER = 34963
};

#define LEAST_BYTES_PER_INDEX 2

/* A run of an instance. */
typedef struct share share;
struct share {
    const ew_instance *instance;
    const ew_mesh *mesh;
    const ew_run *run;
    share *next;
};

typedef struct {
    glb_primitive primitive;
    share *first, *last;
    size_t index_count, most_vertices;
} batch;

typedef struct {
    int16_t xyz[3];
} short_normal;

/* The arrays of a primitive, as they fill. */
typedef struct {
    ew_vec3 *positions, *normals;
    ew_uv *uvs;
    uint32_t *indices;
    uint8_t *visibility;
    short_normal *side_normals;
    size_t vertex_count, index_count, side_normal_count;
    bool has_sides;
    ew_box bounds;
    ew_uv_frame frame;
    uint32_t *renumbered; /* for each vertex of the share at hand */
} arrays;

typedef struct {
    glb_writer *writer;
    ew_arena *scratch;
    EW_LIST(batch) batches;
    ew_map batch_numbers;
    size_t index_count, largest_mesh;
} shaper;

static size_t index_count_of(const ew_run *run)
{
    return run->triangles.count ? 3 * (size_t)run->triangles.count : 2 * (size_t)run->edges.count;
}

static ew_status find_batch(batch **found, shaper *with, const share *part)
{
    glb_primitive primitive = {part->run->material, .is_lines = !part->run->triangles.count};
    ew_material *material = &primitive.material;
    material->color = ew_color_resolve(material->color, part->instance->color);
    ew_digest key = {primitive.is_lines};
    if (material->texture != EW_NONE && !primitive.is_lines) {
        primitive.texture = &part->mesh->textures[material->texture];
        EW_TRY(ew_texture_key(&key, with->writer->exporter, primitive.texture));
    }
    material->texture = EW_NONE;
    key = ew_digest_chain(key, material, sizeof *material);
    EW_RESERVE(with->batches, with->scratch, 1);
    const ew_value *known = ew_map_find(&with->batch_numbers, key);
    size_t number = known ? known->number : with->batches.count;
    if (!known) {
        with->batches.items[with->batches.count++] = (batch){primitive};
        EW_TRY(ew_map_put(&with->batch_numbers, with->scratch, key, (ew_value){number}));
    }
    *found = &with->batches.items[number];
    return EW_OK;
}

static ew_status add_share(shaper *with, share part)
{
    batch *to;
    EW_TRY(find_batch(&to, with, &part));
    share *kept;
    EW_NEW_COPY(kept, with->scratch, &part, 1);
    *(to->last ? &to->last->next : &to->first) = kept;
    to->last = kept;
    size_t count = index_count_of(part.run);
    size_t vertex_count = part.mesh->vertex_count;
    to->index_count += count;
    to->most_vertices += count < vertex_count ? count : vertex_count;
    with->index_count += count;
    with->largest_mesh = vertex_count > with->largest_mesh ? vertex_count : with->largest_mesh;
    return ew_glb_check_room(with->writer, LEAST_BYTES_PER_INDEX * with->index_count);
}

static inline uint32_t add_vertex(arrays *to, const share *part, const ew_affine *for_normals,
                                  uint32_t vertex)
{
    size_t made = to->vertex_count++;
    to->positions[made] = ew_transform(&part->instance->matrix, part->mesh->positions[vertex]);
    to->bounds = ew_box_add(to->bounds, to->positions[made]);
    if (to->normals) {
        ew_vec3 normal =
            ew_transform_vector(for_normals, ew_normal_unpack(part->mesh->normals[vertex]));
        to->normals[made] = ew_dot(normal, normal) > FLT_MIN ? ew_unit(normal) : (ew_vec3){0, 1, 0};
    }
    if (to->uvs)
        to->uvs[made] = ew_uv_in_frame(&to->frame, part->mesh->uvs[vertex]);
    return (uint32_t)made;
}

static void add_geometry(arrays *to, const share *part)
{
    const ew_run *run = part->run;
    const uint32_t *given = run->triangles.count
                                ? (const uint32_t *)(part->mesh->triangles + run->triangles.first)
                                : (const uint32_t *)(part->mesh->edges + run->edges.first);
    size_t count = index_count_of(run);
    bool mirrors = ew_determinant(&part->instance->matrix) < 0;
    ew_affine for_normals = ew_affine_cofactors(&part->instance->matrix);
    for (int i = 0; mirrors && i < 9; i++)
        for_normals.row[i / 3][i % 3] *= -1;
    uint32_t *indices = to->indices + to->index_count;
    for (size_t i = 0; i < count; i++)
        to->renumbered[given[i]] = EW_NONE;
    for (size_t i = 0; i < count; i++) {
        if (to->renumbered[given[i]] == EW_NONE)
            to->renumbered[given[i]] = add_vertex(to, part, &for_normals, given[i]);
        indices[i] = to->renumbered[given[i]];
    }
    for (size_t t = 0; t < run->triangles.count && mirrors; t++)
        ((ew_triangle *)indices)[t] = ew_wound(((ew_triangle *)indices)[t], true);
    to->index_count += count;
}

static short_normal shorten(ew_vec3 unit)
{
    /* Adding a half to a positive number rounds by truncation. */
    ew_vec3 raised = ew_add(ew_scale(unit, INT16_MAX), (ew_vec3){32768.5f, 32768.5f, 32768.5f});
    return (short_normal){{(int)raised.x - 32768, (int)raised.y - 32768, (int)raised.z - 32768}};
}

/* The normals of a pair's two triangles, on the side of the face that it lies on. */
static bool add_pair_normals(arrays *to, const share *part, ew_pair pair, const uint32_t *face)
{
    const ew_affine *matrix = &part->instance->matrix;
    const ew_vec3 *at = part->mesh->positions;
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
    to->side_normals[to->side_normal_count++] = shorten(ew_scale(first, sign));
    to->side_normals[to->side_normal_count++] = shorten(ew_scale(second, sign));
    return true;
}

/* The extension has one colour for all the sides of a primitive: that of the first. */
static ew_color side_color(const share *part, uint32_t side)
{
    const ew_run *run = part->run;
    for (uint32_t r = 0; (side & 3) == GLB_SIDE_SILHOUETTE && r < part->mesh->run_count; r++)
        if ((side >> 2) - part->mesh->runs[r].pairs.first < part->mesh->runs[r].pairs.count)
            run = &part->mesh->runs[r];
    ew_color color = ew_color_resolve(run->material.color, part->instance->color);
    return run->triangles.count ? ew_color_resolve(EW_INHERITED_EDGE, color) : color;
}

/* Of the triangles that were added last. */
static void add_sides(arrays *to, glb_primitive *primitive, const share *part,
                      const uint32_t *sides)
{
    bool mirrors = ew_determinant(&part->instance->matrix) < 0;
    size_t place = to->index_count - index_count_of(part->run);
    sides += 3 * (size_t)part->run->triangles.first;
    for (; place < to->index_count; sides += 3)
        for (int k = 0; k < 3; k++, place++) {
            uint32_t side = sides[mirrors ? 2 - k : k];
            if (!side || ((side & 3) == GLB_SIDE_SILHOUETTE &&
                          !add_pair_normals(to, part, part->mesh->pairs[side >> 2],
                                            to->indices + place - k)))
                continue;
            to->visibility[place / 4] |= (side & 3) << 2 * (place % 4);
            if (!to->has_sides)
                primitive->side_color = side_color(part, side);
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
    const char *type = given.width == 1 ? "SCALAR" : given.width == 2 ? "VEC2" : "VEC3";
    json_t *made = json_pack("{s:i,s:i,s:I,s:s,s:o*}", "bufferView", view, "componentType",
                             given.component, "count", (json_int_t)given.count, "type", type,
                             "normalized", given.component == SHORT ? json_true() : NULL);
    EW_TRY(ew_glb_append(index, writer, GLB_ACCESSORS, made));
    if (box && json_object_update_new(made, json_pack("{s:[fff],s:[fff]}", "min", box->min.x,
                                                      box->min.y, box->min.z, "max", box->max.x,
                                                      box->max.y, box->max.z)))
        return EW_NO_MEMORY;
    return EW_OK;
}

static ew_status add_indices(uint32_t *index, shaper *with, const arrays *from)
{
    accessor indices = {from->indices, from->index_count, UNSIGNED_INT, 1, INDEX_BUFFER};
    if (from->vertex_count < UINT16_MAX) {
        uint16_t *shorts;
        EW_NEW(shorts, with->scratch, from->index_count);
        for (size_t i = 0; i < from->index_count; i++)
            shorts[i] = (uint16_t)from->indices[i];
        indices.items = shorts;
        indices.component = UNSIGNED_SHORT;
    }
    return add_accessor(index, with->writer, indices, NULL);
}

static ew_status add_accessors(glb_primitive *primitive, shaper *with, const arrays *from)
{
    glb_writer *writer = with->writer;
    size_t count = from->vertex_count;
    size_t visibility_size = from->has_sides ? (from->index_count + 3) / 4 : 0;
    EW_TRY(add_accessor(&primitive->positions, writer,
                        (accessor){from->positions, count, FLOAT, 3, VERTEX_BUFFER},
                        &from->bounds));
    EW_TRY(add_accessor(&primitive->normals, writer,
                        (accessor){from->normals, count, FLOAT, 3, VERTEX_BUFFER}, NULL));
    EW_TRY(add_accessor(&primitive->uvs, writer,
                        (accessor){from->uvs, count, FLOAT, 2, VERTEX_BUFFER}, NULL));
    EW_TRY(add_indices(&primitive->indices, with, from));
    EW_TRY(add_accessor(&primitive->visibility, writer,
                        (accessor){from->visibility, visibility_size, UNSIGNED_BYTE, 1}, NULL));
    return add_accessor(&primitive->side_normals, writer,
                        (accessor){from->side_normals, from->side_normal_count, SHORT, 3}, NULL);
}

static ew_status start_arrays(arrays *made, shaper *with, const batch *all)
{
    ew_arena *scratch = with->scratch;
    *made = (arrays){.bounds = EW_EMPTY_BOX};
    EW_NEW(made->renumbered, scratch, with->largest_mesh);
    EW_NEW(made->positions, scratch, all->most_vertices);
    EW_NEW(made->indices, scratch, all->index_count);
    if (all->primitive.is_lines)
        return EW_OK;
    EW_NEW(made->normals, scratch, all->most_vertices);
    EW_NEW_ZEROED(made->visibility, scratch, (all->index_count + 3) / 4);
    EW_NEW(made->side_normals, scratch, 2 * all->index_count);
    if (!all->primitive.texture)
        return EW_OK;
    EW_NEW(made->uvs, scratch, all->most_vertices);
    return ew_texture_frame(&made->frame, with->writer->exporter, all->primitive.texture);
}

static ew_status make_primitive(shaper *with, batch *all)
{
    ew_mark mark = ew_arena_mark(with->scratch);
    arrays made;
    EW_TRY(start_arrays(&made, with, all));
    for (const share *part = all->first; part; part = part->next) {
        add_geometry(&made, part);
        const uint32_t *sides = NULL;
        if (!all->primitive.is_lines && !with->writer->exporter->options.no_lines)
            EW_TRY(ew_glb_sides(&sides, with->writer, part->instance->mesh));
        if (sides)
            add_sides(&made, &all->primitive, part, sides);
    }
    EW_TRY(add_accessors(&all->primitive, with, &made));
    ew_arena_rewind(with->scratch, mark);
    return EW_OK;
}

ew_status ew_glb_shape(glb_shape *shape, glb_writer *writer, const ew_instance *instances,
                       size_t count)
{
    ew_exporter *exporter = writer->exporter;
    shaper with = {writer, &exporter->scratch};
    for (const ew_instance *instance = instances; instance < instances + count; instance++) {
        const ew_mesh *mesh = &exporter->model->meshes[instance->mesh];
        for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++)
            if (run->triangles.count || (run->edges.count && !exporter->options.no_lines))
                EW_TRY(add_share(&with, (share){instance, mesh, run}));
    }
    *shape = (glb_shape){0};
    for (size_t b = 0; b < with.batches.count; b++) {
        EW_TRY(make_primitive(&with, &with.batches.items[b]));
        EW_PUSH(shape->primitives, &exporter->arena, with.batches.items[b].primitive);
    }
    return EW_OK;
}
