/* Caches from the first release, which every later one must read. The values here follow from the
 * sources in tests/kept. Loop tests run plain (0) and compressed (1). */
#include "base/image.h"
#include "base/vec.h"
#include "dice/sections.h"
#include "scene/builder.h"
#include "tests/support/caches.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static ew_bytes bytes;
static ew_cache *cache;
static ew_model *model;
static ew_arena arena;

static void open_kept(bool packed, const char *name)
{
    const char *path = packed ? "tests/kept/format-1-packed.ewc" : "tests/kept/format-1.ewc";
    ASSERT_OK(ew_file_read(&bytes, &arena, source_path(path), &test_error));
    ASSERT_OK(ew_cache_open(&cache, ew_store_of(bytes, path), &test_error));
    ASSERT_OK(ew_cache_verify(cache, &test_error));
    ck_assert_uint_lt(ew_cache_find(cache, name), ew_cache_count(cache));
    ASSERT_OK(ew_cache_load(&model, cache, ew_cache_find(cache, name), &test_error));
}

static void close_kept(void)
{
    ew_model_free(model);
    ew_cache_free(cache);
    ew_arena_free(&arena);
}

static void assert_point(ew_vec3 point, float x, float y, float z)
{
    ck_assert_msg(ew_length(ew_sub(point, (ew_vec3){x, y, z})) < 0.01f, "%g %g %g is not %g %g %g",
                  point.x, point.y, point.z, x, y, z);
}

static void assert_rgba(ew_rgba color, uint32_t wanted)
{
    ck_assert_uint_eq((uint32_t)color.r << 24 | color.g << 16 | color.b << 8 | color.a, wanted);
}

static const ew_mesh *mesh_where(bool has_texture)
{
    ck_assert_uint_eq(model->mesh_count, 2);
    return &model->meshes[(model->meshes[1].texture_count > 0) == has_texture];
}

START_TEST(the_scene_has_its_labels_parts_steps_and_notes)
{
    open_kept(_i, "scene.mpd");
    ck_assert_str_eq(model->title, "Kept scene");
    ck_assert_str_eq(model->category, "Test");
    ck_assert_uint_eq(model->up, EW_UP_MINUS_Y);
    ck_assert_uint_eq(model->flags, EW_FROM_LDRAW);
    ck_assert_float_eq(model->metres_per_unit, 0.0004f);
    ck_assert_float_eq(model->crease_degrees, 30);
    ck_assert_uint_eq(model->totals.triangles, 14);
    ck_assert_double_eq_tol(model->totals.area, 2 * 150 + 200, 1e-3);
    assert_point(model->totals.bounds.min, -4, -3, -10);
    assert_point(model->totals.bounds.max, 40, 10, 10);

    ew_part_count *parts;
    size_t count;
    ew_color red;
    ASSERT_OK(ew_model_parts(&parts, &count, model));
    ASSERT_OK(ew_color_parse(&red, "red", model, &test_error));
    ck_assert_uint_eq(count, 2);
    ck_assert_str_eq(parts[0].name, "roof.dat");
    ck_assert(red.code == 4 && !memcmp(&parts[0].color, &red, sizeof red));
    assert_rgba(parts[1].color.face, 0x2040F080);
    assert_rgba(parts[1].color.edge, 0x102030FF);
    free(parts);

    ew_range steps = model->groups[model->group_count - 1].steps;
    ck_assert_uint_eq(steps.count, 2);
    ck_assert_uint_eq(model->steps[steps.first + 1].turn, EW_TURN_ABSOLUTE);
    ck_assert_float_eq(fabsf(model->steps[steps.first + 1].rotation[0][2]), 1);
    ck_assert_uint_eq(model->note_count, 1);
    ck_assert(model->notes->kind == EW_NOTE_MISSING && model->notes->line == 11);
    ck_assert_str_eq(model->text + model->notes->subject, "absent.dat");
}
END_TEST

