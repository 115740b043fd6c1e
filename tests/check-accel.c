/* The two-level BVH against brute force. */
#include "accel/ray.h"
#include "base/double3.h"
#include "tests/support/figures.h"

#include <stdlib.h>

#define RAYS 203 /* the last packet is not full */

/* Of barycentric coordinates: a ray this near to a side may hit or miss. */
#define DOUBT 0.03

static ew_instance_list list;
static ew_accel accel;

static void select_step(uint32_t step)
{
    ew_selection selection = ew_select_all(list.model);
    selection.step = step;
    ASSERT_OK(ew_instance_list_select(&list, &selection, &test_error));
    ASSERT_OK(ew_accel_select(&accel, &accel.scratch));
    ASSERT_OK(ew_accel_build_tlas(&accel, &accel.scratch));
}

static void start(const ew_model *model, ew_accel_options options)
{
    list = (ew_instance_list){model};
    ew_accel_init(&accel, &list, options);
    select_step(EW_NONE);
}

static void finish(void)
{
    ew_accel_free(&accel);
    free(list.items);
}

static const ew_model *load_rover(void)
{
    return load_model(source_path("samples/models/rover.mpd"));
}

static ew_vec3 point_in(ew_box box, uint64_t *seed)
{
    float x = random_between(seed, box.min.x, box.max.x);
    float y = random_between(seed, box.min.y, box.max.y);
    return (ew_vec3){x, y, random_between(seed, box.min.z, box.max.z)};
}

/* ---- Rays ---- */

/* The first half are narrow packets, and the rest run anywhere. */
static void make_rays(ew_ray rays[RAYS], uint64_t seed)
{
    ew_box box = accel.tlas.bounds;
    float size = ew_box_diagonal(box);
    ew_vec3 from = {0}, to = {0};
    for (int r = 0; r < RAYS; r++) {
        if (r % EW_LANES == 0 || r > RAYS / 2) {
            from = point_in(ew_box_pad(box, size / 4), &seed);
            to = point_in(box, &seed);
        }
        ew_vec3 aim = point_in(ew_box_pad((ew_box){to, to}, size / 100), &seed);
        rays[r] = (ew_ray){from, ew_unit(ew_sub(aim, from)), r % 3 ? 0 : size / 3,
                           r % 5 ? INFINITY : size / 2};
    }
}

typedef struct {
    double distance, inside; /* the least barycentric coordinate */
    bool is_back;
} crossing;

/* Cramer's rule in doubles, on the placed triangle. */
static crossing cross_triangle(ew_ray ray, const ew_instance *instance, uint32_t triangle)
{
    const ew_mesh *mesh = &list.model->meshes[instance->mesh];
    ew_double3 at[3], along = d3_of(ray.direction);
    for (int k = 0; k < 3; k++)
        at[k] = d3_sub(d3_of(ew_transform(&instance->matrix,
                                          mesh->positions[mesh->triangles[triangle].vertex[k]])),
                       d3_of(ray.origin));
    double weights[3], sum = 0;
    for (int k = 0; k < 3; k++)
        sum += weights[k] = d3_dot(along, d3_cross(at[(k + 1) % 3], at[(k + 2) % 3]));
    return (crossing){d3_determinant(at) / sum,
                      fmin(fmin(weights[0] / sum, weights[1] / sum), weights[2] / sum),
                      (sum > 0) == (ew_determinant(&instance->matrix) > 0)};
}

/* Even rays hit fronts, and odd ones backs. */
static bool takes_side(void *first_ray, size_t ray, const ew_hit *hit)
{
    return hit->is_back == (*(size_t *)first_ray + ray) % 2;
}

/* The distance of the closest sure hit, or INFINITY. */
static double closest_by_brute_force(ew_ray ray, size_t index, bool is_filtered, double rounding)
{
    double closest = INFINITY;
    for (const ew_instance *at = list.items; at < list.items + list.count; at++)
        for (uint32_t t = 0; ew_instance_shows(at, list.selection.step) &&
                             t < list.model->meshes[at->mesh].triangle_count;
             t++) {
            crossing found = cross_triangle(ray, at, t);
            if (found.inside > DOUBT && found.distance > ray.near + rounding &&
                found.distance < ray.far - rounding && (!is_filtered || found.is_back == index % 2))
                closest = fmin(closest, found.distance);
        }
    return closest;
}

