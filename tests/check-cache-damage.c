/* Damaged caches. Loop tests run plain (0) and compressed (1). */
#include "base/vec.h"
#include "cache/format.h"
#include "scene/builder.h"
#include "tests/support/caches.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

/* Check's own assertions cost a system call each, which is too much for these loops. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("%s", #condition);                                                        \
    } while (0)

static ew_bytes small_cache(bool compress)
{
    ew_model *first = make_camp("a", 2);
    ew_model *second = make_camp("b", 1);
    ew_bytes bytes = write_cache((const ew_model *[]){first, second}, 2, compress);
    ew_model_free(first);
    ew_model_free(second);
    return bytes;
}

static bool is_point(const ew_mesh *mesh, uint32_t vertex)
{
    return vertex < mesh->vertex_count && isfinite(mesh->positions[vertex].x) &&
           isfinite(mesh->positions[vertex].y) && isfinite(mesh->positions[vertex].z);
}

static void walk_lines(const ew_mesh *mesh, const ew_line *lines, ew_range range, uint32_t count)
{
    for (uint32_t i = range.first; i - range.first < range.count; i++)
        REQUIRE(i < count && is_point(mesh, lines[i].vertex[0]) &&
                is_point(mesh, lines[i].vertex[1]));
}

static void walk_run(const ew_mesh *mesh, const ew_run *run, const ew_affine *matrix)
{
    REQUIRE(run->material.texture == EW_NONE ||
            (mesh->uvs && run->material.texture < mesh->texture_count));
    for (uint32_t i = run->triangles.first; i - run->triangles.first < run->triangles.count; i++)
        for (int k = 0; k < 3; k++) {
            REQUIRE(i < mesh->triangle_count && is_point(mesh, mesh->triangles[i].vertex[k]));
            ew_vec3 placed = ew_transform(matrix, mesh->positions[mesh->triangles[i].vertex[k]]);
            REQUIRE(ew_length(placed) <= 2 * EW_MAX_COORDINATE);
        }
    walk_lines(mesh, mesh->edges, run->edges, mesh->edge_count);
    walk_lines(mesh, mesh->creases, run->creases, mesh->crease_count);
    for (uint32_t i = run->pairs.first; i - run->pairs.first < run->pairs.count; i++) {
        REQUIRE(i < mesh->pair_count);
        ew_pair pair = mesh->pairs[i];
        REQUIRE(is_point(mesh, pair.p0) && is_point(mesh, pair.p1) && is_point(mesh, pair.a) &&
                is_point(mesh, pair.b));
    }
}

static void walk_model(const ew_model *model)
{
    uint32_t root = model->group_count - 1;
    ew_instance *instances;
    ew_part_count *parts;
    size_t count;
    REQUIRE(ew_model_flatten(&instances, &count, model, root, ew_color_default()) == EW_OK);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(instances[i].mesh < model->mesh_count);
        REQUIRE(instances[i].step < model->groups[root].steps.count);
        REQUIRE(instances[i].color.finish <= EW_FINISH_FABRIC);
        const ew_mesh *mesh = &model->meshes[instances[i].mesh];
        for (uint32_t r = 0; r < mesh->run_count; r++)
            walk_run(mesh, &mesh->runs[r], &instances[i].matrix);
    }
    free(instances);
    REQUIRE(ew_model_parts(&parts, &count, model) == EW_OK);
    free(parts);
    REQUIRE(ew_model_find_group(model, "no such group") == EW_NONE);
    for (const ew_note *note = model->notes; note < model->notes + model->note_count; note++)
        REQUIRE(note->kind <= EW_NOTE_MISSING && note->file < model->text_size &&
                note->text < model->text_size && note->subject < model->text_size);
    REQUIRE(isfinite(model->totals.area) && isfinite(model->totals.signed_volume));
}

/* Opens and verifies a cache, and loads and walks all that it can. True if nothing was refused. */
static bool use_cache(const char *data, size_t size, bool verify)
{
    ew_cache *cache = NULL;
    *test_error.text = '\0';
    bool sound =
        ew_cache_open(&cache, ew_store_of((ew_bytes){data, size}, "x.ewc"), &test_error) == EW_OK;
    for (size_t i = 0; cache && i < ew_cache_count(cache); i++) {
        ew_model *model = NULL;
        sound &= ew_cache_load(&model, cache, i, &test_error) == EW_OK;
        if (model)
            walk_model(model);
        ew_model_free(model);
    }
    if (cache && verify)
        sound = ew_cache_verify(cache, &test_error) == EW_OK;
    ew_cache_free(cache);
    REQUIRE(sound || *test_error.text);
    return sound;
}

START_TEST(every_truncation_is_refused)
{
    ew_bytes bytes = small_cache(_i);
    for (size_t size = 1; size < bytes.size; size++) {
        char *start = memcpy(malloc(size), bytes.data, size);
        REQUIRE(!use_cache(start, size, false));
        REQUIRE(size < 4 || strstr(test_error.text, "cut short"));
        free(start);
    }
    free((void *)bytes.data);
}
END_TEST

