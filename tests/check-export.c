/* The writers of model formats. Those that we can read are checked by reading them back. */
#include "base/image.h"
#include "base/vec.h"
#include "mesh/polar.h"
#include "tests/support/exports.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define EDGE_EXTENSION "EXT_mesh_primitive_edge_visibility"

static ew_arena kept;

/* Submodels and parts under turns written to three decimals, mirrors, and in every third a shear.
 */
static const ew_model *random_model(uint64_t seed)
{
    FILE *file = fopen(scratch_path("random.mpd"), "w");
    for (int level = 0; level < 3; level++) {
        fprintf(file, "0 FILE %d.ldr\n", level);
        for (int i = 0; i < 3; i++) {
            ew_affine map = {0}, rigid, stretch;
            for (int k = 0; k < 9; k++)
                map.row[k / 3][k % 3] = random_between(&seed, -1, 1);
            ew_polar_decompose(&rigid, &stretch, &map);
            fprintf(file, "1 %d %g 0 %g", level ? 16 : i + 1, random_between(&seed, -300, 300),
                    random_between(&seed, -300, 300));
            for (int k = 0; k < 9; k++)
                fprintf(file, " %.3f", rigid.row[k / 3][k % 3] + (i == 2 && k == 1 ? 0.4 : 0));
            fprintf(file, level == 2 ? " brick-round-1x1.dat\n" : " %d.ldr\n", level + 1);
        }
    }
    fclose(file);
    return load_model(scratch_path("random.mpd"));
}

START_TEST(mirrored_and_sheared_parts_come_back_the_same)
{
    ew_format format = _i % 4 < EW_FORMAT_GLB ? EW_FORMAT_GLB : _i % 4;
    const ew_model *model = random_model((uint64_t)_i / 4 + 1);
    const ew_totals *want = &model->totals;
    const ew_totals *got = &load_model(export_scratch(model, format))->totals;
    double unit = format == EW_FORMAT_STL ? 0.4 : 0.0004;
    ew_box box = want->bounds;
    if (format == EW_FORMAT_STL)
        box = (ew_box){{box.min.x, box.min.z, -box.max.y}, {box.max.x, box.max.z, -box.min.y}};
    else
        box = (ew_box){{box.min.x, -box.max.y, -box.max.z}, {box.max.x, -box.min.y, -box.min.z}};
    ck_assert_uint_eq(got->triangles, want->triangles);
    ck_assert_uint_eq(got->lines, format <= EW_FORMAT_OBJ ? want->lines : 0);
    ck_assert_float_lt(ew_length(ew_sub(ew_scale(got->bounds.min, 1 / unit), box.min)), 0.03);
    ck_assert_float_lt(ew_length(ew_sub(ew_scale(got->bounds.max, 1 / unit), box.max)), 0.03);
    ck_assert_double_eq_tol(got->area / unit / unit / want->area, 1, 2e-3);
    ck_assert_double_eq_tol(got->signed_volume / unit / unit / unit / want->signed_volume, 1, 5e-3);
}
END_TEST

START_TEST(a_split_map_multiplies_back_to_itself)
{
    uint64_t seed = 5;
    for (int trial = 0; trial < 200; trial++) {
        ew_affine map, rigid, stretch;
        for (int k = 0; k < 12; k++)
            map.row[k / 4][k % 4] = trial % 10 || k % 4 ? random_between(&seed, -9, 9) : 0;
        ew_polar_decompose(&rigid, &stretch, &map);
        ew_affine product = ew_affine_multiply(&rigid, &stretch);
        float worst = 0;
        for (int k = 0; k < 12; k++)
            worst = ew_max(worst, fabsf(product.row[k / 4][k % 4] - map.row[k / 4][k % 4]));
        ck_assert(worst < 1e-4f && ew_affine_is_rigid(&rigid));
    }
}
END_TEST