START_TEST(the_roof_has_its_lines)
{
    open_kept(_i, "scene.mpd");
    const ew_mesh *roof = mesh_where(false);
    const ew_vec3 *at = roof->positions;
    ck_assert(roof->triangle_count == 6 && roof->edge_count == 1 && roof->crease_count == 1 &&
              roof->pair_count == 1);
    assert_point(at[roof->edges->vertex[1]], -4, 0, 10);
    assert_point(ew_add(at[roof->creases->vertex[0]], at[roof->creases->vertex[1]]), 8, 0, 10);
    assert_point(at[roof->pairs->p1], 0, -3, 10);
    assert_point(at[roof->pairs->a], -4, 0, 0);
    assert_point(at[roof->pairs->b], 4, 0, 0);
    assert_point(ew_normal_unpack(roof->normals[roof->pairs->p0]), 0, 1, 0);
}
END_TEST

START_TEST(the_sign_has_its_texture)
{
    open_kept(_i, "scene.mpd");
    const ew_mesh *sign = mesh_where(true);
    ck_assert(sign->vertex_count == 4 && sign->runs->material.texture == 0);
    for (uint32_t i = 0; i < sign->vertex_count; i++)
        assert_point(sign->positions[i], 20 * sign->uvs[i].u, 10 * sign->uvs[i].v, -10);
    ew_image bitmap;
    ew_bytes png = {(const char *)sign->textures->bytes, sign->textures->size};
    ASSERT_OK(ew_image_decode(&bitmap, &(size_t){0}, &arena, png, "four.png", &test_error));
    ck_assert(bitmap.width == 2 && bitmap.height == 2);
    assert_rgba(bitmap.pixels[0], 0xFF0000FF);
}
END_TEST

START_TEST(the_scene_has_a_stored_view)
{
    open_kept(_i, "scene.mpd");
    ew_contour_finder *finder;
    ew_contours contours;
    ew_contour_query query;
    ck_assert_uint_eq(ew_stored_view_count(model), 1);
    ASSERT_OK(ew_contour_finder_new(&finder, model));
    ASSERT_OK(ew_contours_stored(&contours, &query, finder, 0, &test_error));
    assert_point(query.eye, 0, 0, 100);
    ck_assert(contours.path_count == 1 && contours.point_count == 2);
    assert_point(ew_add(contours.points[0], contours.points[1]), 70, -6, 0);
    ew_contour_finder_free(finder);
}
END_TEST

START_TEST(the_tube_has_a_cone_tree_that_finds_its_outline)
{
    open_kept(true, "tube.obj");
    const ew_mesh *tube = model->meshes;
    ck_assert_ptr_nonnull(EW_SECTION(tube, "CONE", char[192]).items);
    ew_contour_finder *finder;
    ASSERT_OK(ew_contour_finder_new(&finder, model));
    for (int turn = 0; turn < 12; turn++) {
        ew_vec3 eye = {2 * sinf(turn), 0.5f, 2 * cosf(turn)};
        ew_contours contours;
        ASSERT_OK(ew_contours_find(&contours, finder,
                                   &(ew_contour_query){eye, model->group_count - 1}, &test_error));
        ck_assert_uint_eq(contours.point_count, 4);
        for (size_t i = 0; i < contours.point_count; i++)
            ck_assert_float_eq_tol(eye.x * contours.points[i].x + eye.z * contours.points[i].z, 1,
                                   0.01f);
    }
    ew_contour_finder_free(finder);
}
END_TEST

