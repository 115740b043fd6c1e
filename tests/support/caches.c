#include "tests/support/caches.h"

#include "base/vec.h"
#include "cache/record.h"
#include "mesh/bake.h"
#include "scene/builder.h"
#include "scene/color.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static uint32_t add_mesh(ew_builder *builder, const ew_soup *soup, const ew_section *extra)
{
    ew_arena scratch = {0};
    ew_mesh mesh;
    ASSERT_OK(ew_mesh_bake(&mesh, soup, (ew_bake_options){30}, builder->arena, &scratch));
    ew_arena_free(&scratch);
    mesh.extras = extra;
    mesh.extra_count = extra != NULL;
    uint32_t index;
    ASSERT_OK(ew_builder_mesh(&index, builder, &mesh));
    return index;
}

static uint32_t add_tent(ew_builder *builder)
{
    static const ew_vec3 points[] = {{-1, 0, 0}, {-1, 0, 2}, {0, 1, 2},
                                     {0, 1, 0},  {1, 0, 2},  {1, 0, 0}};
    static const ew_soup_face faces[] = {{{0, 1, 2, 3}, 0}, {{3, 2, 4, 5}, 1}};
    static const ew_uv uvs[8] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    static const ew_soup_line lines[] = {{{0, 1, EW_NONE, EW_NONE}, 1}, {{4, 5, 2, 0}, 1}};
    static const ew_texture texture = {(const uint8_t *)"a picture", 9, EW_REPEAT_V};
    static const ew_section extra = {"odd3", 3, 2, "abcdef"};
    const ew_material materials[] = {{EW_INHERITED, 0}, {ew_color_default(), EW_NONE}};
    ew_soup soup = {points, faces, lines, uvs, NULL, materials, &texture, 6, 2, 2, 2, 1};
    return add_mesh(builder, &soup, &extra);
}

static uint32_t add_sheet(ew_builder *builder, uint32_t side)
{
    uint32_t row = side + 1;
    ew_vec3 *points = ew_arena_alloc(builder->arena, row * row, sizeof *points);
    ew_soup_face *faces = ew_arena_alloc(builder->arena, side * side, sizeof *faces);
    for (uint32_t x = 0; x < row; x++)
        for (uint32_t z = 0; z < row; z++) {
            uint32_t at = x * row + z;
            points[at] = (ew_vec3){x, 0.1f * (x % 2), z};
            if (x < side && z < side)
                faces[x * side + z] = (ew_soup_face){{at, at + 1, at + row + 1, at + row}};
        }
    ew_soup soup = {.points = points,
                    .faces = faces,
                    .materials = &(ew_material){EW_INHERITED, EW_NONE, EW_TWO_SIDED},
                    .point_count = row * row,
                    .face_count = side * side,
                    .material_count = 1};
    return add_mesh(builder, &soup, NULL);
}

ew_model *make_camp(const char *name, unsigned side)
{
    static const ew_section extras[] = {{"none", 8, 0, NULL}, {"some", 1, 5, "hello"}};
    static const ew_step steps[] = {{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, EW_TURN_NONE},
                                    {{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}, EW_TURN_ABSOLUTE}};
    ew_builder builder;
    ASSERT_OK(ew_builder_start(&builder, name));
    ew_model *model = builder.model;
    model->title = "Caf\xC3\xA9";
    model->category = "Camp";
    model->palette = (ew_palette){ew_palette_builtin().colors, 3};
    model->crease_degrees = 30;
    model->fingerprint = (ew_digest){side, 7};
    model->extras = extras;
    model->extra_count = EW_COUNT(extras);

    uint32_t color, part, root;
    ASSERT_OK(ew_builder_color(&color, &builder, EW_INHERITED));
    ew_placement tent = {EW_IDENTITY, add_tent(&builder), color};
    ASSERT_OK(ew_builder_group(&part, &builder, "tent.dat", EW_GROUP_PART, &tent, 1, NULL, 0));
    ASSERT_OK(ew_builder_color(&color, &builder, model->palette.colors[1].color));
    const ew_affine turned = {{{0.6f, 0, 0.8f, 5}, {0, 1, 0, 0}, {-0.8f, 0, 0.6f, 0}}};
    const ew_placement placements[] = {{EW_IDENTITY, add_sheet(&builder, side), color},
                                       {turned, part, color, 1, EW_PLACES_GROUP}};
    ASSERT_OK(ew_builder_group(&root, &builder, name, EW_GROUP_MODEL, placements, 2, steps, 2));
    ASSERT_OK(ew_builder_note(&builder, EW_NOTE_MISSING, name, 4, "peg.dat", "no peg"));
    ASSERT_OK(ew_builder_finish(&builder, &test_error));
    return model;
}