START_TEST(colours_and_transparency_come_back_exactly)
{
    const ew_model *model = load_text("glass.ldr", "3 0x3123456 0 0 0 1 0 0 0 1 0\n");
    ew_rgba color = load_model(export_scratch(model, _i))->meshes->runs->material.color.face;
    ck_assert_mem_eq(&color, (&(ew_rgba){0x12, 0x34, 0x56, 128}), sizeof color);
}
END_TEST

static ew_rgba texel_at(const ew_mesh *mesh, float x)
{
    ew_image bitmap;
    ew_bytes png = {(const char *)mesh->textures->bytes, mesh->textures->size};
    ASSERT_OK(ew_image_decode(&bitmap, &(size_t){0}, &kept, png, "texture", &test_error));
    const uint32_t *vertex = mesh->triangles->vertex;
    float u = mesh->uvs[vertex[0]].u + x * (mesh->uvs[vertex[1]].u - mesh->uvs[vertex[0]].u);
    size_t row = (size_t)(mesh->uvs[vertex[0]].v * bitmap.height);
    return bitmap.pixels[row * bitmap.width + (size_t)ew_min(u * bitmap.width, bitmap.width - 1)];
}

/* The image is a red pixel and a half clear blue one. It covers half of the triangle's first side.
 * In linear light, 127/255 of green and 128/255 of blue have the levels 187 and 188. */
START_TEST(a_decal_is_painted_onto_its_colour)
{
    ew_bytes png;
    ASSERT_OK(ew_file_read(&png, &kept, source_path("fuzz/beside/dots.png"), &test_error));
    write_scratch("dots.png", png.data, png.size);
    write_text("a.mtl", "newmtl a\nKd 0 1 0\nmap_Kd -clamp on dots.png\n");
    const ew_model *model = load_text("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"
                                               "vt 0 .5\nvt 2 .5\nf 1/1 2/2 3/1\n");
    const ew_mesh *mesh = load_model(export_scratch(model, _i))->meshes;
    ew_rgba seen[] = {texel_at(mesh, 0.1f), texel_at(mesh, 0.4f), texel_at(mesh, 0.9f)};
    static const ew_rgba wanted[] = {{255, 0, 0, 255}, {0, 187, 188, 255}, {0, 255, 0, 255}};
    ck_assert_mem_eq(seen, wanted, sizeof wanted);
}
END_TEST

START_TEST(a_full_disk_is_reported)
{
    const ew_model *model = load_model("brick-2x4");
    FILE *full = fopen("/dev/full", "wb");
    ew_selection all = ew_select_all(model);
    ck_assert_int_eq(ew_export(full, model, &all, &(ew_export_options){_i}, &test_error),
                     EW_IO_ERROR);
    fclose(full);
}
END_TEST

/* ---- Inside a GLB ---- */

typedef struct {
    json_t *json;
    const char *binary;
} glb;

static glb export_glb(const ew_model *model)
{
    ew_bytes file;
    ASSERT_OK(ew_file_read(&file, &kept, export_scratch(model, EW_FORMAT_GLB), &test_error));
    const uint32_t *words = (const uint32_t *)file.data;
    ck_assert_uint_eq(words[2], file.size);
    glb read = {json_loadb(file.data + 20, words[3], 0, NULL), file.data + 28 + words[3]};
    ck_assert_ptr_nonnull(read.json);
    return read;
}

static size_t number_at(const json_t *object, const char *key)
{
    ck_assert_msg(json_is_integer(json_object_get(object, key)), "there is no %s", key);
    return (size_t)json_integer_value(json_object_get(object, key));
}

static json_t *item_of(const glb *file, const char *list, size_t index)
{
    return json_array_get(json_object_get(file->json, list), index);
}

static const void *data_of(size_t *count, const glb *file, const json_t *owner, const char *key)
{
    const json_t *accessor = item_of(file, "accessors", number_at(owner, key));
    *count = number_at(accessor, "count");
    return file->binary +
           number_at(item_of(file, "bufferViews", number_at(accessor, "bufferView")), "byteOffset");
}

