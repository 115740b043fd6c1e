/* Drawings against rays cast by Embree. With $EDGEWISE_DATA, on real parts, models and meshes too.
 */
#include "base/status.h"
#include "scene/camera.h"
#include "scene/color.h"
#include "tests/support/figures.h"

#include <stdlib.h>

#ifndef HAVE_EMBREE3_RTCORE_H

Suite *make_suite(void)
{
    puts("skipped: built without Embree 3 (libembree-dev)");
    exit(77); /* which Automake reports as SKIP */
}

#else

#include <embree3/rtcore.h>

#define AGREEMENT 0.995
#define CUT_PIXELS 0.1f
#define SAMPLES 40000

typedef struct {
    const ew_model *model;
    ew_instance *instances;
    size_t instance_count;
    RTCDevice device;
    RTCScene scene;
    ew_drawing drawing;
    /* A ray from a line grazes the faces that the line lies on, and rounding may put it under them.
     * So a visible point must be clear from the longer of these distances on, and a hidden one
     * blocked from the shorter. */
    float starts[2];
    uint64_t seed;
} trial;

static void add_instance(trial *test, const ew_instance *instance)
{
    const ew_mesh *mesh = &test->model->meshes[instance->mesh];
    for (const ew_run *run = mesh->runs; run < mesh->runs + mesh->run_count; run++) {
        uint32_t count = run->triangles.count;
        if (!count || ew_color_resolve(run->material.color, instance->color).face.a < 255)
            continue;
        RTCGeometry geometry = rtcNewGeometry(test->device, RTC_GEOMETRY_TYPE_TRIANGLE);
        ew_vec3 *points =
            rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                    sizeof *points, 3 * (size_t)count);
        uint32_t *corners = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0,
                                                    RTC_FORMAT_UINT3, sizeof(ew_triangle), count);
        for (uint32_t i = 0; i < 3 * count; i++) {
            corners[i] = i;
            uint32_t vertex = mesh->triangles[run->triangles.first + i / 3].vertex[i % 3];
            points[i] = ew_transform(&instance->matrix, mesh->positions[vertex]);
        }
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(test->scene, geometry);
        rtcReleaseGeometry(geometry);
    }
}

static trial start_trial(const ew_model *model)
{
    trial test = {model, .device = rtcNewDevice("threads=1"), .seed = 5};
    ASSERT_OK(ew_model_flatten(&test.instances, &test.instance_count, model, model->group_count - 1,
                               ew_color_default()));
    test.scene = rtcNewScene(test.device);
    rtcSetSceneFlags(test.scene, RTC_SCENE_FLAG_ROBUST);
    rtcSetSceneBuildQuality(test.scene, RTC_BUILD_QUALITY_LOW);
    for (size_t i = 0; i < test.instance_count; i++)
        add_instance(&test, &test.instances[i]);
    rtcCommitScene(test.scene);
    return test;
}

static void end_trial(trial *test)
{
    rtcReleaseScene(test->scene);
    rtcReleaseDevice(test->device);
    free(test->instances);
}

static bool reaches_eye(const trial *test, ew_vec3 point, float start)
{
    const ew_camera *camera = &test->drawing.camera;
    ew_vec3 toward = ew_toward_eye(camera, point), way = ew_unit(toward);
    struct RTCRay ray = {
        point.x,    point.y, point.z, start,
        way.x,      way.y,   way.z,   .tfar = camera->ortho ? INFINITY : ew_length(toward),
        .mask = ~0u};
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcOccluded1(test->scene, &context, &ray);
    return ray.tfar >= 0;
}

static float total_length(const ew_drawing *drawing, bool visible)
{
    float total = 0;
    for (const ew_path *path = drawing->paths; path < drawing->paths + drawing->path_count; path++)
        if (path->visible == visible)
            total += drawing->points[path->points.first + path->points.count - 1].arc;
    return total;
}

/* The surface round a smooth contour is left out: a ray that is blocked only within `round` of its
 * start says nothing. */
static void check_agreement(trial *test, bool visible, float round)
{
    const ew_drawing *drawing = &test->drawing;
    float spacing = total_length(drawing, visible) / SAMPLES;
    int count = 0, agreed = 0;
    for (const ew_path *path = drawing->paths; path < drawing->paths + drawing->path_count;
         path++) {
        const ew_path_point *point = drawing->points + path->points.first;
        for (uint32_t i = 1; path->visible == visible && i < path->points.count; i++, point++) {
            int samples =
                (int)((point[1].arc - point->arc) / spacing + random_between(&test->seed, 0, 1));
            float start = path->kind == EW_PATH_CONTOUR && visible ? round : test->starts[visible];
            for (int k = 0; k < samples; k++, count++) {
                ew_vec3 at =
                    ew_lerp(point->position, point[1].position, random_between(&test->seed, 0, 1));
                agreed += reaches_eye(test, at, start) == visible;
            }
        }
    }
    ck_assert_msg(agreed >= AGREEMENT * count, "%s: %d of %d %s samples agree", test->model->name,
                  agreed, count, visible ? "visible" : "hidden");
}

