/* The built-in warps, against closed forms and finite differences. */
#include "base/double3.h"
#include "base/status.h"
#include "tests/support/support.h"

#include <string.h>

static const ew_camera camera = {.to_eye = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, -4}}},
                                 .eye = {0, 0, 4},
                                 .direction = {0, 0, -1},
                                 .focal = 200,
                                 .near = 0.1f,
                                 .far = 10,
                                 .width = 300,
                                 .height = 200};

static ew_warp parsed(const char *spec)
{
    ew_warp warp;
    ASSERT_OK(ew_warp_parse(&warp, spec, &camera, &test_error));
    return warp;
}

static ew_warped applied(const ew_warp *warp, ew_double3 point)
{
    ew_warped result;
    ck_assert(warp->apply(&result, warp, point));
    return result;
}

static const struct {
    const char *spec;
    ew_double3 from, to;
} known[] = {
    {"twist:axis=y,rate=45", {0, 2, 1}, {1, 2, 0}},
    {"twist:axis=x,rate=90", {1, 1, 0}, {1, 0, 1}},
    {"twist:axis=-Z, rate=90, centre=5,0,0", {6, 0, 1}, {5, 1, 1}},
    {"bend:axis=x,toward=z,rate=90", {1, 7, 0}, {2 / M_PI, 7, 2 / M_PI}},
    {"bend:rate=-180", {0, 1, 3}, {-2 / M_PI, 0, 3}},
    {"bend:rate=0", {1, 2, 3}, {1, 2, 3}},
    {"taper:axis=y,rate=-0.25", {2, 2, 4}, {1, 2, 2}},
    {"cylinder:radius=2", {M_PI, 5, 1}, {3, 5, -2}},
    {"cylinder:axis=z,radius=1", {M_PI, 0, 5}, {0, -2, 5}},
    {"sphere:radius=2", {M_PI, M_PI / 2, 0}, {M_SQRT2, M_SQRT2, -2}},
    {"wave:amplitude=3,length=8", {2, 1, 1}, {2, 4, 1}},
    {"wave:axis=y,toward=z,amplitude=3,length=8,phase=90", {1, 4, 0}, {1, 4, -3}},
    {"fisheye:center=1,1,radius=2,magnification=3", {1.000001, 1, 0}, {1.000003, 1, 0}},
    {"fisheye:radius=2,magnification=3", {1, 0, 1.8}, {1, 0, 1.8}},
    {"fisheye:axis=z,radius=2,magnification=0.5", {2e-5, 0, 9}, {1e-5, 0, 9}},
    {"screen-fisheye:centre=200,50,radius=40,magnification=4", {1.00001, 1, 0}, {1.00004, 1, 0}},
    {"move:by=1,2,3", {1, 1, 1}, {2, 3, 4}},
    {"scale:by=2,centre=1,1,1", {2, 3, 4}, {3, 5, 7}},
    {"turn:axis=1,1,1,angle=120", {1, 2, 3}, {3, 1, 2}},
    {"affine:matrix=1,2,0,10,0,1,0,20,0,0,-1,30", {1, 1, 1}, {13, 21, 29}},
};

START_TEST(points_go_where_the_manual_says)
{
    ew_warp warp = parsed(known[_i].spec);
    ew_double3 at = applied(&warp, known[_i].from).position;
    ck_assert_msg(d3_length(d3_sub(at, known[_i].to)) < 1e-9, "%s gives %g %g %g", known[_i].spec,
                  at.x, at.y, at.z);
}
END_TEST

/* Each is regular from -1.5 to 1.5 on every axis. */
static const char *const general[] = {
    "twist:axis=1,2,3,rate=-70,centre=0.3,0,1",
    "bend:axis=1,0,1,toward=0,1,1,rate=20",
    "taper:axis=0,2,1,rate=0.4",
    "cylinder:axis=x,radius=-2",
    "sphere:axis=0.1,1,0,radius=2",
    "wave:axis=1,1,0,toward=z,amplitude=0.3,length=1.1,phase=20",
    "fisheye:centre=0.1,0.2,0.3,radius=1.2,magnification=5",
    "fisheye:axis=1,0,2,radius=1,magnification=0.3",
    "screen-fisheye:centre=170,90,radius=50,magnification=3",
    "screen-fisheye:centre=110,120,radius=50,magnification=0.4",
    "affine:matrix=1,2,0,0,0,1,3,0,1,0,1,0",
};

