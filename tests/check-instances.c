/* The instance visitor, against a case worked by hand and against a plain recursion. */
#include "base/vec.h"
#include "scene/builder.h"
#include "scene/color.h"
#include "scene/visitor.h"
#include "tests/support/support.h"

#include <stdlib.h>

#define MESH EW_NONE

static ew_builder builder;

static void start_model(void)
{
    static const ew_vec3 corners[] = {{1, 0, 0}, {0, 2, 0}, {0, 0, 3}};
    uint32_t index;
    ASSERT_OK(ew_builder_start(&builder, "test"));
    ASSERT_OK(ew_builder_color(&index, &builder, EW_INHERITED));
    for (uint32_t rgb = 1; rgb < 3; rgb++)
        ASSERT_OK(ew_builder_color(&index, &builder, ew_color_direct(ew_rgba_opaque(rgb))));
    ew_mesh mesh = {corners, .vertex_count = 3, .drawn_vertex_count = 3,
                    .totals.bounds = {{0, 0, 0}, {1, 2, 3}}};
    ASSERT_OK(ew_builder_mesh(&index, &builder, &mesh));
}

static void free_model(void)
{
    ew_model_free(builder.model);
}

static ew_placement place(uint32_t group, uint32_t step)
{
    return group == MESH ? (ew_placement){EW_IDENTITY, .step = step}
                         : (ew_placement){EW_IDENTITY, group, 0, step, EW_PLACES_GROUP};
}

static uint32_t add_group(ew_group_kind kind, const ew_placement *placements, size_t count)
{
    static const ew_step steps[3];
    uint32_t group;
    ASSERT_OK(ew_builder_group(&group, &builder, "", kind, placements, count, steps, 3));
    return group;
}

#define GROUP(kind, ...)                                                                           \
    add_group(kind, (ew_placement[]){__VA_ARGS__}, EW_COUNT(((ew_placement[]){__VA_ARGS__})))

enum {
    STUD,
    BRICK,
    SHORTCUT,
    EMPTY,
    SUBMODEL,
    ROOT
};

static const ew_model *make_house(void)
{
    GROUP(EW_GROUP_DETAIL, place(MESH, 0));
    GROUP(EW_GROUP_PART, place(STUD, 0), place(MESH, 0));
    GROUP(EW_GROUP_PART, place(BRICK, 0), place(BRICK, 0));
    add_group(EW_GROUP_PART, NULL, 0);
    GROUP(EW_GROUP_MODEL, place(MESH, 0), place(BRICK, 2));
    GROUP(EW_GROUP_MODEL, place(STUD, 0), place(MESH, 0), place(SHORTCUT, 0), place(MESH, 1),
          place(EMPTY, 1), place(MESH, 1), place(SUBMODEL, 2));
    ew_placement hovering = place(BRICK, 0);
    ASSERT_OK(ew_builder_transient(&builder, &hovering, 1));
    ASSERT_OK(ew_builder_finish(&builder, &test_error));
    return builder.model;
}

/* A digit for each mesh. */
typedef struct {
    char parts[32], part_groups[32], groups[32], steps[32];
} trace;

static ew_status trace_mesh(void *context, const ew_visit *at)
{
    trace *seen = context;
    seen->parts[at->index] = (char)('0' + at->instance.part);
    seen->part_groups[at->index] = (char)('0' + at->part_group);
    seen->groups[at->index] = (char)('0' + at->group);
    seen->steps[at->index] = (char)('0' + at->instance.step);
    return EW_OK;
}

static trace trace_of(uint32_t group, uint32_t step, ew_visitor visitor)
{
    trace seen = {0};
    visitor.context = &seen;
    visitor.mesh = trace_mesh;
    ASSERT_OK(ew_visit_instances(builder.model, &(ew_selection){group, step, ew_color_default()},
                                 &EW_IDENTITY, &visitor));
    return seen;
}

START_TEST(a_part_has_one_number_for_all_its_meshes)
{
    make_house();
    trace seen = trace_of(ROOT, EW_EVERY_STEP, (ew_visitor){0});
    ck_assert_str_eq(seen.parts, "0011112345566");
    ck_assert_str_eq(seen.part_groups, "5522225541111");
    ck_assert_str_eq(seen.groups, "0501015540101");
    ck_assert_str_eq(seen.steps, "0000001122200");
    static const struct {
        uint32_t group, step;
        const char *parts;
    } cases[] = {{ROOT, EW_NONE, "00111123455"},
                 {ROOT, 0, "00111122"},
                 {ROOT, 1, "00111123"},
                 {SHORTCUT, EW_NONE, "0000"},
                 {EMPTY, EW_NONE, ""}};
    for (size_t i = 0; i < EW_COUNT(cases); i++) {
        seen = trace_of(cases[i].group, cases[i].step, (ew_visitor){0});
        ck_assert_str_eq(seen.parts, cases[i].parts);
    }
}
END_TEST

