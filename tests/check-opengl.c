/* The OpenGL back end against the CPU's, and `verify` against drivers that are made faulty by
 * replacing their functions. */
#include "render/gl/backend_state.h"
#include "render/gl/batch.h"
#include "render/raster/cpu.h"
#include "render/renderer.h"
#include "tests/support/pictures.h"

#include <stdlib.h>

static const ew_backend back_ends[] = {
#ifdef HAVE_GL_OSMESA_H
    EW_BACKEND_OSMESA,
#endif
#ifdef HAVE_EGL_EGL_H
    EW_BACKEND_EGL,
#endif
};

static ew_renderer *renderer;
static ew_gl real; /* the driver's own functions */

/* Starts a renderer, whose OpenGL the caller may change. */
static ew_gl_backend *start_opengl(uint32_t threads)
{
    ew_rasteriser *rasteriser;
    const char *name;
    renderer = restart_renderer(back_ends[0], threads);
    ASSERT_OK(ew_renderer_opengl(&rasteriser, renderer, &test_error));
    ASSERT_OK(ew_gl_rasteriser_name(&name, rasteriser, &test_error));
    real = *ew_gl_backend_of(rasteriser)->device.gl;
    return ew_gl_backend_of(rasteriser);
}

static const ew_model *sample(const char *name)
{
    char path[100];
    snprintf(path, sizeof path, "samples/%s", name);
    return load_model(source_path(path));
}

static ew_camera camera_for(const ew_model *model, uint32_t width, uint32_t height, bool ortho)
{
    ew_view view = ew_view_default();
    view.width = width;
    view.height = height;
    view.ortho = ortho;
    return fit_camera(model, view);
}

static void assert_fails(ew_status status, ew_status wanted, const char *text)
{
    ck_assert_int_eq(status, wanted);
    ck_assert_msg(strstr(test_error.text, text), "it said: %s", test_error.text);
}

/* ---- Pictures ---- */

static const struct {
    const char *model;
    ew_render_style style;
    bool ortho, is_cut;
} scenes[] = {
    {"models/lighthouse.mpd"},
    {"models/lighthouse.mpd", {.samples = 1}, .is_cut = true},
    {"models/lighthouse.mpd", {.samples = 9, .depth_slices = 3}},
    {"models/rover.mpd", {.line_width = 6}, .ortho = true},
    {"models/rover.mpd", {.line_width = 0.3f, .two_sided = true}, .ortho = true, .is_cut = true},
    {"meshes/page.mesh.json"},
    {"meshes/ribbon.mesh.json"},
    {"gems/brilliant.obj"},
};

START_TEST(back_ends_give_one_picture)
{
    const ew_model *model = sample(scenes[_i].model);
    ew_camera camera = camera_for(model, 300, 200, scenes[_i].ortho);
    if (scenes[_i].is_cut) {
        float range = camera.far - camera.near;
        camera.near += 0.4f * range;
        camera.far -= 0.3f * range;
    }
    restart_renderer(EW_BACKEND_CPU, 2);
    ew_image wanted = render_picture(model, camera, scenes[_i].style);
    ck_assert_double_gt(covered_area(wanted), 2000);
    for (size_t i = 0; i < EW_COUNT(back_ends); i++) {
        restart_renderer(back_ends[i], 2);
        ew_image drawn = render_picture(model, camera, scenes[_i].style);
        /* A cut lays bare the faces at which parts touch, and those fight. */
        size_t most = 300 * 200 / (scenes[_i].is_cut ? 200 : 1000);
        ck_assert_uint_le(count_differences(wanted, drawn, 16), most);
    }
}
END_TEST

