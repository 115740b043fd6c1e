/* Edge adjacency, against a comparison of every two half-edges and against Euler's formula. */
#include "base/vec.h"
#include "mesh/adjacency.h"
#include "tests/support/support.h"

#define QUADS 60
#define TRIANGLES 90
#define LINES 40
#define HALF_EDGES (4 * QUADS + 3 * TRIANGLES + LINES)
#define VERTICES 50

static uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    return (uint32_t)random_between(seed, 0, (float)limit) % limit;
}

/* Gives each half-edge of a list its two points, the lower first. */
static ew_line *list_ends(ew_line *ends, ew_primitives list, const uint32_t *point_of)
{
    for (size_t i = 0; i < list.count; i++) {
        const uint32_t *v = (const uint32_t *)list.items + i * list.item_size / sizeof *v;
        bool collapsed = list.corners == 3 &&
                         (point_of[v[0]] == point_of[v[1]] || point_of[v[1]] == point_of[v[2]] ||
                          point_of[v[2]] == point_of[v[0]]);
        for (uint32_t k = 0; k < (list.corners == 2 ? 1 : list.corners); k++) {
            uint32_t a = point_of[v[k]], b = collapsed ? a : point_of[v[(k + 1) % list.corners]];
            *ends++ = (ew_line){{a < b ? a : b, a < b ? b : a}};
        }
    }
    return ends;
}

START_TEST(random_soups_agree_with_brute_force)
{
    uint64_t seed = (uint64_t)_i + 1;
    uint32_t point_count = 3 + 5 * (uint32_t)_i;
    uint32_t point_of[VERTICES], quads[QUADS][5], triangles[TRIANGLES][3], lines[LINES][4];
    for (int v = 0; v < VERTICES; v++)
        point_of[v] = random_below(&seed, point_count);
    for (int i = 0; i < 5 * TRIANGLES; i++)
        quads[i / 5 % QUADS][i % 5] = triangles[i / 3 % TRIANGLES][i % 3] =
            lines[i / 4 % LINES][i % 4] = random_below(&seed, VERTICES);
    ew_primitives lists[] = {EW_PRIMITIVES(quads, QUADS, 4), EW_PRIMITIVES(triangles, TRIANGLES, 3),
                             EW_PRIMITIVES(lines, LINES, 2)};
    ew_line ends[HALF_EDGES], *next = ends;
    for (size_t i = 0; i < EW_COUNT(lists); i++)
        next = list_ends(next, lists[i], point_of);
    ew_arena arena = {0};
    ew_adjacency adjacency;
    ASSERT_OK(ew_adjacency_build(&adjacency, lists, 3, point_of, point_count, &arena));

    uint32_t edge_count = 0;
    for (uint32_t a = 0; a < point_count; a++)
        for (uint32_t b = a; b < point_count; b++) {
            uint32_t index = ew_adjacency_find(&adjacency, b, a);
            ck_assert_uint_eq(index, ew_adjacency_find(&adjacency, a, b));
            ew_edge edge = index == EW_NONE ? (ew_edge){0} : ew_adjacency_edge(&adjacency, index);
            uint32_t count = 0, face_count = 0;
            for (uint32_t h = 0; a != b && h < HALF_EDGES; h++)
                if (ends[h].vertex[0] == a && ends[h].vertex[1] == b) {
                    ck_assert(count < edge.count && edge.half_edges[count++] == h);
                    face_count += h < HALF_EDGES - LINES;
                }
            ck_assert(edge.count == count && edge.face_count == face_count);
            edge_count += count > 0;
        }
    ck_assert_uint_eq(adjacency.edge_count, edge_count);
    for (uint32_t e = 1; e < edge_count; e++) {
        uint32_t g = *ew_adjacency_edge(&adjacency, e - 1).half_edges;
        uint32_t h = *ew_adjacency_edge(&adjacency, e).half_edges;
        ck_assert(ends[g].vertex[0] < ends[h].vertex[0] ||
                  (ends[g].vertex[0] == ends[h].vertex[0] && g < h));
    }
    ew_arena_free(&arena);
}
END_TEST

enum {
    ROWS = 7,
    COLUMNS = 9
};