static bool is_stud(void *context, const ew_visit *parent, const ew_placement *placement)
{
    (void)context, (void)parent;
    return placement->flags & EW_PLACES_GROUP && placement->target == STUD;
}

static ew_status enter_models(void *context, const ew_visit *at)
{
    ck_assert_uint_eq(at->instance.mesh, EW_NONE);
    return at->model->groups[at->group].kind == EW_GROUP_MODEL
               ? ew_visit_children(at, &(ew_visitor){context, trace_mesh, enter_models})
               : EW_OK;
}

static ew_status fail_at_third(void *context, const ew_visit *at)
{
    ++*(int *)context;
    return at->index == 2 ? EW_IO_ERROR : EW_OK;
}

START_TEST(a_visitor_skips_and_stops)
{
    const ew_model *model = make_house();
    trace seen = trace_of(ROOT, EW_NONE, (ew_visitor){.skips = is_stud});
    ck_assert_str_eq(seen.parts, "0112345");
    seen = trace_of(ROOT, EW_NONE, (ew_visitor){.group = enter_models});
    ck_assert_str_eq(seen.groups, "5554");
    ck_assert_str_eq(seen.parts, "0123");
    int calls = 0;
    ew_selection all = ew_select_all(model);
    ck_assert_int_eq(
        ew_visit_instances(model, &all, &EW_IDENTITY, &(ew_visitor){&calls, fail_at_third}),
        EW_IO_ERROR);
    ck_assert_int_eq(calls, 3);
}
END_TEST

static const ew_model *make_random_tree(uint64_t seed)
{
    for (uint32_t g = 0; g < 7; g++) {
        ew_placement placements[4];
        for (size_t i = 0; i < EW_COUNT(placements); i++) {
            float angle = random_between(&seed, 0, 6), c = cosf(angle), s = sinf(angle);
            uint32_t target = (uint32_t)random_between(&seed, (float)g / 2, (float)g + 0.5f);
            placements[i] = place(target < g ? target : MESH, 0);
            placements[i].color = (uint32_t)random_between(&seed, 0, 2.9f);
            placements[i].matrix = (ew_affine){{{0, c, -s, angle}, {0, s, c, 1}, {1, 0, 0, -c}}};
        }
        add_group(g < 3 ? EW_GROUP_PART : EW_GROUP_MODEL, placements, EW_COUNT(placements));
    }
    ASSERT_OK(ew_builder_finish(&builder, &test_error));
    return builder.model;
}

/* Carries a point up the tree, where the visitor carries a matrix down. */
static size_t expand(ew_vec3 *points, uint32_t *colors, const ew_model *model, uint32_t group)
{
    size_t count = 0;
    for (uint32_t i = 0; i < model->groups[group].placements.count; i++) {
        const ew_placement *at = &model->placements[model->groups[group].placements.first + i];
        points[count] = model->meshes->positions[1];
        colors[count] = 0;
        size_t end =
            count + (at->flags ? expand(points + count, colors + count, model, at->target) : 1);
        for (; count < end; count++) {
            points[count] = ew_transform(&at->matrix, points[count]);
            colors[count] = colors[count] ? colors[count] : at->color;
        }
    }
    return count;
}

START_TEST(flattening_matches_a_plain_recursion)
{
    static ew_vec3 points[1 << 14];
    static uint32_t colors[1 << 14];
    const ew_model *model = make_random_tree((uint64_t)_i + 1);
    uint32_t root = model->group_count - 1;
    ew_instance *instances;
    size_t count;
    ASSERT_OK(ew_model_flatten(&instances, &count, model, root, EW_INHERITED));
    ck_assert_uint_eq(count, expand(points, colors, model, root));
    for (size_t i = 0; i < count; i++) {
        ew_vec3 point = ew_transform(&instances[i].matrix, model->meshes->positions[1]);
        ck_assert(ew_length(ew_sub(point, points[i])) < 1e-4f);
        ck_assert_uint_eq(instances[i].color.code, model->colors[colors[i]].code);
        ck_assert_uint_le(instances[i].part - (i ? instances[i - 1].part : 0), i > 0);
    }
    free(instances);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("instances");
    tcase_add_checked_fixture(tests, start_model, free_model);
    tcase_add_test(tests, a_part_has_one_number_for_all_its_meshes);
    tcase_add_test(tests, a_visitor_skips_and_stops);
    tcase_add_loop_test(tests, flattening_matches_a_plain_recursion, 0, 8);
    Suite *suite = suite_create("instances");
    suite_add_tcase(suite, tests);
    return suite;
}
