/* AOVs against closed forms, and against rays cast by Embree. With $EDGEWISE_DATA, on real models.
 */
#include "base/double3.h"
#include "base/status.h"
#include "tests/support/pictures.h"

#include <stdlib.h>

#ifdef HAVE_EMBREE3_RTCORE_H
#include <embree3/rtcore.h>
#endif

#define ALL_KINDS (EW_AOV_DEPTH | EW_AOV_NORMAL | EW_AOV_ID)

static const ew_backend backends[] = {EW_BACKEND_CPU, EW_BACKEND_OSMESA};

/* False if this machine lacks the back end. */
static bool render_aovs(ew_aovs *aovs, ew_backend backend, const ew_model *model,
                        const ew_camera *camera, ew_selection selection, ew_render_style style)
{
    ew_renderer *renderer = restart_renderer(backend, 3);
    ASSERT_OK(ew_renderer_set_model(renderer, model, &test_error));
    ew_status status =
        ew_render_aovs(aovs, renderer, camera, &selection, &style, ALL_KINDS, &test_error);
    if (status == EW_UNAVAILABLE && backend != EW_BACKEND_CPU) {
        printf("skipped: %s\n", test_error.text);
        return false;
    }
    ASSERT_OK(status);
    return true;
}

typedef struct {
    ew_double3 origin, direction; /* the distance along it is the depth */
} ray;

static ray ray_through(const ew_camera *camera, double x, double y)
{
    ew_double3 aside = d3_mix(
        d3_of(ew_affine_row(&camera->to_eye, 0)), (x - camera->width / 2.0) / camera->focal,
        d3_of(ew_affine_row(&camera->to_eye, 1)), (camera->height / 2.0 - y) / camera->focal);
    ew_double3 eye = d3_of(camera->eye), ahead = d3_of(camera->direction);
    return camera->ortho ? (ray){d3_add(eye, aside), ahead} : (ray){eye, d3_add(ahead, aside)};
}

/* A floor that runs from under the eye to the horizon, seen from its back. */
START_TEST(a_deep_plane_has_the_depth_and_normal_of_its_equation)
{
    const ew_model *model =
        load_text("floor.ldr", "4 4 -90000 5 -10 -90000 5 90000 90000 5 90000 90000 5 -10\n");
    ew_view view = ew_view_default();
    view.width = 300;
    view.height = 270;
    view.free_camera = true;
    view.target = (ew_vec3){3, 1, 20};
    view.fov_degrees = 70;
    ew_camera camera = fit_camera(model, view);
    ew_aovs aovs;
    if (!render_aovs(&aovs, backends[_i], model, &camera, ew_select_all(model), ew_style_default()))
        return;
    ew_vec3 up = ew_transform_vector(&camera.to_eye, (ew_vec3){0, -1, 0});
    size_t hits = 0;
    for (uint32_t i = 0; i < aovs.width * aovs.height; i++) {
        uint32_t column = i % aovs.width, row = i / aovs.width;
        double depth = 5 / ray_through(&camera, column + 0.5, row + 0.5).direction.y;
        if (fabs(depth) > 20000) /* near the floor's end */
            continue;
        hits += depth > 0;
        if (depth < 0 ? aovs.depths[i] || aovs.ids[i] || ew_length(aovs.normals[i])
                      : fabs(aovs.depths[i] - depth) > 1e-4 * depth || aovs.ids[i] != 1 ||
                            ew_length(ew_sub(aovs.normals[i], up)) > 0.005)
            ck_abort_msg("at %u, %u: depth %g, not %g", column, row, aovs.depths[i], depth);
    }
    ck_assert_uint_gt(hits, 40000);
    ew_aovs_free(&aovs);
}
END_TEST

/* Three squares with lines, each wider than the last and 10 behind it: clear, glass and opaque. */
START_TEST(the_first_surface_counts_unless_it_is_wholly_clear)
{
    const ew_model *model =
        load_text("layers.mpd", "0 FILE layers.ldr\n"
                                "0 !COLOUR None CODE 900 VALUE #FFFFFF EDGE #000000 ALPHA 0\n"
                                "0 !COLOUR Faint CODE 901 VALUE #FFFFFF EDGE #000000 ALPHA 1\n"
                                "1 900 0 0 10 4 0 0 0 4 0 0 0 1 square.dat\n"
                                "0 STEP\n"
                                "1 901 0 0 20 8 0 0 0 8 0 0 0 1 square.dat\n"
                                "0 STEP\n"
                                "1 4 0 0 30 12 0 0 0 12 0 0 0 1 square.dat\n"
                                "0 FILE square.dat\n"
                                "0 !LDRAW_ORG Part\n"
                                "2 0 -1 0.05 -5 1 0.05 -5\n"
                                "4 16 -1 -1 0 1 -1 0 1 1 0 -1 1 0\n");
    ew_camera camera = front_camera(model, 32, 1);
    ew_selection selection = ew_select_all(model);
    for (selection.step = 1; selection.step < 3; selection.step++) {
        ew_aovs aovs;
        ew_render_style style = {.fade = 1, .samples = 16, .line_width = 5};
        if (!render_aovs(&aovs, backends[_i], model, &camera, selection, style))
            return;
        for (int i = 0; i < 32 * 32; i++) {
            int column = i % 32, row = i / 32;
            double reach = fmax(fabs(column - 15.5), fabs(row - 15.5));
            uint32_t id = reach < 8 ? 2 : reach < 12 && selection.step == 2 ? 3 : 0;
            ck_assert_uint_eq(aovs.ids[i], id);
            ck_assert_float_eq_tol(aovs.depths[i], id ? 10.0f * id - camera.eye.z : 0, 1e-3f);
            ck_assert_float_eq_tol(aovs.normals[i].z, id ? 1 : 0, 1e-4f);
        }
        ew_aovs_free(&aovs);
    }
}
END_TEST

