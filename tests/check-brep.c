/* Tessellated spheres, cylinders and tori against their closed forms. */
#include "base/double3.h"
#include "base/status.h"
#include "tests/support/support.h"

#include <stdlib.h>

#define RADIUS 10.0
#define HEIGHT 30.0
#define TUBE 3.0

#define SAMPLES 6 /* along each side of a triangle */

/* The signed distance from a solid. */
typedef double distance_field(ew_double3 at);

static double from_sphere(ew_double3 at)
{
    return d3_length(at) - RADIUS;
}

static double from_cylinder(ew_double3 at)
{
    return fmax(hypot(at.x, at.y) - RADIUS, fabs(at.z - HEIGHT / 2) - HEIGHT / 2);
}

static double from_torus(ew_double3 at)
{
    return hypot(hypot(at.x, at.y) - RADIUS, at.z) - TUBE;
}

static const struct {
    const char *file;
    distance_field *distance;
    double area, volume;
} solids[] = {
    {"tests/brep/sphere.step", from_sphere, 4 * M_PI *RADIUS *RADIUS,
     4 * M_PI *RADIUS *RADIUS *RADIUS / 3},
    {"tests/brep/cylinder.step", from_cylinder, 2 * M_PI *RADIUS *(RADIUS + HEIGHT),
     M_PI *RADIUS *RADIUS *HEIGHT},
    {"tests/brep/torus.step", from_torus, 4 * M_PI *M_PI *RADIUS *TUBE,
     2 * M_PI *M_PI *RADIUS *TUBE *TUBE},
};

static ew_double3 gradient(distance_field *distance, ew_double3 at)
{
    double step = 1e-8, here = distance(at);
    return d3_unit((ew_double3){distance((ew_double3){at.x + step, at.y, at.z}) - here,
                                distance((ew_double3){at.x, at.y + step, at.z}) - here,
                                distance((ew_double3){at.x, at.y, at.z + step}) - here});
}

static ew_double3 point_of(const ew_mesh *mesh, ew_triangle triangle, int first, double u, double v)
{
    ew_double3 sum = {0};
    double weights[] = {1 - u - v, u, v};
    for (int k = 0; k < 3; k++)
        sum = d3_add(
            sum, d3_scale(d3_of(mesh->positions[triangle.vertex[(first + k) % 3]]), weights[k]));
    return sum;
}

static double farthest_sample(const ew_mesh *mesh, distance_field *distance)
{
    double farthest = 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        for (int u = 0; u <= SAMPLES; u++)
            for (int v = 0; u + v <= SAMPLES; v++) {
                ew_double3 at =
                    point_of(mesh, mesh->triangles[t], 0, (double)u / SAMPLES, (double)v / SAMPLES);
                farthest = fmax(farthest, fabs(distance(at)));
            }
    return farthest;
}

/* Each is compared a little way into its triangle, which at an edge picks the face. */
static double worst_normal(const ew_mesh *mesh, distance_field *distance)
{
    double worst = 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        for (int k = 0; k < 3; k++) {
            ew_double3 exact =
                gradient(distance, point_of(mesh, mesh->triangles[t], k, 2e-3, 2e-3));
            ew_vec3 stored = ew_normal_unpack(mesh->normals[mesh->triangles[t].vertex[k]]);
            worst = fmax(worst, d3_length(d3_sub(d3_unit(d3_of(stored)), exact)));
        }
    return worst;
}

static int compare_sides(const void *a, const void *b)
{
    return memcmp(a, b, 2 * sizeof(ew_vec3));
}

/* Whether each side has a twin that runs the other way. */
static bool is_watertight(const ew_mesh *mesh)
{
    size_t count = 3 * (size_t)mesh->triangle_count;
    ew_vec3(*sides)[2] = calloc(count + 1, sizeof *sides);
    for (size_t s = 0; s < count; s++)
        for (size_t end = 0; end < 2; end++)
            sides[s][end] = mesh->positions[mesh->triangles[s / 3].vertex[(s + end) % 3]];
    qsort(sides, count, sizeof *sides, compare_sides);
    size_t s = 0;
    while (s < count && bsearch((ew_vec3[]){sides[s][1], sides[s][0]}, sides, count, sizeof *sides,
                                compare_sides))
        s++;
    free(sides);
    return s == count;
}

/* The first round of each solid takes the default, which is 1/2000 of its diagonal. */
START_TEST(the_tolerance_is_kept)
{
    uint64_t seed = 1000 + _i;
    size_t which = _i % EW_COUNT(solids);
    ew_load_options options = ew_load_default();
    options.tolerance = which == (size_t)_i ? 0 : pow(10, random_between(&seed, -2.8f, 0.5f));
    ew_loader *loader;
    ew_model *model;
    ASSERT_OK(ew_loader_new(&loader, &options, &test_error));
    ASSERT_OK(ew_model_load(&model, loader, source_path(solids[which].file), &test_error));
    ck_assert(model->flags & EW_TESSELLATED && !model->note_count && model->mesh_count == 1);

    const ew_mesh *mesh = model->meshes;
    double tolerance =
        options.tolerance ? options.tolerance : 1.1 * ew_box_diagonal(model->totals.bounds) / 2000;
    double farthest = farthest_sample(mesh, solids[which].distance);
    ck_assert_double_le(farthest, tolerance);
    ck_assert_double_ge(farthest, fmin(tolerance, 0.05) / 4);
    ck_assert_double_le(worst_normal(mesh, solids[which].distance), 0.005);
    ck_assert_double_eq_tol(model->totals.area, solids[which].area,
                            solids[which].area * farthest / TUBE);
    ck_assert_double_eq_tol(model->totals.signed_volume, solids[which].volume,
                            solids[which].area * farthest);
    ck_assert(is_watertight(mesh));
    ck_assert(!mesh->crease_count && mesh->pair_count);
    ew_model_free(model);
    ew_loader_free(loader);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("brep");
    TCase *tests = tcase_create("all");
    tcase_add_loop_test(tests, the_tolerance_is_kept, 0, 18);
    suite_add_tcase(suite, tests);
    return suite;
}
