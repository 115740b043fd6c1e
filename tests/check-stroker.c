/* The stroker against closed forms, and its painter against brute force. */
#include "lines/stroke/stroker.h"
#include "lines/stroke/tessellate.h"
#include "tests/support/support.h"

#include <stdlib.h>

static double triangle_area(const double x[3], const double y[3])
{
    return fabs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])) / 2;
}

/* ---- Segments ---- */

typedef struct {
    ew_vec2x8 span;
    double areas[EW_LANES];
} segment_areas;

static ew_status add_lane_areas(void *context, const ew_stroke_corner corners[3])
{
    segment_areas *sums = context;
    for (int lane = 0; lane < EW_LANES; lane++) {
        double x[3], y[3];
        for (int k = 0; k < 3; k++) {
            const ew_stroke_corner *at = &corners[k];
            x[k] = sums->span.x[lane] * at->end + at->along.x[lane] + at->aside.x[lane];
            y[k] = sums->span.y[lane] * at->end + at->along.y[lane] + at->aside.y[lane];
        }
        sums->areas[lane] += triangle_area(x, y);
    }
    return EW_OK;
}

/* The triangles of a lone segment do not overlap, whether or not its ends are corners. */
START_TEST(segments_have_their_area)
{
    /* Of a line 10 wide. Six chords to a round cap make a dodecagon. */
    static const struct {
        int cap;
        float overhang;
        double area;
    } ends[] = {{EW_CAP_BUTT, 0, 0},
                {EW_CAP_BUTT, 0.5f, 50},
                {EW_CAP_SQUARE, 0, 100},
                {EW_CAP_ROUND, 0, 75}};
    uint64_t seed = 1 + (uint64_t)_i;
    segment_areas sums = {0};
    for (int lane = 1; lane < EW_LANES; lane++) {
        sums.span.x[lane] = random_between(&seed, -50, 50);
        sums.span.y[lane] = random_between(&seed, -50, 50);
    }
    ew_tessellator out = {add_lane_areas, &sums, 0.53f, .has_joins = _i % 2};
    ASSERT_OK(ew_tessellate_segments(out, sums.span, 5, ends[_i / 2].cap, ends[_i / 2].overhang));
    ck_assert_double_eq(sums.areas[0], 0);
    for (int lane = 1; lane < EW_LANES; lane++) {
        double length = hypotf(sums.span.x[lane], sums.span.y[lane]);
        ck_assert_double_eq_tol(sums.areas[lane], 10 * length + ends[_i / 2].area, 1e-3);
    }
}
END_TEST

/* ---- Dashes ---- */

static ew_status add_area(void *sum, const ew_stroke_point p[3])
{
    *(double *)sum +=
        triangle_area((double[]){p[0].x, p[1].x, p[2].x}, (double[]){p[0].y, p[1].y, p[2].y});
    return EW_OK;
}

static double length_that_is_on(const float stipple[EW_MAX_STIPPLE], double length)
{
    double on = 0;
    for (int i = 0; length > 0; i = (i + 1) % EW_MAX_STIPPLE) {
        on += i % 2 ? 0 : fmin(stipple[i], length);
        length -= stipple[i];
    }
    return on;
}

START_TEST(a_stipple_runs_on_from_segment_to_segment)
{
    uint64_t seed = 20 + (uint64_t)_i;
    ew_pass style = {.line_width = 2, .join = EW_JOIN_BEVEL, .cap = EW_CAP_BUTT};
    for (int i = 0; i < 2 * (1 + _i % 4); i++)
        style.stipple[i] = i == 2 + _i / 4 ? 0 : random_between(&seed, 1, 9);
    ew_stroke_point points[40] = {{0, 5}};
    for (size_t i = 1; i < EW_COUNT(points); i++)
        points[i] = (ew_stroke_point){points[i - 1].x + random_between(&seed, 0, 20), 5};
    for (size_t count = 2; count <= EW_COUNT(points); count++) {
        double area = 0;
        ASSERT_OK(ew_stroke(&(ew_stroker){&style, 1000, 10, add_area, &area}, points, count));
        ck_assert_double_eq_tol(area / 2, length_that_is_on(style.stipple, points[count - 1].x),
                                1e-6);
    }
}
END_TEST