ew_bytes write_cache(const ew_model *const *models, size_t count, bool compress)
{
    char *data;
    size_t size;
    FILE *stream = open_memstream(&data, &size);
    ew_cache_writer *writer;
    ASSERT_OK(ew_cache_writer_new(&writer, stream, compress));
    for (size_t i = 0; i < count; i++)
        ASSERT_OK(ew_cache_writer_add(writer, models[i], &test_error));
    ASSERT_OK(ew_cache_writer_finish(writer, &test_error));
    ew_cache_writer_free(writer);
    ck_assert_int_eq(fclose(stream), 0);
    return (ew_bytes){data, size};
}

void reseal_cache(char *changed, ew_bytes original)
{
    size_t end = original.size - sizeof(ew_file_trailer);
    for (size_t offset = sizeof(ew_file_header); offset < end;) {
        const ew_record *before = (const ew_record *)(original.data + offset);
        ew_record *record = (ew_record *)(changed + offset);
        offset += before->size;
        if (!memcmp(before->type, ew_index_schema.type, 4)) {
            const ew_section_entry *list = &before->sections[EW_INDEX_RECORDS];
            qsort((char *)record + list->offset, list->count, list->item_size,
                  ew_record_entry_compare);
        }
        if (record->size < sizeof *record || record->size > before->size)
            continue;
        record->id = ew_record_digest(record);
        for (size_t at = offset; at < end; at += sizeof(uint64_t))
            if (!memcmp(changed + at, &before->id, sizeof before->id))
                memcpy(changed + at, &record->id, sizeof record->id);
    }
    ew_file_trailer *trailer = (ew_file_trailer *)(changed + end);
    trailer->checksum = ew_trailer_checksum((const ew_file_header *)changed, trailer);
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return !size || !memcmp(a, b, size);
}

#define ASSERT_SAME_FIELD(field) ck_assert(same_bytes(&a->field, &b->field, sizeof a->field))
#define ASSERT_SAME_ARRAY(items, count)                                                            \
    do {                                                                                           \
        ck_assert_uint_eq(a->count, b->count);                                                     \
        ck_assert(same_bytes(a->items, b->items, a->count * sizeof *a->items));                    \
    } while (0)

static void assert_same_extra(const ew_section *a, const ew_section *b)
{
    ASSERT_SAME_FIELD(tag);
    ASSERT_SAME_FIELD(item_size);
    ASSERT_SAME_FIELD(count);
    ck_assert(same_bytes(a->items, b->items, a->count * a->item_size));
}

static void assert_same_texture(const ew_texture *a, const ew_texture *b)
{
    ASSERT_SAME_FIELD(flags);
    ASSERT_SAME_ARRAY(bytes, size);
}

static void assert_same_mesh(const ew_mesh *a, const ew_mesh *b)
{
    ASSERT_SAME_ARRAY(positions, vertex_count);
    ASSERT_SAME_ARRAY(normals, vertex_count);
    ck_assert(!a->uvs == !b->uvs);
    if (a->uvs)
        ASSERT_SAME_ARRAY(uvs, vertex_count);
    ASSERT_SAME_ARRAY(triangles, triangle_count);
    ASSERT_SAME_ARRAY(edges, edge_count);
    ASSERT_SAME_ARRAY(creases, crease_count);
    ASSERT_SAME_ARRAY(pairs, pair_count);
    ASSERT_SAME_ARRAY(runs, run_count);
    ASSERT_SAME_FIELD(drawn_vertex_count);
    ASSERT_SAME_FIELD(totals);
    ASSERT_SAME_FIELD(texture_count);
    for (uint32_t i = 0; i < a->texture_count; i++)
        assert_same_texture(&a->textures[i], &b->textures[i]);
    ASSERT_SAME_FIELD(extra_count);
    for (uint32_t i = 0; i < a->extra_count; i++)
        assert_same_extra(&a->extras[i], &b->extras[i]);
}

void assert_same_model(const ew_model *a, const ew_model *b)
{
    ck_assert_str_eq(a->name, b->name);
    ck_assert_str_eq(a->title, b->title);
    ck_assert_str_eq(a->category, b->category);
    ASSERT_SAME_ARRAY(text, text_size);
    ASSERT_SAME_ARRAY(groups, group_count);
    ASSERT_SAME_ARRAY(placements, placement_count);
    ASSERT_SAME_ARRAY(steps, step_count);
    ASSERT_SAME_ARRAY(colors, color_count);
    ASSERT_SAME_ARRAY(notes, note_count);
    ASSERT_SAME_ARRAY(palette.colors, palette.count);
    ASSERT_SAME_FIELD(up);
    ASSERT_SAME_FIELD(metres_per_unit);
    ASSERT_SAME_FIELD(crease_degrees);
    ASSERT_SAME_FIELD(fingerprint);
    ASSERT_SAME_FIELD(totals);
    ASSERT_SAME_FIELD(mesh_count);
    for (uint32_t i = 0; i < a->mesh_count; i++)
        assert_same_mesh(&a->meshes[i], &b->meshes[i]);
    ASSERT_SAME_FIELD(extra_count);
    for (uint32_t i = 0; i < a->extra_count; i++)
        assert_same_extra(&a->extras[i], &b->extras[i]);
}