#ifdef HAVE_EMBREE3_RTCORE_H

static RTCScene make_scene(RTCDevice device, const ew_model *model, const ew_instance *instances,
                           size_t count)
{
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
    for (size_t i = 0; i < count; i++) {
        const ew_mesh *mesh = &model->meshes[instances[i].mesh];
        if (!mesh->triangle_count)
            continue;
        RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
        ew_vec3 *points =
            rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                    sizeof *points, mesh->vertex_count);
        for (uint32_t v = 0; v < mesh->vertex_count; v++)
            points[v] = ew_transform(&instances[i].matrix, mesh->positions[v]);
        memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                       sizeof(ew_triangle), mesh->triangle_count),
               mesh->triangles, mesh->triangle_count * sizeof(ew_triangle));
        rtcCommitGeometry(geometry);
        rtcAttachGeometryByID(scene, geometry, (unsigned)i);
        rtcReleaseGeometry(geometry);
    }
    rtcCommitScene(scene);
    return scene;
}

static struct RTCRayHit cast(RTCScene scene, ray along)
{
    ew_vec3 from = d3_round(along.origin), toward = d3_round(along.direction);
    struct RTCRayHit hit = {
        {from.x, from.y, from.z, 0, toward.x, toward.y, toward.z, 0, INFINITY, UINT32_MAX},
        {.geomID = RTC_INVALID_GEOMETRY_ID}};
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(scene, &context, &hit);
    return hit;
}

/* Corners are snapped to 1/256 of a pixel, so a few centres fall on the other side of an edge. */
static void compare_with_rays(const ew_model *model, ew_backend backend, bool ortho)
{
    ew_view view = ew_view_default();
    view.width = 290;
    view.height = 263;
    view.latitude = 24;
    view.longitude = -37;
    view.ortho = ortho;
    ew_camera camera = fit_camera(model, view);
    ew_aovs aovs;
    ew_selection all = ew_select_all(model);
    if (!render_aovs(&aovs, backend, model, &camera, all,
                     (ew_render_style){.shading = EW_SHADING_FLAT, .two_sided = true}))
        return;
    ew_instance *instances;
    size_t count, hits = 0, wrong = 0;
    ASSERT_OK(ew_model_flatten(&instances, &count, model, all.group, all.color));
    RTCDevice device = rtcNewDevice("threads=1");
    RTCScene scene = make_scene(device, model, instances, count);
    for (uint32_t i = 0; i < aovs.width * aovs.height; i++) {
        uint32_t column = i % aovs.width, row = i / aovs.width;
        ray along = ray_through(&camera, column + 0.5, row + 0.5);
        struct RTCRayHit found = cast(scene, along);
        if (found.hit.geomID == RTC_INVALID_GEOMETRY_ID) {
            wrong += aovs.ids[i] || aovs.depths[i];
            continue;
        }
        ew_vec3 normal = ew_unit((ew_vec3){found.hit.Ng_x, found.hit.Ng_y, found.hit.Ng_z});
        normal = ew_scale(normal, ew_dot(normal, d3_round(along.direction)) > 0 ? -1 : 1);
        hits++;
        wrong += aovs.ids[i] != instances[found.hit.geomID].part + 1 ||
                 fabsf(aovs.depths[i] - found.ray.tfar) > 2e-5f * found.ray.tfar ||
                 ew_dot(aovs.normals[i], ew_transform_vector(&camera.to_eye, normal)) < 0.999f;
    }
    printf("%s: %zu of %zu pixels differ from the rays\n", model->name, wrong, hits);
    ck_assert_uint_gt(hits, 5000);
    ck_assert_uint_le(wrong, hits / 100);
    rtcReleaseScene(scene);
    rtcReleaseDevice(device);
    free(instances);
    ew_aovs_free(&aovs);
}

START_TEST(samples_agree_with_rays)
{
    const char *name = _i & 4 ? "samples/models/lighthouse.mpd" : "samples/models/rover.mpd";
    compare_with_rays(load_model(source_path(name)), backends[_i & 1], _i & 2);
}
END_TEST

START_TEST(real_files_agree_with_rays)
{
    char library[4096], path[4096];
    snprintf(library, sizeof library, "%s/ldraw", getenv("EDGEWISE_DATA"));
    snprintf(path, sizeof path, "%s/%s", getenv("EDGEWISE_DATA"),
             _i & 2 ? "meshes/koala.obj" : "models/5920-1 - Island Racer.mpd");
    ew_loader *loader;
    ew_model *model;
    ASSERT_OK(
        ew_loader_new(&loader, &(ew_load_options){(const char *[]){library}, 1}, &test_error));
    ASSERT_OK(ew_model_load(&model, loader, path, &test_error));
    compare_with_rays(model, backends[_i & 1], false);
    ew_model_free(model);
    ew_loader_free(loader);
}
END_TEST

#endif

Suite *make_suite(void)
{
    TCase *tests = picture_case("aovs");
    tcase_add_loop_test(tests, a_deep_plane_has_the_depth_and_normal_of_its_equation, 0, 2);
    tcase_add_loop_test(tests, the_first_surface_counts_unless_it_is_wholly_clear, 0, 2);
#ifdef HAVE_EMBREE3_RTCORE_H
    tcase_add_loop_test(tests, samples_agree_with_rays, 0, 8);
    if (getenv("EDGEWISE_DATA"))
        tcase_add_loop_test(tests, real_files_agree_with_rays, 0, 4);
#else
    puts("skipped the rays: built without Embree 3 (libembree-dev)");
#endif
    Suite *suite = suite_create("aovs");
    suite_add_tcase(suite, tests);
    return suite;
}