/* Just short of each end of a path, the line must still be as the path says. */
static void check_cuts(const trial *test)
{
    const ew_drawing *drawing = &test->drawing;
    int count = 0, agreed = 0;
    for (const ew_path *path = drawing->paths; path < drawing->paths + drawing->path_count; path++)
        for (int end = 0; end < 2 && !path->closed && path->kind != EW_PATH_CONTOUR; end++) {
            const ew_path_point *last =
                drawing->points + path->points.first + end * (path->points.count - 1);
            const ew_path_point *inner = end ? last - 1 : last + 1;
            float length = fabsf(inner->arc - last->arc);
            if (length < 2 * CUT_PIXELS)
                continue;
            ew_vec3 at = ew_lerp(last->position, inner->position, CUT_PIXELS / length);
            count++;
            agreed += reaches_eye(test, at, test->starts[path->visible]) == path->visible;
        }
    ck_assert_msg(count - agreed <= 1 + (1 - AGREEMENT) * count, "%s: %d of %d cuts agree",
                  test->model->name, agreed, count);
}

/* ---- Missing lines ---- */

typedef struct {
    ew_vec3 pixel;
    bool visible, drawn;
} probe;

static int compare_across(const void *a, const void *b)
{
    float left = ((const probe *)a)->pixel.x, right = ((const probe *)b)->pixel.x;
    return (left > right) - (left < right);
}

/* A point on one of a mesh's edges, creases and pairs, unless that pair does not show. */
static bool pick_point(ew_vec3 *point, trial *test, const ew_instance *instance, uint32_t index)
{
    const ew_mesh *mesh = &test->model->meshes[instance->mesh];
    uint32_t lines = mesh->edge_count + mesh->crease_count;
    uint32_t vertex[4] = {0};
    if (index >= lines)
        memcpy(vertex, &mesh->pairs[index - lines], sizeof(ew_pair));
    else
        memcpy(vertex,
               index < mesh->edge_count ? &mesh->edges[index]
                                        : &mesh->creases[index - mesh->edge_count],
               sizeof(ew_line));
    ew_vec3 at[4];
    for (int k = 0; k < 4; k++)
        at[k] = ew_transform(&instance->matrix, mesh->positions[vertex[k]]);
    *point = ew_lerp(at[0], at[1], random_between(&test->seed, 0, 1));
    ew_vec3 across = ew_cross(ew_sub(at[1], at[0]), ew_toward_eye(&test->drawing.camera, at[0]));
    return index < lines ||
           ew_dot(across, ew_sub(at[2], at[0])) * ew_dot(across, ew_sub(at[3], at[0])) > 0;
}

static size_t pick_probes(probe *probes, trial *test)
{
    ew_totals totals = test->model->totals;
    float share = SAMPLES / ((float)(totals.lines + totals.creases + 1) + (float)totals.pairs / 4);
    size_t count = 0;
    for (const ew_instance *one = test->instances; one < test->instances + test->instance_count;
         one++) {
        const ew_mesh *mesh = &test->model->meshes[one->mesh];
        for (uint32_t i = 0; i < mesh->edge_count + mesh->crease_count + mesh->pair_count; i++) {
            ew_vec3 point;
            if (count < SAMPLES && random_between(&test->seed, 0, 1) < share &&
                pick_point(&point, test, one, i))
                probes[count++] = (probe){ew_camera_project(&test->drawing.camera, point),
                                          reaches_eye(test, point, test->starts[false])};
        }
    }
    qsort(probes, count, sizeof *probes, compare_across);
    return count;
}

static void mark_probes(probe *probes, size_t count, const ew_path_point *stretch, bool visible)
{
    ew_vec3 from = {stretch->x, stretch->y, 0},
            along = {stretch[1].x - from.x, stretch[1].y - from.y, 0};
    size_t first = 0;
    for (size_t span = count; span > 1; span -= span / 2)
        first += probes[first + span / 2].pixel.x < ew_min(from.x, stretch[1].x) - 1 ? span / 2 : 0;
    for (probe *one = probes + first;
         one < probes + count && one->pixel.x < ew_max(from.x, stretch[1].x) + 1; one++) {
        ew_vec3 offset = {one->pixel.x - from.x, one->pixel.y - from.y, 0};
        float t = ew_min(ew_max(ew_dot(offset, along) / ew_dot(along, along), 0), 1);
        one->drawn |= (visible || !one->visible) &&
                      ew_length(ew_sub(offset, ew_scale(along, t))) < CUT_PIXELS;
    }
}