START_TEST(a_glb_shares_geometry_and_keeps_the_tree)
{
    glb one = export_glb(load_model("brick-2x2"));
    glb file = export_glb(load_text("tree.mpd", "0 FILE top.ldr\n"
                                                "1 4 0 0 0 1 0 0 0 1 0 0 0 1 a \"pair\".ldr\n"
                                                "1 1 0 0 40 0 0 1 0 1 0 -1 0 0 a \"pair\".ldr\n"
                                                "0 FILE a \"pair\".ldr\n"
                                                "1 16 0 0 0 1 0 0 0 1 0 0 0 1 brick-2x2.dat\n"
                                                "1 4 40 0 0 -1 0 0 0 1 0 0 0 1 brick-2x2.dat\n"));
    ck_assert_uint_eq(json_array_size(json_object_get(file.json, "nodes")), 7);
    ck_assert_uint_eq(json_array_size(json_object_get(file.json, "meshes")), 2); /* red and blue */
    ck_assert_uint_eq(number_at(item_of(&file, "buffers", 0), "byteLength"),
                      number_at(item_of(&one, "buffers", 0), "byteLength"));
    const json_t *pair = item_of(&file, "nodes", 1);
    ck_assert_str_eq(json_string_value(json_object_get(pair, "name")), "a \"pair\".ldr");
    ck_assert_uint_eq(json_array_size(json_object_get(pair, "children")), 2);
    json_decref(one.json);
    json_decref(file.json);
}
END_TEST

/* Adds up the middles of the lines that show from a direction, by the pairs' own rule. */
static ew_vec3 sum_of_shown_pairs(const ew_model *model, ew_vec3 eye)
{
    ew_instance *instances;
    size_t count;
    ASSERT_OK(
        ew_model_flatten(&instances, &count, model, model->group_count - 1, ew_color_default()));
    ew_vec3 sum = {0};
    for (const ew_instance *at = instances; at < instances + count; at++) {
        const ew_mesh *mesh = &model->meshes[at->mesh];
        for (const ew_pair *pair = mesh->pairs; pair < mesh->pairs + mesh->pair_count; pair++) {
            ew_vec3 p0 = ew_transform(&at->matrix, mesh->positions[pair->p0]);
            ew_vec3 p1 = ew_transform(&at->matrix, mesh->positions[pair->p1]);
            ew_vec3 c = ew_area_normal(p0, p1, ew_transform(&at->matrix, mesh->positions[pair->a]));
            ew_vec3 d = ew_area_normal(p1, p0, ew_transform(&at->matrix, mesh->positions[pair->b]));
            if (ew_dot(c, eye) * ew_dot(d, eye) < 0)
                sum = ew_add(sum, ew_add(p0, p1));
        }
    }
    free(instances);
    return sum;
}

/* The same by the extension's rule. */
static ew_vec3 sum_of_shown_sides(const glb *file, const json_t *primitive, ew_vec3 eye)
{
    const json_t *edges = json_object_get(json_object_get(primitive, "extensions"), EDGE_EXTENSION);
    size_t count, corner_count, normal_count;
    const ew_vec3 *at = data_of(&count, file, json_object_get(primitive, "attributes"), "POSITION");
    const uint16_t *corners = data_of(&corner_count, file, primitive, "indices");
    const int16_t(*normals)[3] = data_of(&normal_count, file, edges, "silhouetteNormals");
    const uint8_t *visibility = data_of(&count, file, edges, "visibility");
    ck_assert_uint_eq(count, (2 * corner_count + 7) / 8);
    ew_vec3 sum = {0};
    for (size_t i = 0; i < corner_count; i++) {
        if ((visibility[i / 4] >> 2 * (i % 4) & 3) != 1)
            continue;
        ew_vec3 c = {normals[0][0], normals[0][1], normals[0][2]};
        ew_vec3 d = {normals[1][0], normals[1][1], normals[1][2]};
        const uint16_t *face = corners + i / 3 * 3;
        ck_assert(ew_dot(c, ew_area_normal(at[face[0]], at[face[1]], at[face[2]])) > 0);
        if (ew_dot(c, eye) * ew_dot(d, eye) < 0)
            sum = ew_add(sum, ew_add(at[corners[i]], at[face[(i + 1) % 3]]));
        normals += 2;
        normal_count -= 2;
    }
    ck_assert_uint_eq(normal_count, 0);
    return sum;
}