static ew_double3 random_point(uint64_t *seed, float reach)
{
    float x = random_between(seed, -reach, reach), y = random_between(seed, -reach, reach);
    return (ew_double3){x, y, random_between(seed, -reach, reach)};
}

START_TEST(derivatives_and_their_bounds_hold)
{
    const double step = 1e-5;
    ew_warp warp = parsed(general[_i]);
    uint64_t seed = 6;
    double worst_jacobian = 0, worst_stretch = 0, worst_curvature = 0;
    for (int i = 0; i < 4000; i++) {
        ew_double3 centre = random_point(&seed, 1), way = d3_unit(random_point(&seed, 1));
        double radius = i % 2 ? random_between(&seed, 0.001f, 0.4f) : 0.001;
        ew_double3 point = d3_step(centre, d3_unit(random_point(&seed, 1)), radius * 0.9);
        ew_warped before, after;
        warp.apply(&before, &warp, d3_step(point, way, -step));
        warp.apply(&after, &warp, d3_step(point, way, step));
        ew_double3 slope = d3_scale(d3_sub(after.position, before.position), 0.5 / step);
        ew_double3 early = d3_times(before.along, way), late = d3_times(after.along, way);
        ew_nonlinearity bounds = warp.nonlinearity(&warp, centre, radius);
        worst_jacobian =
            fmax(worst_jacobian, d3_length(d3_sub(slope, d3_mix(early, .5, late, .5))));
        worst_stretch = fmax(worst_stretch, d3_length(slope) / bounds.stretch);
        worst_curvature = fmax(worst_curvature, d3_length(d3_sub(late, early)) / (2 * step) /
                                                    (bounds.curvature + 1e-9));
    }
    ck_assert_double_lt(worst_jacobian, 1e-6);
    ck_assert_double_lt(worst_stretch, 1.000001);
    ck_assert_double_lt(worst_curvature, 1.000001);
}
END_TEST

START_TEST(a_lens_never_folds)
{
    ew_warp warp =
        parsed(_i ? "fisheye:radius=1,magnification=1000" : "fisheye:radius=1,magnification=0.001");
    double last = 0;
    for (int i = 1; i <= 1100; i++) {
        double x = applied(&warp, (ew_double3){i / 1000.0, 0, 0}).position.x;
        ck_assert_double_gt(x, last);
        last = x;
    }
    ck_assert_double_eq(last, 1.1);
}
END_TEST

static const char *const faults[][2] = {
    {"", "there is no warp"},
    {"twirl:rate=1", "there are twist, bend"},
    {"twist", "needs rate"},
    {"twist:rate", "must be a number"},
    {"twist:rate=1,5", "must be a number"},
    {"twist:rate=nan", "must be a number"},
    {"twist:rate=1e999", "must be a number"},
    {"twist:rate=1deg", "must be a number"},
    {"twist:rate=1,rate=2", "twice"},
    {"twist:rate=1,radius=2", "not 'radius'"},
    {"twist:rate=1,axis=w", "axis must be"},
    {"twist:rate=1,axis=0,0,0", "axis must be"},
    {"bend:rate=1,axis=x,toward=-x", "along the axis"},
    {"move:by=1", "by must be"},
    {"scale:by=1,0,1", "singular"},
    {"affine:matrix=1,2,3,0,2,4,6,0,0,0,1,0", "singular"},
    {"affine:matrix=1,0,0,0,0,1,0,0,0,0,1", "three rows"},
    {"sphere:radius=0", "singular"},
    {"wave:amplitude=1,length=0", "length"},
    {"fisheye:radius=1,magnification=0", "singular"},
    {"fisheye:radius=-1,magnification=2", "radius"},
};

START_TEST(bad_specs_name_their_fault)
{
    ew_warp warp;
    ck_assert_int_eq(ew_warp_parse(&warp, faults[_i][0], NULL, &test_error), EW_BAD_ARGUMENT);
    ck_assert_msg(strstr(test_error.text, faults[_i][1]), "%s: %s", faults[_i][0], test_error.text);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("warps");
    TCase *cases = tcase_create("warps");
    tcase_add_loop_test(cases, points_go_where_the_manual_says, 0, EW_COUNT(known));
    tcase_add_loop_test(cases, derivatives_and_their_bounds_hold, 0, EW_COUNT(general));
    tcase_add_loop_test(cases, a_lens_never_folds, 0, 2);
    tcase_add_loop_test(cases, bad_specs_name_their_fault, 0, EW_COUNT(faults));
    suite_add_tcase(suite, cases);
    return suite;
}
