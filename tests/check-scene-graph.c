/* Scene graphs against a direct flattening, and readers in a process of their own. */
#include "read/formats/scene_graph.h"
#include "tests/support/support.h"

#include <signal.h>
#include <stdlib.h>

#define NODES 7
#define MOST_CHILDREN 3

static ew_arena scratch;
static ew_builder builder;
static ew_source source;
static ew_importer importer;
static ew_double3 shape_offset;

static void start(ew_double3 origin)
{
    ew_model_free(builder.model);
    ASSERT_OK(ew_builder_start(&builder, "scene"));
    builder.model->origin = origin;
    source = (ew_source){&builder,        &test_error,    .crease_degrees = 30, .scratch = &scratch,
                         .name = "scene", .path = "scene"};
    ASSERT_OK(ew_importer_start(&importer, &source, EW_UP_Y, 1));
}

static ew_double3 corner_of(uint32_t shape, int k)
{
    return d3_add(shape_offset, (ew_double3){k == 1, (k == 2) * (1.0 + shape), k == 0});
}

static ew_status read_triangle(void *context, uint32_t shape)
{
    ew_face_vertex corners[3];
    for (uint32_t k = 0; k < 3; k++) {
        EW_TRY(ew_importer_add_point(context, corner_of(shape, (int)k)));
        corners[k] = (ew_face_vertex){k, EW_NONE, EW_NONE, EW_NONE};
    }
    return ew_importer_add_polygon(context, corners, 3, EW_PLAIN_FACES);
}

/* The last node is the root. */
static ew_status import(const ew_scene_node *nodes, uint32_t count)
{
    ew_scene_graph graph = {nodes, count, count - 1, read_triangle, &importer};
    EW_TRY(ew_import_scene(&importer, &graph));
    return ew_source_finish_mesh(&source);
}

/* A shear, a mirrored quarter turn, or a mere move. */
static ew_pose random_pose(uint64_t *seed)
{
    ew_pose pose = EW_IDENTITY_POSE;
    float kind = random_between(seed, 0, 3);
    for (int i = 0; kind < 1 && i < 9; i++)
        pose.linear.row[i / 3][i % 3] += random_between(seed, -0.6f, 0.6f);
    if (kind > 2)
        pose.linear = (ew_affine){{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}};
    pose.position = (ew_double3){random_between(seed, -2, 2), random_between(seed, -2, 2),
                                 random_between(seed, -2, 2)};
    return pose;
}

typedef struct {
    ew_double3 corner_sum; /* about the origin, and weighted by the red of each triangle */
    uint64_t triangles;
    double area;
} moments;

static void flatten(moments *sum, const ew_scene_node *nodes, uint32_t index, ew_pose pose, int red)
{
    const ew_scene_node *node = &nodes[index];
    ew_double3 at[3];
    for (int k = 0; node->shape != EW_NONE && k < 3; k++) {
        at[k] = d3_sub(ew_pose_point(&pose, corner_of(node->shape, k)), builder.model->origin);
        sum->corner_sum = d3_step(sum->corner_sum, at[k], red);
    }
    if (node->shape != EW_NONE) {
        sum->triangles++;
        sum->area += d3_length(d3_cross(d3_sub(at[1], at[0]), d3_sub(at[2], at[0]))) / 2;
    }
    for (const ew_scene_child *c = node->children; c < node->children + node->child_count; c++)
        flatten(sum, nodes, c->node, ew_pose_multiply(&pose, &c->pose),
                c->color.a ? c->color.r : red);
}

static void assert_as_flattened(const ew_scene_node *nodes, uint32_t count)
{
    const ew_model *model = builder.model;
    moments wanted = {0};
    flatten(&wanted, nodes, count - 1, EW_IDENTITY_POSE, 1);
    ck_assert_uint_eq(model->totals.triangles, wanted.triangles);
    ck_assert_double_eq_tol(model->totals.area, wanted.area, 1e-4 * wanted.area + 1e-9);
    ew_instance *instances;
    size_t instance_count;
    ASSERT_OK(ew_model_flatten(&instances, &instance_count, model, model->group_count - 1,
                               ew_color_direct((ew_rgba){1, 0, 0, 255})));
    for (const ew_instance *at = instances; at < instances + instance_count; at++)
        for (int k = 0; k < 3; k++) {
            ew_vec3 corner = ew_transform(&at->matrix, model->meshes[at->mesh].positions[k]);
            wanted.corner_sum = d3_step(wanted.corner_sum, d3_of(corner), -at->color.face.r);
        }
    free(instances);
    ck_assert_double_le(d3_length(wanted.corner_sum), 1e-3 * (double)wanted.triangles);
}

START_TEST(any_graph_comes_out_as_if_flattened)
{
    uint64_t seed = 77 + (uint64_t)_i;
    ew_scene_node nodes[NODES];
    ew_scene_child children[NODES][MOST_CHILDREN];
    for (int n = 0; n < NODES; n++) {
        size_t count = n ? (size_t)random_between(&seed, 1, MOST_CHILDREN + 1) : 0;
        for (size_t c = 0; c < count; c++)
            children[n][c] = (ew_scene_child){
                (uint32_t)random_between(&seed, 0, (float)n),
                random_pose(&seed),
                {(uint8_t)(2 + c), 0, 0, random_between(&seed, 0, 1) < 0.3f ? 255 : 0}};
        nodes[n] = (ew_scene_node){random_between(&seed, 0, 1) < 0.6f ? "node" : NULL,
                                   n && random_between(&seed, 0, 1) < 0.5f ? EW_NONE : n % 2u,
                                   children[n], count};
    }
    start((ew_double3){0});
    ASSERT_OK(import(nodes, NODES));
    assert_as_flattened(nodes, NODES);
}
END_TEST