/* Three sheets of alpha 128 let through (127 / 255) cubed. */
START_TEST(faces_at_one_depth_are_all_blended)
{
    const ew_model *model = load_text("sheets.mpd", "0 FILE all.ldr\n"
                                                    "1 0x3FF0000 0 0 0 1 0 0 0 1 0 0 0 1 a.dat\n"
                                                    "1 0x300FF00 0 0 0 1 0 0 0 1 0 0 0 1 a.dat\n"
                                                    "1 0x30000FF 0 0 0 1 0 0 0 1 0 0 0 1 a.dat\n"
                                                    "0 FILE a.dat\n"
                                                    "4 16 -9 -9 0 9 -9 2 9 9 3 -9 9 1\n");
    ew_image wanted = render_picture(model, front_camera(model, 32, 1), ew_style_default());
    start_opengl(1);
    ew_image image = render_picture(model, front_camera(model, 32, 1), ew_style_default());
    ck_assert_uint_eq(count_differences(wanted, image, 1), 0);
    image = render_picture(model, front_camera(model, 32, 1),
                           (ew_render_style){.shading = EW_SHADING_NONE});
    ck_assert_double_eq_tol(pixel_at(image, 13, 17) & 255, 255 * (1 - pow(127 / 255.0, 3)), 1);
}
END_TEST

/* A grid of two-coloured tiles with a line on each. Half of them are in the last wave. */
START_TEST(more_instances_than_a_batch_holds_are_drawn)
{
    enum {
        SIDE = 520
    };
    _Static_assert(SIDE * SIDE / 2 > EW_GL_BATCH, "too few");
    static char text[2 * SIDE * 50];
    char *end = stpcpy(text, "0 FILE all.ldr\n");
    for (int i = 0; i < SIDE; i++)
        end += sprintf(end, "1 %d 0 %d 0 1 0 0 0 1 0 0 0 1 row.ldr\n", i % 15, 4 * i - 2 * SIDE);
    end = stpcpy(end, "0 FILE row.ldr\n");
    for (int i = 0; i < SIDE; i++)
        end += sprintf(end, "1 %d %d 0 0 1 0 0 0 1 0 0 0 1 tile.dat\n", i % 3 ? 16 : 22,
                       4 * i - 2 * SIDE);
    stpcpy(end, "0 FILE tile.dat\n4 16 0 0 0 2 0 0 2 4 0 0 4 0\n4 25 2 0 0 4 0 0 4 4 0 2 4 0\n"
                "2 16 0 1 -1 4 1 -1\n");
    const ew_model *model = load_text("grid.mpd", text);
    ew_camera camera = front_camera(model, SIDE, 0.25f);
    ew_render_style style = {.line_width = 0.5f};
    ew_image wanted = render_picture(model, camera, style);
    ck_assert_double_eq(covered_area(wanted), SIDE * SIDE);
    start_opengl(2);
    ck_assert_uint_eq(count_differences(wanted, render_picture(model, camera, style), 1), 0);
}
END_TEST

/* ---- Jobs that plain pictures do not have ---- */

static struct {
    ew_visibility_buffer layers[2][2]; /* of each back end, the last one and the one before */
    ew_raster_scene scene;
    ew_arena arena;
    uint8_t mask[EW_PLANE_SIZE];
} jobs;

static void end_jobs(void)
{
    for (int i = 0; i < 4; i++)
        ew_arena_free(&jobs.layers[i / 2][i % 2].arena);
    ew_raster_scene_free(&jobs.scene);
    ew_arena_free(&jobs.arena);
}

static uint64_t face_at(const ew_visibility_buffer *buffer, int32_t x, int32_t y)
{
    int32_t face = buffer->is_empty ? 0 : buffer->faces[EW_SAMPLE_INDEX(x, y)];
    return face ? (uint64_t)(ew_face_draw(buffer, face)->instance + 1) << 32 |
                      buffer->triangles.items[face - 1]
                : 0;
}

/* Fills a layer by both back ends, peeling off the last unless this is the first. Returns how many
 * samples have a face. */
static size_t compare_layer(ew_gl_backend *backend, ew_fill_job job, int layer)
{
    ew_cpu_rasteriser cpu = ew_cpu_rasteriser_make();
    for (int i = 0; i < 2; i++) {
        ew_rasteriser *rasteriser = i ? &backend->rasteriser : &cpu.base;
        job.front = layer ? &jobs.layers[i][!(layer % 2)] : NULL;
        ew_visibility_buffer_start(&jobs.layers[i][layer % 2], &job);
        ASSERT_OK(rasteriser->fill(&jobs.layers[i][layer % 2], rasteriser, &test_error));
    }
    size_t covered = 0, differing = 0, leaked = 0;
    for (int32_t y = job.window.top; y < job.window.bottom; y++)
        for (int32_t x = job.window.left; x < job.window.right; x++) {
            uint64_t face = face_at(&jobs.layers[1][layer % 2], x, y);
            covered += face != 0;
            differing += face != face_at(&jobs.layers[0][layer % 2], x, y);
            leaked += face && !job.mask[EW_SAMPLE_INDEX(x, y)];
        }
    ck_assert_uint_eq(leaked, 0);
    ck_assert_uint_le(differing, covered / 100);
    return covered;
}

