/* Building steps, held to an editor that copies its whole state at every turn. */
#include "scene/visitor.h"
#include "tests/support/support.h"

#include <stdlib.h>

#define LINE_COUNT 60
#define GROUP_COUNT 3

/* Piece n is a triangle at z = n. Sets of pieces are bits. */
typedef struct {
    FILE *file;
    uint64_t shown, ghosts, buffers[2], groups[GROUP_COUNT];
    bool is_stored[2];
    uint64_t steps[LINE_COUNT + 2];
    uint32_t step_count;
} editor;

static void end_step(editor *at)
{
    if (at->shown && (!at->step_count || at->steps[at->step_count - 1] != at->shown))
        at->steps[at->step_count++] = at->shown;
}

static void add_piece(editor *at, int n, const char *prefix)
{
    fprintf(at->file, "%s1 4 0 0 %d 1 0 0 0 1 0 0 0 1 piece.ldr\n", prefix, n);
    at->shown |= (uint64_t)1 << n;
}

static void write_line(editor *at, int n, uint64_t *seed)
{
    int kind = (int)random_between(seed, 0, 12);
    int buffer = n % 2, group = (int)random_between(seed, 0, GROUP_COUNT - 0.01f);
    if (kind == 0) {
        fputs("0 CLEAR\n", at->file);
        at->shown = 0;
    } else if (kind == 1 || (kind == 2 && !at->is_stored[buffer])) {
        fprintf(at->file, "0 BUFEXCHG %c STORE\n", 'A' + buffer);
        at->buffers[buffer] = at->shown;
        at->is_stored[buffer] = true;
    } else if (kind == 2) {
        fprintf(at->file, "0 BUFEXCHG %c RETRIEVE\n", 'A' + buffer);
        at->shown = at->buffers[buffer];
    } else if (kind == 3) {
        fprintf(at->file, "0 !LPUB REMOVE GROUP \"%d\"\n", group);
        at->shown &= ~at->groups[group];
    } else if (kind == 4) {
        add_piece(at, n, "0 GHOST ");
        at->ghosts |= (uint64_t)1 << n;
    } else if (kind < 8) {
        fprintf(at->file, "0 MLCAD BTG %d\n", group);
        add_piece(at, n, "");
        at->groups[group] |= (uint64_t)1 << n;
    } else if (kind == 8) {
        add_piece(at, n, "");
    } else {
        fputs("0 STEP\n", at->file);
        end_step(at);
    }
}

static uint64_t pieces_in(const ew_model *model, uint32_t step)
{
    ew_instance *instances;
    size_t count;
    ew_selection selection = ew_select_all(model);
    selection.step = step;
    ASSERT_OK(ew_flatten_step(&instances, &count, model, &selection));
    uint64_t pieces = 0;
    for (size_t i = 0; i < count; i++)
        pieces += (uint64_t)1 << (int)instances[i].matrix.row[2][3];
    free(instances);
    return pieces;
}

START_TEST(each_step_shows_what_an_editor_would)
{
    uint64_t seed = (uint64_t)_i + 1;
    editor at = {fopen(scratch_path("a.mpd"), "w")};
    fputs("0 FILE a.ldr\n", at.file);
    for (int n = 0; n < LINE_COUNT; n++)
        write_line(&at, n, &seed);
    add_piece(&at, LINE_COUNT, "");
    end_step(&at);
    fputs("0 FILE piece.ldr\n3 16 0 0 0 1 0 0 0 1 0\n", at.file);
    fclose(at.file);

    const ew_model *model = load_model(scratch_path("a.mpd"));
    ck_assert_uint_eq(model->groups[model->group_count - 1].steps.count, at.step_count);
    for (uint32_t step = 0; step < at.step_count; step++)
        ck_assert_uint_eq(pieces_in(model, step), at.steps[step]);
    ck_assert_uint_eq(pieces_in(model, EW_NONE), at.shown & ~at.ghosts);
    ck_assert_uint_eq(model->totals.triangles, __builtin_popcountll(at.shown & ~at.ghosts));
}
END_TEST

#define PIECE(z) "1 4 0 0 " #z " 1 0 0 0 1 0 0 0 1 piece.ldr\n"
#define MOD "0 !LPUB BUILD_MOD "

/* The sets of the steps end with that of the finished model, and then with 0. */
static const struct {
    const char *text;
    uint64_t sets[6];
} stories[] = {
    {PIECE(0) MOD "BEGIN \"m\"\n" PIECE(1) MOD "END_MOD\n" PIECE(2) MOD
     "END\n0 STEP\n" MOD "REMOVE \"m\"\n0 STEP\n" MOD "APPLY \"m\"\n",
     {3, 5, 3, 5, 5}},
    {PIECE(0) "0 !LEOCAD PIECE STEP_HIDE 3\n" PIECE(1) "0 STEP\n0 STEP\n" PIECE(2), {3, 5, 5}},
    {PIECE(0) "0 !LEOCAD PIECE STEP_HIDE 9\n" PIECE(1), {3, 1}},
    {PIECE(0) "0 STEP\n0 CLEAR\n", {1, 1}},
    {"0 BUFEXCHG A STORE\n" PIECE(0) "0 STEP\n0 BUFEXCHG A RETRIEVE\n", {1, 1}},
    {PIECE(0) "0 STEP\n0 CLEAR\n0 GHOST " PIECE(1), {1, 2, 1, 1}},
};

START_TEST(the_finished_model_is_the_true_build)
{
    char text[1024];
    snprintf(text, sizeof text, "0 FILE a.ldr\n%s0 FILE piece.ldr\n3 16 0 0 0 1 0 0 0 1 0\n",
             stories[_i].text);
    const ew_model *model = load_text("a.mpd", text);
    uint32_t count = model->groups[model->group_count - 1].steps.count;
    ck_assert_uint_lt(count, EW_COUNT(stories->sets) - 1);
    for (uint32_t step = 0; step <= count; step++)
        ck_assert_uint_eq(pieces_in(model, step < count ? step : EW_NONE), stories[_i].sets[step]);
    ck_assert_uint_eq(stories[_i].sets[count + 1], 0);
}
END_TEST

START_TEST(flattening_no_group_is_refused)
{
    const ew_model *model = load_text("a.ldr", "3 16 0 0 0 1 0 0 0 1 0\n");
    ew_instance *instances;
    size_t count;
    ck_assert_int_eq(ew_model_flatten(&instances, &count, model, ew_model_find_group(model, "b"),
                                      ew_color_default()),
                     EW_BAD_ARGUMENT);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("timeline");
    TCase *tests = tcase_create("timeline");
    tcase_add_loop_test(tests, each_step_shows_what_an_editor_would, 0, 100);
    tcase_add_loop_test(tests, the_finished_model_is_the_true_build, 0, EW_COUNT(stories));
    tcase_add_test(tests, flattening_no_group_is_refused);
    suite_add_tcase(suite, tests);
    return suite;
}