static void check_rays(ew_ray_query query, size_t at_once)
{
    ew_ray rays[RAYS];
    ew_hit hits[RAYS];
    make_rays(rays, 11);
    size_t first;
    query.context = &first;
    for (first = 0; first < RAYS; first += at_once)
        ASSERT_OK(ew_accel_trace(hits + first, &accel, rays + first, at_once, query));
    double rounding = 1e-3 * ew_box_diagonal(accel.tlas.bounds);
    int hit_count = 0;
    for (size_t r = 0; r < RAYS; r++) {
        ew_hit hit = hits[r];
        double closest = closest_by_brute_force(rays[r], r, query.accepts, rounding);
        if (!hit.triangle) {
            ck_assert_msg(isinf(closest), "ray %zu misses what lies at %g", r, closest);
            continue;
        }
        hit_count++;
        uint32_t instance = accel.objects[hit.object].instances.first + hit.triangle->instance;
        crossing found = cross_triangle(rays[r], &list.items[instance], hit.triangle->index);
        ck_assert(ew_instance_shows(&list.items[instance], list.selection.step));
        ck_assert_double_gt(found.inside, -DOUBT);
        ck_assert_double_eq_tol(found.distance, hit.distance, rounding);
        ck_assert_int_eq(found.is_back, hit.is_back);
        ck_assert(hit.distance > rays[r].near && hit.distance < rays[r].far);
        ck_assert(!query.accepts || hit.is_back == r % 2);
        ck_assert(query.any_hit || hit.distance < closest + rounding);
    }
    ck_assert(hit_count > RAYS / 20 && hit_count < RAYS);
}

START_TEST(rays_agree_with_brute_force)
{
    start(_i & 8 ? load_pipe(2000, false) : load_rover(),
          (ew_accel_options){.joins_parts = _i & 4});
    check_rays((ew_ray_query){_i & 1, _i & 2 ? takes_side : NULL}, _i % 3 ? RAYS : 1);
    ck_assert(!(_i & 8) || accel.objects->geometry->rays.obbs);
}
END_TEST

START_TEST(placements_may_scale_and_mirror)
{
    static const ew_affine maps[] = {
        {{{4, 0, 0, 0}, {0, 4, 0, 0}, {0, 0, 4, 0}}},
        {{{-0.2f, 0, 0, 9}, {0, 0.2f, 0, 0}, {0, 0, 0.2f, 0}}},
        {{{0, 3, 1, 0}, {1, 0, 0, 0}, {0, 0, 0.5f, -9}}},
    };
    start(_i < 6 ? load_rover() : load_pipe(2000, false),
          (ew_accel_options){.joins_parts = _i % 2});
    for (ew_instance *at = list.items; at < list.items + list.count; at++)
        at->matrix = ew_affine_multiply(&maps[_i % 3], &at->matrix);
    select_step(EW_NONE);
    check_rays((ew_ray_query){0}, _i < 3 ? 1 : RAYS);
}
END_TEST

START_TEST(a_distant_ray_hits_a_part_whose_matrix_is_rounded)
{
    start(load_text("far.ldr", "1 4 0 0 0 1.001 0 0 0 1 0 0 0 1 brick-1x2.dat\n"),
          (ew_accel_options){.joins_parts = true});
    ck_assert_float_gt(accel.objects->matrix.row[0][0], 1);
    ew_hit hit;
    ew_ray ray = {{-1e5f, 10, 1}, {1, 0, 0}, 0, INFINITY};
    ASSERT_OK(ew_accel_trace(&hit, &accel, &ray, 1, (ew_ray_query){0}));
    ck_assert_float_eq_tol(hit.distance, 1e5f + accel.tlas.bounds.min.x, 0.1f);
}
END_TEST

START_TEST(blases_serve_later_selections)
{
    start(load_rover(), (ew_accel_options){.joins_parts = true});
    check_rays((ew_ray_query){0}, RAYS);
    size_t geometries = accel.geometries.count, objects = accel.object_count;
    ck_assert_uint_lt(geometries, objects);
    select_step(1);
    ck_assert_uint_lt(accel.object_count, objects);
    ck_assert_uint_eq(accel.geometries.count, geometries);
    check_rays((ew_ray_query){0}, RAYS);
}
END_TEST

/* ---- Objects ---- */

#define BRICK(color, x) "1 " #color " " #x " 0 0 1 0 0 0 1 0 0 0 1 brick-1x2.dat\n"

START_TEST(options_choose_objects_and_faces)
{
    const ew_model *model =
        load_text("row.ldr", BRICK(4, 0) BRICK(1, 0) BRICK(47, 100) BRICK(2, 200));
    start(model,
          (ew_accel_options){.joins_parts = true, .opaque_only = _i & 1, .skips_copies = _i & 2});
    ck_assert_uint_gt(list.count, 4);
    ck_assert_uint_eq(accel.object_count, _i & 2 ? 3 : 4);
    ck_assert_uint_eq(accel.geometries.count, _i & 1 ? 2 : 1);
    ck_assert(!accel.objects->geometry->has_rays);
    ew_hit hit;
    ew_ray along_row = {{50, 10, 1}, {1, 0, 0}, 0, INFINITY};
    ASSERT_OK(ew_accel_trace(&hit, &accel, &along_row, 1, (ew_ray_query){0}));
    ck_assert_uint_eq(hit.object, accel.object_count - (_i & 1 ? 1 : 2));
    ck_assert_float_eq_tol(hit.distance, model->totals.bounds.min.x + (_i & 1 ? 150 : 50), 1e-3f);
}
END_TEST