START_TEST(far_shapes_and_nodes_keep_their_precision)
{
    const ew_double3 far = {4e8, 5e7, -3e6}, near = {0.125, 0, 0};
    bool is_brought_back = _i == 2;
    shape_offset = _i ? far : (ew_double3){0};
    ew_double3 move = _i ? (ew_double3){0} : far;
    ew_scene_child pair[] = {{0, {EW_IDENTITY, move}}, {0, {EW_IDENTITY, d3_add(move, near)}}};
    ew_scene_child top = {1, {EW_IDENTITY, d3_scale(far, -is_brought_back)}};
    ew_scene_node nodes[] = {{"part", 0}, {"site", EW_NONE, pair, 2}, {NULL, EW_NONE, &top, 1}};
    start((ew_double3){0});
    builder.may_stop = true;
    ASSERT_OK(import(nodes, 3));
    ck_assert(builder.has_stopped != is_brought_back);
    if (builder.has_stopped) {
        start(builder.shift);
        ASSERT_OK(import(nodes, 3));
    }
    assert_as_flattened(nodes, 3);
    ck_assert_uint_eq(builder.model->note_count, 0);
}
END_TEST

START_TEST(names_become_parts_and_submodels)
{
    ew_scene_child hand = {0, EW_IDENTITY_POSE};
    ew_scene_child arms[] = {{1, EW_IDENTITY_POSE}, {1, EW_IDENTITY_POSE}, {2, EW_IDENTITY_POSE}};
    ew_scene_node nodes[] = {
        {"hand", 0}, {"arm", 1, &hand, 1}, {"Arm", EW_NONE, &hand, 1}, {NULL, EW_NONE, arms, 3}};
    start((ew_double3){0});
    ASSERT_OK(import(nodes, 4));
    const ew_model *model = builder.model;
    ck_assert_uint_eq(model->mesh_count, 2);
    ck_assert_uint_eq(model->groups[ew_model_find_group(model, "hand")].kind, EW_GROUP_PART);
    ck_assert_uint_eq(model->groups[ew_model_find_group(model, "arm")].placements.count, 2);
    ck_assert_uint_eq(model->groups[ew_model_find_group(model, "arm (2)")].placements.count, 1);
}
END_TEST

START_TEST(cycles_and_explosions_are_refused)
{
    static ew_scene_node nodes[EW_MAX_NESTING + 1];
    static ew_scene_child children[EW_COUNT(nodes)][2];
    for (uint32_t n = 0; n < EW_COUNT(nodes); n++) {
        children[n][0] = children[n][1] = (ew_scene_child){n ? n - 1 : 5, EW_IDENTITY_POSE};
        nodes[n] = (ew_scene_node){"node", 0, children[n], n || _i == 0 ? 1 + (_i == 1) : 0};
    }
    start((ew_double3){0});
    ck_assert_int_eq(import(nodes, _i == 2 ? EW_COUNT(nodes) : 60),
                     _i ? EW_OVER_LIMIT : EW_BAD_INPUT);
    ck_assert_ptr_nonnull(
        strstr(test_error.text, (const char *[]){"holds itself", "instances", "nest"}[_i]));
}
END_TEST

/* ---- Isolation ---- */

static int fate;

static ew_status read_fatefully(ew_source *given)
{
    if (fate == 0)
        raise(SIGSEGV);
    if (fate == 1)
        abort();
    if (fate == 2)
        exit(0);
    if (fate == 3)
        return EW_SOURCE_FAIL(given, EW_OVER_LIMIT, "is too much");
    return ew_import_scene(
        &importer, &(ew_scene_graph){&(ew_scene_node){NULL, 0}, 1, 0, read_triangle, &importer});
}

START_TEST(a_reader_that_crashes_is_only_an_error)
{
    FILE *pending = fopen(scratch_path("pending"), "w+");
    fputs("once", pending);
    signal(SIGCHLD, _i ? SIG_IGN : SIG_DFL);
    for (fate = 0; fate < 5; fate++) {
        start((ew_double3){0});
        ew_status status = ew_read_isolated(&source, read_fatefully, "The parser");
        ck_assert_int_eq(status, fate < 3 ? EW_BAD_INPUT : fate == 3 ? EW_OVER_LIMIT : EW_OK);
        ck_assert(fate == 4 || strstr(test_error.text, fate < 3 ? "The parser crashed" : "much"));
    }
    ck_assert_str_eq(builder.model->name, "scene");
    ck_assert_double_eq_tol(builder.model->totals.area, sqrt(3) / 2, 1e-6);
    fflush(pending);
    ck_assert_int_eq(ftell(pending), 4);
    fclose(pending);
}
END_TEST

START_TEST(a_program_with_no_standard_output_can_isolate_a_reader)
{
    fate = 4;
    start((ew_double3){0});
    int output = dup(STDOUT_FILENO);
    close(STDOUT_FILENO);
    ew_status status = ew_read_isolated(&source, read_fatefully, "The parser");
    dup2(output, STDOUT_FILENO);
    close(output);
    ASSERT_OK(status);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("scene graph");
    TCase *tests = tcase_create("all");
    tcase_add_loop_test(tests, any_graph_comes_out_as_if_flattened, 0, 60);
    tcase_add_loop_test(tests, far_shapes_and_nodes_keep_their_precision, 0, 3);
    tcase_add_test(tests, names_become_parts_and_submodels);
    tcase_add_loop_test(tests, cycles_and_explosions_are_refused, 0, 3);
    tcase_add_loop_test(tests, a_reader_that_crashes_is_only_an_error, 0, 2);
    tcase_add_test(tests, a_program_with_no_standard_output_can_isolate_a_reader);
    suite_add_tcase(suite, tests);
    return suite;
}