START_TEST(the_flag_has_its_passes_attributes_and_skin)
{
    open_kept(_i, "flag.mesh.json");
    const ew_mesh *flag = &model->meshes[model->placements->target];
    ew_passes passes = ew_mesh_passes(flag);
    ck_assert_uint_eq(passes.count, 2);
    assert_rgba(passes.passes[0].color, 0xFF8000FF);
    ck_assert(!(passes.passes[0].flags & EW_PASS_LIT));
    const ew_pass *hem = &passes.passes[1];
    ck_assert(hem->line_width == 3 && hem->stipple[0] == 4 && hem->stipple[1] == 2);
    ck_assert(hem->join == EW_JOIN_MITER && passes.sets[hem->sets.first].is_wide);

    ew_attribute heat = ew_mesh_attribute(flag, "heat");
    ck_assert(heat.size == 1 && flag->vertex_count >= 4);
    for (uint32_t i = 0; i < flag->vertex_count; i++) {
        ck_assert_float_eq(heat.values[i * heat.stride], 2 * flag->positions[i].x);
        ck_assert_float_eq(flag->positions[i].z, 0.75f * flag->positions[i].x);
    }

    ck_assert_ptr_nonnull(EW_SECTION(model, "STRA", char[4]).items);
    ck_assert_float_le(ew_model_straying(model), 0.5f);

    const ew_rest_link *link = ew_mesh_rest_link(model, flag);
    ck_assert(link && link->tolerance == 0.5f);
    const ew_mesh *rest = &model->meshes[link->mesh];
    ew_skin skin;
    ASSERT_OK(ew_mesh_skin(&skin, rest, &arena, &test_error));
    ck_assert(skin.count == 2 && skin.systems[0].count == 0 && skin.systems[1].count == 1);
    for (uint32_t i = 0; i < rest->vertex_count; i++)
        ck_assert_float_eq(skin.weights[2 * i + 1], rest->positions[i].x / 4);
}
END_TEST

/* ---- Damage ---- */

/* The bits of `variant` choose among the options. */
static void draw_and_render(const ew_model *damaged, ew_renderer *renderer, unsigned variant)
{
    ew_selection all = ew_select_all(damaged);
    all.step = variant & 1 ? 0 : EW_NONE;
    ew_view view = ew_view_default();
    view.width = view.height = 16;
    view.free_camera = true;
    view.eye = (ew_vec3){0, 0, 100}; /* the stored view */
    view.fov_degrees = 60;
    ew_camera camera;
    if (ew_camera_fit(&camera, damaged, all.group, &view, &test_error) != EW_OK)
        return;
    ew_drafter *drafter = NULL;
    ew_drawing drawing;
    ew_draw_options options = ew_draw_default();
    options.smooth = variant & 2;
    if (ew_drafter_new(&drafter, damaged) == EW_OK)
        ew_draw(&drawing, drafter, &camera, &all, &options, &test_error);
    ew_drafter_free(drafter);
    ew_image image = {0};
    if (ew_renderer_set_model(renderer, damaged, &test_error) == EW_OK)
        ew_render(&image, renderer, &camera, &all,
                  &(ew_render_style){.conditional = variant >> 2 & 1}, &test_error);
    free(image.pixels);
}

static void export_and_dice(const ew_model *damaged, FILE *sink)
{
    ew_selection all = ew_select_all(damaged);
    for (ew_format format = EW_FORMAT_GLB; format <= EW_FORMAT_JSON; format++)
        ew_export(sink, damaged, &all, &(ew_export_options){format}, &test_error);
    ew_warp warp;
    ew_model *diced = NULL;
    ew_dice_options options = {&warp, 1, .tolerance = 1, .limit = 1000};
    if (ew_warp_parse(&warp, "twist:axis=y,rate=2", NULL, &test_error) == EW_OK)
        ew_model_dice(&diced, damaged, &options, &test_error);
    ew_model_free(diced);
}