START_TEST(a_clear_instance_of_an_opaque_object_is_left_out)
{
    start(load_text("one.ldr", BRICK(4, 0)),
          (ew_accel_options){.joins_parts = true, .opaque_only = true});
    ck_assert_uint_gt(accel.objects->instances.count, 1);
    list.items[1].color.face.a = 128;
    ASSERT_OK(ew_accel_ray_blas(&accel, accel.objects->geometry));
    const ew_blas *blas = &accel.objects->geometry->rays;
    ck_assert_uint_gt(blas->triangle_count, 0);
    for (uint32_t i = 0; i < blas->triangle_count; i++)
        ck_assert_uint_ne(blas->triangles[i].instance, 1);
}
END_TEST

/* ---- Boxes ---- */

static bool boxes_meet(ew_box a, ew_box b)
{
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
           a.min.z <= b.max.z && b.min.z <= a.max.z;
}

START_TEST(box_queries_agree_with_brute_force)
{
    start(load_rover(), (ew_accel_options){0});
    uint64_t seed = 3, total = 0;
    for (int i = 0; i < 100; i++) {
        ew_vec3 centre = point_in(list.model->totals.bounds, &seed);
        float half = random_between(&seed, 0, 30);
        ew_box box = ew_box_pad((ew_box){centre, centre}, half);
        int count = 0;
        for (uint32_t object = 0; object < accel.object_count; object++)
            count += boxes_meet(box, accel.objects[object].bounds);
        ew_bvh_walk walk;
        ew_bvh_walk_start(&walk, &accel.tlas);
        ew_aabb_query query = {centre, {half, half, half}};
        for (uint32_t object; ew_accel_next_object(&object, &walk, ew_bvh_overlaps_aabb, &query);
             count--, total++)
            ck_assert(boxes_meet(box, accel.objects[object].bounds));
        ck_assert_int_eq(count, 0);
    }
    ck_assert_uint_gt(total, 100);
}
END_TEST

static unsigned every_branch(const ew_bvh_node *node, const void *query)
{
    (void)node, (void)query;
    return EW_ALL_LANES;
}

START_TEST(soa_leaves_hold_each_triangle_once)
{
    start(load_turned(1.5f, 24, 0.01f), (ew_accel_options){0});
    const ew_mesh *mesh = list.model->meshes;
    ew_blas *blas = &accel.objects->geometry->soa;
    ASSERT_OK(ew_blas_build_soa(blas, mesh, EW_ALL_FACES, &accel.arena, &accel.scratch));
    bool *seen = ew_arena_zeroed(&accel.arena, mesh->triangle_count, sizeof *seen);
    uint32_t count = 0;
    ew_bvh_walk walk;
    ew_bvh_walk_start(&walk, &blas->bvh);
    for (ew_range leaf; ew_bvh_walk_next(&leaf, &walk, every_branch, NULL);)
        for (uint32_t i = 0; i < leaf.count; i++, count++) {
            uint32_t triangle = blas->bvh.items[leaf.first + i];
            ck_assert(!seen[triangle]);
            seen[triangle] = true;
            const float *x = blas->rows + 9 * (size_t)leaf.first + i;
            for (int k = 0; k < 3; k++, x += 3 * leaf.count)
                ck_assert(ew_same_point((ew_vec3){x[0], x[leaf.count], x[2 * leaf.count]},
                                        mesh->positions[mesh->triangles[triangle].vertex[k]]));
        }
    ck_assert_uint_eq(count, mesh->triangle_count);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("accel");
    tcase_add_checked_fixture(tests, NULL, finish);
    tcase_add_loop_test(tests, rays_agree_with_brute_force, 0, 12);
    tcase_add_loop_test(tests, placements_may_scale_and_mirror, 0, 9);
    tcase_add_test(tests, a_distant_ray_hits_a_part_whose_matrix_is_rounded);
    tcase_add_test(tests, blases_serve_later_selections);
    tcase_add_loop_test(tests, options_choose_objects_and_faces, 0, 4);
    tcase_add_test(tests, a_clear_instance_of_an_opaque_object_is_left_out);
    tcase_add_test(tests, box_queries_agree_with_brute_force);
    tcase_add_test(tests, soa_leaves_hold_each_triangle_once);
    Suite *suite = suite_create("accel");
    suite_add_tcase(suite, tests);
    return suite;
}
