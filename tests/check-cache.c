/* Writing, merging and reading caches. Loop tests run plain (0) and compressed (1). */
#include "base/digest.h"
#include "tests/support/caches.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

#define MODEL_COUNT 4

static ew_model *owned[MODEL_COUNT];
static const ew_model *models[MODEL_COUNT];

static void make_models(void)
{
    static const char *const names[MODEL_COUNT] = {"B.ldr", "a.ldr", "c d.ldr", "\xC3\xA9.ldr"};
    for (unsigned i = 0; i < MODEL_COUNT; i++)
        models[i] = owned[i] = make_camp(names[i], 2 + i % 3);
}

static void free_models(void)
{
    for (size_t i = 0; i < MODEL_COUNT; i++)
        ew_model_free(owned[i]);
}

static void assert_round_trip(const ew_model *const *wanted, size_t count, bool compress)
{
    ew_bytes bytes = write_cache(wanted, count, compress);
    ew_cache *cache;
    ck_assert(ew_cache_recognise(bytes));
    ASSERT_OK(ew_cache_open(&cache, ew_store_of(bytes, "x.ewc"), &test_error));
    ASSERT_OK(ew_cache_verify(cache, &test_error));
    ck_assert_uint_eq(ew_cache_count(cache), count);
    ck_assert_uint_eq(ew_cache_find(cache, "b.ldr"), SIZE_MAX);
    for (size_t i = 0; i < count; i++) {
        ck_assert_uint_eq(ew_cache_find(cache, wanted[i]->name), i);
        ew_model *model;
        ASSERT_OK(ew_cache_load(&model, cache, i, &test_error));
        assert_same_model(model, wanted[i]);
        ew_model_free(model);
    }
    ew_cache_free(cache);
    free((void *)bytes.data);
}

START_TEST(models_come_back_as_they_were)
{
    for (size_t count = 0; count <= MODEL_COUNT; count++)
        assert_round_trip(models, count, _i);
}
END_TEST

START_TEST(a_mesh_with_indices_past_16_bits_comes_back)
{
    ew_model *model = make_camp("big", 300);
    ck_assert_uint_eq(model->meshes[1].vertex_count, 301 * 301);
    assert_round_trip(&(const ew_model *){model}, 1, _i);
    ew_model_free(model);
}
END_TEST

START_TEST(data_that_packs_to_almost_nothing_comes_back)
{
    void *zeros = calloc(1, 1 << 22);
    ew_model model = *models[0];
    model.extras = &(ew_section){"zero", 4, 1 << 20, zeros};
    model.extra_count = 1;
    assert_round_trip(&(const ew_model *){&model}, 1, true);
    free(zeros);
}
END_TEST

static size_t occurrences(ew_bytes bytes, const char *text)
{
    size_t count = 0;
    for (size_t i = 0; i + strlen(text) <= bytes.size; i++)
        count += !memcmp(bytes.data + i, text, strlen(text));
    return count;
}

START_TEST(what_models_share_is_stored_once)
{
    ew_bytes bytes = write_cache(models, MODEL_COUNT, false);
    ck_assert_uint_eq(occurrences(bytes, "a picture"), 1);
    ck_assert_uint_eq(occurrences(bytes, "PALT"), 1);
    ck_assert_uint_eq(occurrences(bytes, "MESH"), 1 + 3);
    ck_assert_uint_eq(occurrences(bytes, "MODL"), MODEL_COUNT);
    free((void *)bytes.data);
}
END_TEST

START_TEST(a_model_is_read_in_place_and_alone)
{
    ew_bytes bytes = write_cache(models, 2, false);
    char *other = memmem(bytes.data, bytes.size, "B.ldr", 5);
    *other = 'X';
    ew_cache *cache;
    ew_model *model;
    ASSERT_OK(ew_cache_open(&cache, ew_store_of(bytes, "x.ewc"), &test_error));
    ck_assert(!ew_digest_equal(ew_cache_digest(cache, 0), ew_cache_digest(cache, 1)));
    ck_assert_int_eq(ew_cache_load(&model, cache, 0, &test_error), EW_BAD_INPUT);
    ASSERT_OK(ew_cache_load(&model, cache, 1, &test_error));
    ck_assert_uint_lt((uintptr_t)model->meshes[1].positions - (uintptr_t)bytes.data, bytes.size);
    ck_assert_uint_lt((uintptr_t)model->meshes[1].pairs - (uintptr_t)bytes.data, bytes.size);
    ew_model_free(model);
    ew_cache_free(cache);
    free((void *)bytes.data);
}
END_TEST