/* Every line of the model is in the picture, and as a visible one where the eye can see it. */
static void check_nothing_missing(trial *test)
{
    static probe probes[SAMPLES];
    size_t count = pick_probes(probes, test);
    const ew_drawing *drawing = &test->drawing;
    for (const ew_path *path = drawing->paths; path < drawing->paths + drawing->path_count; path++)
        for (uint32_t i = 0; i + 1 < path->points.count; i++)
            mark_probes(probes, count, &drawing->points[path->points.first + i], path->visible);
    size_t seen[2] = {0}, missing[2] = {0};
    for (size_t i = 0; i < count; i++) {
        seen[probes[i].visible]++;
        missing[probes[i].visible] += !probes[i].drawn;
    }
    ck_assert_uint_gt(seen[1], 0);
    ck_assert_msg(missing[0] == 0 && missing[1] <= seen[1] / 500,
                  "%s: %zu hidden and %zu visible points are missing", test->model->name,
                  missing[0], missing[1]);
}

static void check_model(const ew_model *model)
{
    trial test = start_trial(model);
    ew_box box = model->totals.bounds;
    float size = ew_length(ew_sub(box.max, box.min));
    test.starts[false] = 3e-7f * size;
    test.starts[true] = ew_max(1e-4f * size, model->totals.lines ? 0.02f : 0);
    for (int view = 0; view < 3; view++) {
        ew_camera camera = camera_at(model, view == 1 ? -23 : 31, 47 + 109.0f * view, view == 1);
        ew_draw_options options = with_hidden(EW_HIDDEN_SOLID);
        options.smooth = view == 2;
        test.drawing = draw_model(model, &camera, options);
        /* Some four sides of a triangle, on a fine mesh. */
        float round = 6 * sqrtf((float)(model->totals.area / (double)model->totals.triangles));
        check_agreement(&test, true, round);
        check_agreement(&test, false, round);
        check_cuts(&test);
        if (!options.smooth)
            check_nothing_missing(&test);
        free_drawings();
    }
    end_trial(&test);
}

START_TEST(samples_agree_with_rays)
{
    static const char *const samples[] = {"samples/models/rover.mpd",
                                          "samples/models/lighthouse.mpd",
                                          "samples/ldraw/parts/tyre.dat"};
    check_model(_i < 3 ? load_model(source_path(samples[_i]))
                       : load_turned(1.5f, 64, _i == 3 ? 0 : 0.01f));
}
END_TEST

START_TEST(slivers_agree_with_rays)
{
    check_model(load_pipe(2000, false));
}
END_TEST

static const char *const real_files[] = {
    "ldraw/parts/3001.dat",
    "ldraw/parts/3626bp01.dat",
    "ldraw/parts/3649.dat",
    "ldraw/parts/2586.dat",
    "models/5920-1 - Island Racer.mpd",
    "models/21303 - WALLE.mpd",
    "meshes/koala.obj",
    "meshes/blub.obj",
    "meshes/spot_quadrangulated.obj",
    "meshes/wingnut.obj",
    "meshes/plane_holes.obj",
    "meshes/regr01.obj",
    "meshes/featuretype.STL",
    "meshes/cycloidal.ply",
};

START_TEST(real_files_agree_with_rays)
{
    char *library, *path;
    ck_assert_int_gt(asprintf(&library, "%s/ldraw", getenv("EDGEWISE_DATA")), 0);
    ck_assert_int_gt(asprintf(&path, "%s/%s", getenv("EDGEWISE_DATA"), real_files[_i]), 0);
    ew_loader *loader;
    ew_model *model;
    ASSERT_OK(
        ew_loader_new(&loader, &(ew_load_options){(const char *[]){library}, 1}, &test_error));
    ASSERT_OK(ew_model_load(&model, loader, path, &test_error));
    check_model(model);
    ew_model_free(model);
    ew_loader_free(loader);
    free(path);
    free(library);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("visibility");
    tcase_add_loop_test(tests, samples_agree_with_rays, 0, 5);
    tcase_add_test(tests, slivers_agree_with_rays);
    if (getenv("EDGEWISE_DATA"))
        tcase_add_loop_test(tests, real_files_agree_with_rays, 0, EW_COUNT(real_files));
    else
        puts("skipped the real files: EDGEWISE_DATA is not set");
    Suite *suite = suite_create("visibility");
    suite_add_tcase(suite, tests);
    return suite;
}

#endif