START_TEST(two_caches_joined_are_refused)
{
    ew_bytes bytes = small_cache(false);
    char *both = malloc(2 * bytes.size);
    memcpy(both, bytes.data, bytes.size);
    memcpy(both + bytes.size, bytes.data, bytes.size);
    ck_assert(!use_cache(both, 2 * bytes.size, false));
    free(both);
    free((void *)bytes.data);
}
END_TEST

START_TEST(every_changed_bit_is_noticed)
{
    ew_bytes bytes = small_cache(_i);
    char *data = (char *)bytes.data;
    ck_assert(use_cache(data, bytes.size, true));
    for (size_t bit = 0; bit < 8 * bytes.size; bit++) {
        data[bit / 8] ^= 1 << bit % 8;
        REQUIRE(!use_cache(data, bytes.size, true));
        data[bit / 8] ^= 1 << bit % 8;
    }
    free(data);
}
END_TEST

START_TEST(a_later_format_is_named)
{
    ew_bytes bytes = small_cache(false);
    ((ew_file_header *)bytes.data)->version = 3;
    ck_assert(!use_cache(bytes.data, bytes.size, false));
    ck_assert_str_eq(test_error.text, "the cache has format 3, and this Edgewise reads 1 to 2");
    free((void *)bytes.data);
}
END_TEST

START_TEST(damage_under_valid_checksums_is_refused_or_harmless)
{
    /* Among them are a NaN, an infinity and the largest float. */
    static const uint32_t words[] = {0,          1,          2,          7,         0x10000,
                                     0x7F7FFFFF, 0x7F800000, 0x80000000, 0xFFFFFFFF};
    ew_bytes bytes = small_cache(_i);
    char *changed = malloc(bytes.size);
    size_t outcomes[2] = {0};
    for (size_t at = 0; at < bytes.size; at += sizeof *words)
        for (size_t w = 0; w < EW_COUNT(words) + 2; w++) {
            memcpy(changed, bytes.data, bytes.size);
            uint32_t *word = (uint32_t *)(changed + at);
            *word = w < EW_COUNT(words) ? words[w] : w % 2 ? *word + 1 : *word - 16;
            reseal_cache(changed, bytes);
            bool sound = use_cache(changed, bytes.size, false);
            outcomes[sound] += sound ? memcmp(changed, bytes.data, bytes.size) != 0
                                     : strstr(test_error.text, "has invalid") != NULL;
        }
    /* The damage did get past the checksums. */
    ck_assert_uint_gt(outcomes[true], 100);
    ck_assert_uint_gt(outcomes[false], 1000);
    free(changed);
    free((void *)bytes.data);
}
END_TEST

START_TEST(a_name_cannot_lead_out_of_a_folder)
{
    ew_model *model = make_camp("..-x", 1);
    ew_bytes bytes = write_cache(&(const ew_model *){model}, 1, false);
    char *changed = memcpy(malloc(bytes.size), bytes.data, bytes.size);
    for (char *name; (name = memmem(changed, bytes.size, "..-x", 4));)
        name[2] = '/';
    reseal_cache(changed, bytes);
    ck_assert(!use_cache(changed, bytes.size, false));
    ck_assert_ptr_nonnull(strstr(test_error.text, "its index"));
    free(changed);
    free((void *)bytes.data);
    ew_model_free(model);
}
END_TEST

START_TEST(a_small_cache_cannot_expand_without_limit)
{
    enum {
        LEVELS = 40
    };
    ew_model *camp = make_camp("bomb", 1);
    ew_group groups[LEVELS];
    ew_placement placements[LEVELS][2];
    ew_step steps[LEVELS];
    for (uint32_t g = 0; g < LEVELS; g++) {
        groups[g] = (ew_group){.placements = {2 * g, 2}, .steps = {g, 1}};
        placements[g][0] = placements[g][1] =
            (ew_placement){EW_IDENTITY, g ? g - 1 : 0, .flags = g ? EW_PLACES_GROUP : 0};
        steps[g] = camp->steps[0];
    }
    ew_model model = *camp;
    model.groups = groups;
    model.placements = (const ew_placement *)placements;
    model.steps = steps;
    model.group_count = model.step_count = LEVELS;
    model.placement_count = 2 * LEVELS;
    ew_bytes bytes = write_cache(&(const ew_model *){&model}, 1, false);
    ck_assert(!use_cache(bytes.data, bytes.size, false));
    ck_assert_ptr_nonnull(strstr(test_error.text, "expands past the limit"));
    free((void *)bytes.data);
    ew_model_free(camp);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("cache damage");
    TCase *tests = tcase_create("damage");
    tcase_add_loop_test(tests, every_truncation_is_refused, 0, 2);
    tcase_add_test(tests, two_caches_joined_are_refused);
    tcase_add_loop_test(tests, every_changed_bit_is_noticed, 0, 2);
    tcase_add_test(tests, a_later_format_is_named);
    tcase_add_loop_test(tests, damage_under_valid_checksums_is_refused_or_harmless, 0, 2);
    tcase_add_test(tests, a_name_cannot_lead_out_of_a_folder);
    tcase_add_test(tests, a_small_cache_cannot_expand_without_limit);
    suite_add_tcase(suite, tests);
    return suite;
}