/* In a mirror, behind a clip plane, and through a mask and a window of a tile off the origin. */
START_TEST(redraws_and_passes_get_the_same_faces)
{
    static const ew_layer_kind kinds[] = {EW_LAYER_OPAQUE, EW_LAYER_FIRST, EW_LAYER_LAST};
    const ew_model *model = sample(_i ? "gems/brilliant.obj" : "models/rover.mpd");
    ew_camera camera = camera_for(model, 160, 160, false);
    ew_vec3 middle = ew_box_centre(model->totals.bounds);
    ew_raster_view view = {{{{-1, 0, 0, 2 * middle.x}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
                           {0.1f, 0, -1, middle.z - 0.1f * middle.x},
                           .glass = EW_GLASS_MASKED};
    if (_i)
        view.clip_plane[3] += ew_box_diagonal(model->totals.bounds) / 4;
    ew_selection all = ew_select_all(model);
    ew_render_style style = ew_style_default();
    ew_viewport viewport;
    ew_visible_set visible;
    ASSERT_OK(ew_viewport_make(&viewport, &camera, &style, &test_error));
    ASSERT_OK(ew_raster_scene_set_model(&jobs.scene, model, &test_error));
    ASSERT_OK(ew_raster_scene_select(&jobs.scene, &all, &test_error));
    ASSERT_OK(ew_visible_set_make(&visible, &jobs.scene, &viewport, &style, &view, &jobs.arena));
    for (int32_t y = 0; y < EW_TILE_SIDE; y++)
        for (int32_t x = 0; x < EW_TILE_SIDE; x++)
            jobs.mask[EW_SAMPLE_INDEX(x, y)] = (x / 7 + y / 5) % 3;

    ew_gl_backend *backend = start_opengl(1);
    ew_range triangles = model->meshes[0].runs[0].triangles;
    ew_fill_job job = {&visible,
                       {40, 32, 296, 288},
                       {13, 21, 243, 230},
                       kinds[_i],
                       jobs.mask,
                       EW_NONE,
                       .triangles = {triangles.first + 3, triangles.count - 5}};
    ck_assert_uint_gt(compare_layer(backend, job, 0), 3000);
    if (_i) {
        /* The gem is convex, so no line of sight meets more than two facets. */
        ck_assert_uint_gt(compare_layer(backend, job, 1), 1000);
        ck_assert_uint_eq(compare_layer(backend, job, 2), 0);
    }
    end_jobs();
}
END_TEST

/* ---- What reaches the driver ---- */

static struct {
    size_t readbacks, uploads, calls, instances;
} counted;

static void count_readback(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                           GLenum type, void *pixels)
{
    counted.readbacks++;
    real.ReadPixels(x, y, width, height, format, type, pixels);
}

static void count_upload(GLenum target, GLenum format, GLuint buffer)
{
    counted.uploads++;
    real.TexBuffer(target, format, buffer);
}

static void count_call(GLenum mode, GLsizei count, GLenum type, const void *first,
                       GLsizei instances)
{
    counted.calls++;
    counted.instances += (size_t)instances;
    real.DrawElementsInstanced(mode, count, type, first, instances);
}

static void start_counting(ew_gl *gl)
{
    gl->ReadPixels = count_readback;
    gl->TexBuffer = count_upload;
    gl->DrawElementsInstanced = count_call;
}

START_TEST(meshes_are_resident_and_tiles_share_readbacks)
{
    const ew_model *model = sample("models/lighthouse.mpd");
    ew_camera camera = camera_for(model, 1024, 1024, false);
    ew_selection all = ew_select_all(model);
    ew_gl_backend *backend = start_opengl(2);
    ASSERT_OK(ew_gl_rasteriser_try(&backend->rasteriser, &test_error));
    start_counting(backend->device.gl);
    render_picture(model, camera, ew_style_default());
    size_t uploads = counted.uploads;
    ck_assert(uploads > 0 && uploads <= model->mesh_count);
    ck_assert_uint_lt(counted.readbacks, 64 / 2);
    ck_assert_uint_gt(counted.instances, 3 * counted.calls);
    ew_image again;
    ASSERT_OK(ew_render(&again, renderer, &camera, &all, &(ew_render_style){0}, &test_error));
    free(again.pixels);
    ck_assert_uint_eq(counted.uploads, uploads);
}
END_TEST

START_TEST(what_a_wall_hides_is_not_drawn)
{
    char text[4096] = "0 FILE all.ldr\n4 4 -500 -500 -60 500 -500 -60 500 500 -60 -500 500 -60\n";
    for (int i = 0; i < 64; i++)
        sprintf(text + strlen(text), "1 1 %d %d 0 1 0 0 0 1 0 0 0 1 tyre.dat\n", i % 8, i / 8);
    const ew_model *model = load_text("wall.mpd", text);
    start_counting(start_opengl(1)->device.gl);
    ew_image image = render_picture(model, front_camera(model, 64, 0.5f), ew_style_default());
    ck_assert_uint_eq(count_color(image, pixel_at(image, 0, 0)), 64 * 64);
    ck_assert_uint_le(counted.instances, 64 / 4);
}
END_TEST

/* Regions of one tile, of which too few are kept; and those that a small framebuffer leaves. */
START_TEST(small_regions_give_one_picture_for_any_threads)
{
    const ew_model *model = sample("models/rover.mpd");
    ew_camera camera = camera_for(model, 600, 400, false);
    ew_render_style style = {.depth_slices = 2};
    ew_image pictures[3];
    for (uint32_t i = 0; i < 3; i++) {
        ew_gl_backend *backend = start_opengl(i == 2 ? 8 : 1);
        if (i && _i)
            backend->device.gl->limits.side = 2 * EW_TILE_SIDE + 2 * EW_GL_MARGIN;
        else if (i)
            backend->region_samples = (size_t)EW_TILE_SIDE * EW_TILE_SIDE;
        pictures[i] = render_picture(model, camera, style);
        if (i)
            ck_assert_int_le(backend->device.textures[EW_TEXTURE_DEPTH].width, 2 * EW_TILE_SIDE);
    }
    ck_assert_uint_le(count_differences(pictures[0], pictures[1], 16), 600 * 400 / 1000);
    ck_assert_uint_eq(count_differences(pictures[1], pictures[2], 0), 0);
}
END_TEST

START_TEST(what_is_beyond_a_limit_is_refused)
{
    const ew_model *model = sample("ldraw/parts/tyre.dat");
    ew_camera camera = camera_for(model, 64, 64, false);
    ew_selection all = ew_select_all(model);
    ew_render_style style = {.conditional = EW_CONDITIONAL_STENCIL, .line_width = 6};
    ew_gl_limits *limits = &start_opengl(1)->device.gl->limits;
    if (_i)
        limits->widest_line = 10;
    else
        limits->texels = 100;
    ew_image image;
    ASSERT_OK(ew_renderer_set_model(renderer, model, &test_error));
    assert_fails(ew_render(&image, renderer, &camera, &all, &style, &test_error), EW_OVER_LIMIT,
                 _i ? "lines of 12 samples, and OpenGL draws at most 10" : "takes at most 100");
}
END_TEST

/* ---- Stencil pairs and verify ---- */

START_TEST(stencil_pairs_draw_what_the_side_test_does)
{
    const ew_model *model = sample("ldraw/parts/dome-4x4.dat");
    ew_camera camera = camera_for(model, 512, 512, _i);
    ew_render_style style = {{255, 255, 255, 255}, .line_width = 2};
    ew_image tested = render_picture(model, camera, style);
    style.conditional = EW_CONDITIONAL_STENCIL;
    ew_image stencilled = render_picture(model, camera, style);
    /* OpenGL's lines have other ends, and are measured along an axis. */
    ck_assert_uint_le(count_differences(tested, stencilled, 110), 10);
}
END_TEST

static ew_status verify(const ew_model *model)
{
    ew_pair_check pairs;
    ew_rasteriser_check samples;
    EW_TRY(ew_check_pairs(&pairs, renderer, model, &test_error));
    return ew_check_rasterisers(&samples, renderer, model, &test_error);
}

START_TEST(right_pairs_pass_and_are_checked_once)
{
    const ew_model *tyre = sample("ldraw/parts/tyre.dat");
    ew_gl *gl = start_opengl(1)->device.gl;
    ew_pair_check check, again;
    ASSERT_OK(ew_check_pairs(&check, renderer, tyre, &test_error));
    ck_assert(check.pairs > 0 && check.inked > 1000 && check.differing == 0);
    start_counting(gl);
    ASSERT_OK(ew_check_pairs(&again, renderer, sample("ldraw/parts/tyre.dat"), &test_error));
    ck_assert_mem_eq(&check, &again, sizeof check);
    ck_assert_uint_eq(counted.readbacks, 0);
    ASSERT_OK(verify(tyre));
}
END_TEST

/* A control point on the wrong face, and one on the line itself. */
START_TEST(a_wrong_pair_is_the_fault_of_the_file)
{
    const ew_model *roof = load_text("roof.ldr", "4 4 0 0 0 0 0 40 20 -1 40 20 -1 0\n"
                                                 "4 4 0 0 0 0 0 40 -20 9 40 -20 9 0\n");
    start_opengl(1);
    ck_assert_uint_eq(roof->meshes[0].pair_count, 1);
    ASSERT_OK(verify(roof));
    ew_pair wrong = roof->meshes[0].pairs[0];
    wrong.b = _i ? wrong.p0 : wrong.a;
    ew_mesh mesh = roof->meshes[0];
    mesh.pairs = &wrong;
    ew_model damaged = *roof;
    damaged.meshes = &mesh;
    assert_fails(verify(&damaged), EW_BAD_INPUT, "pairs of mesh 0 are wrong");
}
END_TEST

START_TEST(the_pairs_of_slivers_are_checked_too)
{
    const ew_model *model = load_text("sliver.ldr", "2 24 -60 -60 -60 60 60 60\n"
                                                    "5 24 0 0 0 50 0 0 900 0.002 0 800 0.002 0\n");
    ew_pair_check check;
    start_opengl(1);
    ASSERT_OK(ew_check_pairs(&check, renderer, model, &test_error));
    ck_assert(check.pairs == 1 && check.inked > 4 * 20);
}
END_TEST

/* One triangle of each of these pairs is edge-on to the last of the check's views, to within
 * rounding, so that either answer is right. */
START_TEST(pairs_that_are_edge_on_pass)
{
    ew_view view = ew_view_default();
    view.latitude = -11;
    view.longitude = 307;
    ew_vec3 sight = fit_camera(sample("ldraw/parts/tyre.dat"), view).direction;
    char text[64 * 200] = "2 24 -60 -60 -60 60 60 60\n";
    uint64_t seed = 5;
    for (int i = 0; i < 64; i++) {
        ew_vec3 at[3];
        for (int k = 0; k < 3; k++)
            at[k] = (ew_vec3){random_between(&seed, -50, 50), random_between(&seed, -50, 50),
                              random_between(&seed, -50, 50)};
        ew_vec3 b = ew_add(at[0], ew_scale(sight, 30));
        sprintf(text + strlen(text), "5 24 %f %f %f %f %f %f %f %f %f %f %f %f\n", at[0].x, at[0].y,
                at[0].z, at[1].x, at[1].y, at[1].z, at[2].x, at[2].y, at[2].z, b.x, b.y, b.z);
    }
    const ew_model *model = load_text("grazing.ldr", text);
    ck_assert_uint_eq(model->meshes[0].pair_count, 64);
    ew_pair_check check;
    start_opengl(1);
    ASSERT_OK(ew_check_pairs(&check, renderer, model, &test_error));
    ck_assert(check.inked > 1000 && check.differing == 0);
}
END_TEST

/* As Zink does. */
static void enable_all_but_culling(GLenum what)
{
    if (what != GL_CULL_FACE)
        real.Enable(what);
}

static void pass_every_depth(GLenum function)
{
    (void)function;
    real.DepthFunc(GL_ALWAYS);
}

static void skip_list(GLuint list)
{
    (void)list;
}

static void number_wrongly(GLuint index, GLint size, GLenum type, GLsizei stride, const void *first)
{
    real.VertexAttribIPointer(index, size, type, stride,
                              ew_gl_offset((size_t)first - sizeof(float[5])));
}

START_TEST(a_faulty_driver_is_told_from_a_faulty_file)
{
    static const char *const messages[] = {
        "driver is faulty: it gets known pairs wrong", "of a known scene wrong (",
        "of a known scene wrong from display lists", "driver is faulty: by the stencil method",
        "the fault is the driver's or Edgewise's, not the file's"};
    ew_gl *gl = start_opengl(1)->device.gl;
    /* The last two go wrong only after the known scene. */
    if (_i >= 3)
        ASSERT_OK(verify(sample("ldraw/parts/tyre.dat")));
    if (_i % 3 == 0)
        gl->Enable = enable_all_but_culling;
    else if (_i % 3 == 1)
        gl->DepthFunc = pass_every_depth;
    else
        gl->CallList = skip_list;
    assert_fails(verify(sample("models/rover.mpd")), EW_UNAVAILABLE, messages[_i]);
    ck_assert_ptr_nonnull(strstr(test_error.text, gl->name));
}
END_TEST

START_TEST(a_faulty_driver_makes_no_picture)
{
    const ew_model *model = sample("ldraw/parts/tyre.dat");
    ew_camera camera = camera_for(model, 64, 64, false);
    ew_selection all = ew_select_all(model);
    ew_render_style style = {.conditional = _i ? EW_CONDITIONAL_TEST : EW_CONDITIONAL_STENCIL};
    ew_gl *gl = start_opengl(1)->device.gl;
    if (_i == 2)
        gl->DepthFunc = pass_every_depth;
    else if (_i)
        gl->VertexAttribIPointer = number_wrongly;
    else
        gl->Enable = enable_all_but_culling;
    ew_image image;
    ASSERT_OK(ew_renderer_set_model(renderer, model, &test_error));
    assert_fails(ew_render(&image, renderer, &camera, &all, &style, &test_error), EW_UNAVAILABLE,
                 "driver is faulty");
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = picture_case("OpenGL");
    tcase_add_loop_test(tests, back_ends_give_one_picture, 0, EW_COUNT(scenes));
    tcase_add_test(tests, faces_at_one_depth_are_all_blended);
    tcase_add_test(tests, more_instances_than_a_batch_holds_are_drawn);
    tcase_add_loop_test(tests, redraws_and_passes_get_the_same_faces, 0, 3);
    tcase_add_test(tests, meshes_are_resident_and_tiles_share_readbacks);
    tcase_add_test(tests, what_a_wall_hides_is_not_drawn);
    tcase_add_loop_test(tests, small_regions_give_one_picture_for_any_threads, 0, 2);
    tcase_add_loop_test(tests, what_is_beyond_a_limit_is_refused, 0, 2);
    tcase_add_loop_test(tests, stencil_pairs_draw_what_the_side_test_does, 0, 2);
    tcase_add_test(tests, right_pairs_pass_and_are_checked_once);
    tcase_add_loop_test(tests, a_wrong_pair_is_the_fault_of_the_file, 0, 2);
    tcase_add_test(tests, the_pairs_of_slivers_are_checked_too);
    tcase_add_test(tests, pairs_that_are_edge_on_pass);
    tcase_add_loop_test(tests, a_faulty_driver_is_told_from_a_faulty_file, 0, 5);
    tcase_add_loop_test(tests, a_faulty_driver_makes_no_picture, 0, 3);
    Suite *suite = suite_create("OpenGL");
    suite_add_tcase(suite, tests);
    return suite;
}