/* ---- Painting ---- */

static double distance_to(const ew_path_point ends[2], double x, double y)
{
    double dx = (double)ends[1].x - ends->x, dy = (double)ends[1].y - ends->y;
    x -= ends->x;
    y -= ends->y;
    double t = fmin(fmax((x * dx + y * dy) / fmax(dx * dx + dy * dy, DBL_MIN), 0), 1);
    return hypot(x - t * dx, y - t * dy);
}

static ew_path_point point_from(float x, float y, float reach, float angle, bool on_grid)
{
    if (!on_grid)
        return (ew_path_point){.x = x + reach * cosf(angle), .y = y + reach * sinf(angle)};
    return (ew_path_point){.x = roundf(2 * (x + reach * roundf(cosf(angle)))) / 2,
                           .y = roundf(2 * (y + reach * roundf(sinf(angle)))) / 2};
}

/* Segments of every length from none to the widest picture's, some beyond its edges. With odd _i
 * they lie on a grid, so that the edges of triangles run through the centres of pixels. */
START_TEST(painting_follows_the_distance_to_the_line)
{
    static const float widths[] = {0.4f, 1, 2.5f, 9, 64};
    static const float lengths[] = {0, 1e-4f, 0.01f, 0.5f, 3, 30, 30, EW_MAX_IMAGE_SIDE};
    enum {
        WIDTH = 90,
        HEIGHT = 70
    };
    uint64_t seed = 40 + (uint64_t)_i;
    for (size_t trial = 0; trial < 4 * EW_COUNT(lengths); trial++) {
        ew_path_point points[12];
        uint32_t count = 2 + trial % 11;
        float x = random_between(&seed, -5, WIDTH + 5), y = random_between(&seed, -5, HEIGHT + 5);
        float angle = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (i % 2 == 0) /* the next segment passes through x, y */
                angle = random_between(&seed, 0, 2 * M_PI);
            float reach = lengths[trial % EW_COUNT(lengths)] / (i % 2 ? 2 : -2);
            points[i] = point_from(x, y, reach, angle, _i % 2);
        }
        ew_path path = {{0, count}, .visible = true};
        ew_drawing drawing = {.paths = &path, .path_count = 1, .points = points};
        ew_page page = {&drawing, 1, .ink = {0, 0, 0, 255}, .line_width = widths[_i / 2]};
        ew_rgba pixels[HEIGHT][WIDTH] = {0};
        ASSERT_OK(ew_page_paint(&(ew_image){pixels[0], WIDTH, HEIGHT}, &page, false));
        double worst = 0;
        for (int row = 0; row < HEIGHT; row++)
            for (int column = 0; column < WIDTH; column++) {
                double nearest = INFINITY;
                for (uint32_t i = 0; i + 1 < count; i++)
                    nearest = fmin(nearest, distance_to(&points[i], column + 0.5, row + 0.5));
                double coverage =
                    fmin(fmax(page.line_width / 2 + 0.5 - nearest, 0), fmin(page.line_width, 1));
                worst = fmax(worst, fabs(pixels[row][column].a - 255 * coverage));
            }
        ck_assert_msg(worst < 2, "trial %zu is out by %g levels", trial, worst);
    }
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("stroker");
    tcase_add_loop_test(tests, segments_have_their_area, 0, 8);
    tcase_add_loop_test(tests, a_stipple_runs_on_from_segment_to_segment, 0, 8);
    tcase_add_loop_test(tests, painting_follows_the_distance_to_the_line, 0, 10);
    Suite *suite = suite_create("stroker");
    suite_add_tcase(suite, tests);
    return suite;
}