START_TEST(the_edge_extension_shows_the_same_lines_as_the_pairs)
{
    const ew_model *model = load_text("p.dat", "0 Studs\n0 !LDRAW_ORG Part\n0 BFC CERTIFY CCW\n"
                                               "1 16 9 0 0 1 0 0 0 1 0 0 0 1 stud.dat\n"
                                               "1 16 0 9 30 0 1 0 1 0 0 0 0 1 stud.dat\n");
    glb file = export_glb(model);
    const json_t *primitive =
        json_array_get(json_object_get(item_of(&file, "meshes", 0), "primitives"), 0);
    uint64_t seed = 1;
    for (int view = 0; view < 20; view++) {
        ew_vec3 eye = {random_between(&seed, -1, 1), random_between(&seed, -1, 1),
                       random_between(&seed, -1, 1)};
        ew_vec3 wanted = sum_of_shown_pairs(model, eye);
        ck_assert_float_gt(ew_length(wanted), 1);
        ck_assert_float_lt(ew_length(ew_sub(sum_of_shown_sides(&file, primitive, eye), wanted)),
                           1e-3);
    }
    ck_assert_ptr_null(json_object_get(file.json, "extensionsRequired"));
    json_decref(file.json);
}
END_TEST

START_TEST(a_crease_is_hard_once_and_then_repeated)
{
    glb file =
        export_glb(load_text("fold.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 3 1 2\nf 1 4 2\n"));
    const json_t *primitive =
        json_array_get(json_object_get(item_of(&file, "meshes", 0), "primitives"), 0);
    size_t count;
    const uint8_t *visibility = data_of(
        &count, &file, json_object_get(json_object_get(primitive, "extensions"), EDGE_EXTENSION),
        "visibility");
    ck_assert(count == 2 && visibility[0] == 2 << 2 && visibility[1] == 3 << 2);
    json_decref(file.json);
}
END_TEST

START_TEST(an_svg_of_no_drawing_is_refused)
{
    ew_page page = ew_page_default();
    ck_assert_int_eq(ew_page_write_svg(stdout, &page, &test_error), EW_BAD_ARGUMENT);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("export");
    TCase *tests = tcase_create("export");
    tcase_add_loop_test(tests, mirrored_and_sheared_parts_come_back_the_same, 0, 12);
    tcase_add_test(tests, a_split_map_multiplies_back_to_itself);
    tcase_add_loop_test(tests, colours_and_transparency_come_back_exactly, EW_FORMAT_GLB,
                        EW_FORMAT_STL);
    tcase_add_loop_test(tests, a_decal_is_painted_onto_its_colour, EW_FORMAT_GLB, EW_FORMAT_PLY);
    tcase_add_loop_test(tests, a_full_disk_is_reported, EW_FORMAT_GLB, EW_FORMAT_JSON + 1);
    tcase_add_test(tests, a_glb_shares_geometry_and_keeps_the_tree);
    tcase_add_test(tests, the_edge_extension_shows_the_same_lines_as_the_pairs);
    tcase_add_test(tests, a_crease_is_hard_once_and_then_repeated);
    tcase_add_test(tests, an_svg_of_no_drawing_is_refused);
    suite_add_tcase(suite, tests);
    return suite;
}