/* Merges the models in pieces, each of which ends where `cuts` has a bit. */
static ew_bytes merge_pieces(unsigned cuts, bool compress)
{
    char *data;
    size_t size;
    FILE *stream = open_memstream(&data, &size);
    ew_cache_writer *writer;
    ASSERT_OK(ew_cache_writer_new(&writer, stream, compress));
    for (size_t first = 0, end = 0; end <= MODEL_COUNT; end++) {
        if (end < MODEL_COUNT && !(cuts >> end & 1))
            continue;
        ew_bytes piece = write_cache(models + first, end - first, compress);
        char *shifted = malloc(piece.size + end);
        memcpy(shifted + end, piece.data, piece.size);
        ASSERT_OK(ew_cache_writer_merge(writer, shifted + end, piece.size, &test_error));
        free(shifted);
        free((void *)piece.data);
        first = end;
    }
    ASSERT_OK(ew_cache_writer_finish(writer, &test_error));
    ew_cache_writer_free(writer);
    ck_assert_int_eq(fclose(stream), 0);
    return (ew_bytes){data, size};
}

static void assert_same_bytes(ew_bytes made, ew_bytes wanted)
{
    ck_assert_uint_eq(made.size, wanted.size);
    ck_assert(!memcmp(made.data, wanted.data, wanted.size));
    free((void *)made.data);
}

START_TEST(merged_pieces_equal_a_single_run)
{
    ew_bytes whole = write_cache(models, MODEL_COUNT, _i);
    for (unsigned cuts = 0; cuts < 1 << MODEL_COUNT; cuts++)
        assert_same_bytes(merge_pieces(cuts, _i), whole);
    free((void *)whole.data);
}
END_TEST

START_TEST(a_model_from_a_cache_gives_the_same_bytes_as_its_source)
{
    ew_bytes other_kind = write_cache(models, 1, !_i);
    ew_bytes wanted = write_cache(models, 1, _i);
    ew_cache *cache;
    ew_model *model;
    ASSERT_OK(ew_cache_open(&cache, ew_store_of(other_kind, "x.ewc"), &test_error));
    ASSERT_OK(ew_cache_load(&model, cache, 0, &test_error));
    assert_same_bytes(write_cache(&(const ew_model *){model}, 1, _i), wanted);
    ew_model_free(model);
    ew_cache_free(cache);
    free((void *)other_kind.data);
    free((void *)wanted.data);
}
END_TEST

START_TEST(the_writer_refuses_what_could_not_be_read)
{
    FILE *stream = tmpfile();
    ew_cache_writer *writer;
    ASSERT_OK(ew_cache_writer_new(&writer, stream, false));
    ASSERT_OK(ew_cache_writer_add(writer, models[1], &test_error));
    ck_assert_int_eq(ew_cache_writer_add(writer, models[1], &test_error), EW_BAD_INPUT);
    ck_assert_str_eq(test_error.text, "a cache cannot hold two models named 'a.ldr'");
    ck_assert_int_eq(ew_cache_writer_add(writer, models[0], &test_error), EW_BAD_ARGUMENT);
    ew_bytes piece = write_cache(models + 1, 2, false);
    ck_assert_int_eq(ew_cache_writer_merge(writer, piece.data, piece.size, &test_error),
                     EW_BAD_INPUT);
    free((void *)piece.data);

    ew_model model = *models[2];
    model.name = "z/../../x";
    ck_assert_int_eq(ew_cache_writer_add(writer, &model, &test_error), EW_BAD_ARGUMENT);
    model = *models[2];
    model.extras = &(ew_section){"GRPS", 1, 1, "x"};
    model.extra_count = 1;
    ck_assert_int_eq(ew_cache_writer_add(writer, &model, &test_error), EW_BAD_ARGUMENT);
    ew_cache_writer_free(writer);
    fclose(stream);
}
END_TEST

START_TEST(a_full_disk_is_an_error)
{
    FILE *stream = fopen("/dev/full", "w");
    ck_assert_ptr_nonnull(stream);
    ew_cache_writer *writer;
    ASSERT_OK(ew_cache_writer_new(&writer, stream, false));
    ck_assert_int_eq(ew_cache_writer_finish(writer, &test_error), EW_IO_ERROR);
    ck_assert_ptr_nonnull(strstr(test_error.text, "No space left"));
    ew_cache_writer_free(writer);
    fclose(stream);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("cache");
    TCase *tests = tcase_create("cache");
    tcase_add_checked_fixture(tests, make_models, free_models);
    tcase_add_loop_test(tests, models_come_back_as_they_were, 0, 2);
    tcase_add_loop_test(tests, a_mesh_with_indices_past_16_bits_comes_back, 0, 2);
    tcase_add_test(tests, data_that_packs_to_almost_nothing_comes_back);
    tcase_add_test(tests, what_models_share_is_stored_once);
    tcase_add_test(tests, a_model_is_read_in_place_and_alone);
    tcase_add_loop_test(tests, merged_pieces_equal_a_single_run, 0, 2);
    tcase_add_loop_test(tests, a_model_from_a_cache_gives_the_same_bytes_as_its_source, 0, 2);
    tcase_add_test(tests, the_writer_refuses_what_could_not_be_read);
    tcase_add_test(tests, a_full_disk_is_an_error);
    suite_add_tcase(suite, tests);
    return suite;
}