/* A grid whose triangles share no vertices. Wrapping makes a disc, a tube or a torus of it. */
static ew_mesh grid_mesh(int wraps)
{
    static const int corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    static ew_vec3 positions[6 * ROWS * COLUMNS];
    static ew_triangle triangles[2 * ROWS * COLUMNS];
    for (uint32_t v = 0; v < EW_COUNT(positions); v++) {
        uint32_t x = v / 6 % COLUMNS + corners[v % 6][0], y = v / 6 / COLUMNS + corners[v % 6][1];
        positions[v] = (ew_vec3){wraps > 0 ? x % COLUMNS : x, wraps > 1 ? y % ROWS : y, 0};
        triangles[v / 3].vertex[v % 3] = v;
    }
    return (ew_mesh){positions, .triangles = triangles, .vertex_count = EW_COUNT(positions),
                     .triangle_count = EW_COUNT(triangles)};
}

START_TEST(a_disc_a_tube_and_a_torus_have_their_euler_characteristics)
{
    static const int characteristics[] = {1, 0, 0};
    static const uint32_t boundaries[] = {2 * (ROWS + COLUMNS), 2 * COLUMNS, 0};
    ew_mesh mesh = grid_mesh(_i);
    ew_arena arena = {0};
    ew_adjacency adjacency;
    ASSERT_OK(ew_mesh_adjacency(&adjacency, &mesh, &arena));
    ck_assert_int_eq((int)(adjacency.point_count + mesh.triangle_count) - (int)adjacency.edge_count,
                     characteristics[_i]);
    uint32_t boundary = 0;
    for (uint32_t e = 0; e < adjacency.edge_count; e++)
        boundary += ew_adjacency_edge(&adjacency, e).face_count == 1;
    ck_assert_uint_eq(boundary, boundaries[_i]);
    bool closed;
    ASSERT_OK(ew_instances_are_closed(&closed, &mesh, &(ew_instance){EW_IDENTITY}, 1, &arena));
    ck_assert_int_eq(closed, _i == 2);
    ew_arena_free(&arena);
}
END_TEST

START_TEST(two_open_pyramids_close_only_base_to_base)
{
    static const ew_vec3 positions[] = {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}, {-1, -1, 0}};
    static const ew_triangle triangles[] = {{{0, 1, 2}}, {{0, 2, 3}}, {{0, 3, 1}}};
    ew_mesh pyramid = {positions, .triangles = triangles, .vertex_count = 4, .triangle_count = 3};
    ew_instance halves[] = {{EW_IDENTITY}, {{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, _i}}}}};
    ew_arena arena = {0};
    bool closed;
    ASSERT_OK(ew_instances_are_closed(&closed, &pyramid, halves, 2, &arena));
    ck_assert_int_eq(closed, _i == 0);
    ew_arena_free(&arena);
}
END_TEST

/* Looking up each spoke by a scan of the hub's row would outlast the test's time limit. */
START_TEST(every_spoke_of_a_vast_fan_is_found)
{
    enum {
        SPOKES = 1 << 20
    };
    static ew_line spokes[SPOKES];
    for (uint32_t i = 0; i < SPOKES; i++)
        spokes[i] = (ew_line){{0, 2 * (i * 40503 % SPOKES) + 2}};
    ew_arena arena = {0};
    ew_adjacency adjacency;
    ASSERT_OK(ew_adjacency_build(&adjacency, &EW_PRIMITIVES(spokes, SPOKES, 2), 1, NULL,
                                 2 * SPOKES + 1, &arena));
    uint32_t right = 0;
    for (uint32_t i = 0; i < SPOKES; i++)
        right += ew_adjacency_find(&adjacency, spokes[i].vertex[1], 0) == i &&
                 ew_adjacency_find(&adjacency, 0, 2 * i + 1) == EW_NONE;
    ck_assert_uint_eq(right, SPOKES);
    ew_arena_free(&arena);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("adjacency");
    TCase *tests = tcase_create("adjacency");
    tcase_add_loop_test(tests, random_soups_agree_with_brute_force, 0, 8);
    tcase_add_loop_test(tests, a_disc_a_tube_and_a_torus_have_their_euler_characteristics, 0, 3);
    tcase_add_loop_test(tests, two_open_pyramids_close_only_base_to_base, 0, 2);
    tcase_add_test(tests, every_spoke_of_a_vast_fan_is_found);
    suite_add_tcase(suite, tests);
    return suite;
}