/* Any of the calls may fail. Returns how many models got as far as them. */
static size_t use_all_models(ew_bytes changed, ew_renderer *renderer, FILE *sink)
{
    size_t used = 0;
    ew_cache *opened = NULL;
    ew_cache_open(&opened, ew_store_of(changed, "x.ewc"), &test_error);
    for (size_t i = 0; opened && i < ew_cache_count(opened); i++) {
        ew_model *damaged;
        if (ew_digest_equal(ew_cache_digest(opened, i), ew_cache_digest(cache, i)) ||
            ew_cache_load(&damaged, opened, i, &test_error) != EW_OK)
            continue;
        draw_and_render(damaged, renderer, (unsigned)ew_cache_digest(opened, i).low);
        export_and_dice(damaged, sink);
        ew_model_free(damaged);
        used++;
    }
    ew_cache_free(opened);
    return used;
}

/* Each word is changed once for each of $EDGEWISE_ROUNDS; nine rounds try every value. */
START_TEST(no_command_crashes_on_damage_under_valid_checksums)
{
    static const uint32_t words[] = {0,          1,          7,          0x10000,   0x4E000000,
                                     0x7F7FFFFF, 0x7F800000, 0x80000000, 0xFFFFFFFF};
    open_kept(false, "scene.mpd");
    const char *asked = getenv("EDGEWISE_ROUNDS");
    size_t rounds = asked ? strtoul(asked, NULL, 10) : 1, used = 0;
    ew_renderer *renderer;
    ASSERT_OK(ew_renderer_new(&renderer, EW_BACKEND_AUTO, 1));
    FILE *sink = fopen("/dev/null", "w");
    uint32_t *changed = ew_arena_alloc(&arena, bytes.size, 1);
    for (size_t round = 0; round < rounds; round++)
        for (size_t at = 0; at < bytes.size / sizeof *changed; at++) {
            memcpy(changed, bytes.data, bytes.size);
            changed[at] = words[(at + round) % EW_COUNT(words)];
            reseal_cache((char *)changed, bytes);
            used += use_all_models((ew_bytes){(char *)changed, bytes.size}, renderer, sink);
        }
    ck_assert_uint_gt(used, 500);
    fclose(sink);
    ew_renderer_free(renderer);
}
END_TEST

START_TEST(merging_brings_a_cache_up_to_date)
{
    open_kept(_i, "scene.mpd");
    char *merged;
    size_t size;
    FILE *stream = open_memstream(&merged, &size);
    ew_cache_writer *writer;
    ASSERT_OK(ew_cache_writer_new(&writer, stream, false));
    ASSERT_OK(ew_cache_writer_merge(writer, bytes.data, bytes.size, &test_error));
    ASSERT_OK(ew_cache_writer_finish(writer, &test_error));
    ew_cache_writer_free(writer);
    fclose(stream);
    ew_cache *again;
    ew_model *copy;
    ASSERT_OK(ew_cache_open(&again, ew_store_of((ew_bytes){merged, size}, "x.ewc"), &test_error));
    ASSERT_OK(ew_cache_load(&copy, again, ew_cache_find(again, "scene.mpd"), &test_error));
    assert_same_model(copy, model);
    ck_assert_uint_eq(copy->flags, EW_FROM_LDRAW);
    ew_model_free(copy);
    ew_cache_free(again);
    free(merged);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("kept caches");
    TCase *tests = tcase_create("kept");
    tcase_add_checked_fixture(tests, NULL, close_kept);
    tcase_add_loop_test(tests, the_scene_has_its_labels_parts_steps_and_notes, 0, 2);
    tcase_add_loop_test(tests, the_roof_has_its_lines, 0, 2);
    tcase_add_loop_test(tests, the_sign_has_its_texture, 0, 2);
    tcase_add_loop_test(tests, the_scene_has_a_stored_view, 0, 2);
    tcase_add_test(tests, the_tube_has_a_cone_tree_that_finds_its_outline);
    tcase_add_loop_test(tests, the_flag_has_its_passes_attributes_and_skin, 0, 2);
    tcase_add_test(tests, no_command_crashes_on_damage_under_valid_checksums);
    tcase_add_loop_test(tests, merging_brings_a_cache_up_to_date, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
