/* Separate handles on separate threads. Under ThreadSanitizer, this finds state they share. */
#include "base/digest.h"
#include "base/status.h"
#include "tests/support/support.h"

#include <pthread.h>
#include <stdlib.h>

#define THREAD_COUNT 4

typedef ew_status product(FILE *stream, const ew_model *model, ew_error *error);

typedef struct {
    product *make;
    const char *library, *input;
    const ew_model *shared; /* if NULL, the thread loads its own */
    ew_status status;
    ew_error error;
    ew_digest digest;
    size_t size;
} errand;

static ew_status fit(ew_camera *camera, const ew_model *model, ew_error *error)
{
    ew_view view = ew_view_default();
    view.width = view.height = 96;
    return ew_camera_fit(camera, model, model->group_count - 1, &view, error);
}

static ew_status make_cache(FILE *stream, const ew_model *model, ew_error *error)
{
    ew_cache_writer *writer;
    EW_TRY(ew_cache_writer_new(&writer, stream, true));
    EW_TRY(ew_cache_writer_add(writer, model, error));
    EW_TRY(ew_cache_writer_finish(writer, error));
    ew_cache_writer_free(writer);
    return EW_OK;
}

static ew_status make_glb(FILE *stream, const ew_model *model, ew_error *error)
{
    ew_selection all = ew_select_all(model);
    return ew_export(stream, model, &all, &(ew_export_options){EW_FORMAT_GLB}, error);
}

static ew_status make_picture(FILE *stream, const ew_model *model, ew_error *error)
{
    ew_selection all = ew_select_all(model);
    ew_camera camera;
    ew_renderer *renderer;
    ew_image image;
    EW_TRY(fit(&camera, model, error));
    EW_TRY(ew_renderer_new(&renderer, EW_BACKEND_AUTO, 2));
    EW_TRY(ew_renderer_set_model(renderer, model, error));
    EW_TRY(ew_render(&image, renderer, &camera, &all, &(ew_render_style){0}, error));
    EW_TRY(ew_png_write(stream, &image, error));
    free(image.pixels);
    ew_renderer_free(renderer);
    return EW_OK;
}

static ew_status make_drawing(FILE *stream, const ew_model *model, ew_error *error)
{
    ew_selection all = ew_select_all(model);
    ew_draw_options options = ew_draw_default();
    options.threads = 2;
    ew_camera camera;
    ew_drafter *drafter;
    ew_drawing drawing;
    EW_TRY(fit(&camera, model, error));
    EW_TRY(ew_drafter_new(&drafter, model));
    EW_TRY(ew_draw(&drawing, drafter, &camera, &all, &options, error));
    EW_TRY(ew_page_write_json(stream, &(ew_page){&drawing, 1}, error));
    ew_drafter_free(drafter);
    return EW_OK;
}

static ew_status make_twisted(FILE *stream, const ew_model *model, ew_error *error)
{
    ew_warp warp;
    ew_model *twisted;
    EW_TRY(ew_warp_parse(&warp, "twist:axis=y,rate=0.1", NULL, error));
    EW_TRY(ew_model_dice(&twisted, model, &(ew_dice_options){&warp, 1, .tolerance = 1}, error));
    EW_TRY(make_cache(stream, twisted, error));
    ew_model_free(twisted);
    return EW_OK;
}

static product *const products[] = {make_cache, make_glb, make_picture, make_drawing, make_twisted};

static ew_status run_errand(FILE *stream, errand *task)
{
    if (task->shared)
        return task->make(stream, task->shared, &task->error);
    ew_load_options options = {.libraries = &task->library, .library_count = 1};
    ew_loader *loader;
    ew_model *model;
    EW_TRY(ew_loader_new(&loader, &options, &task->error));
    EW_TRY(ew_model_load(&model, loader, task->input, &task->error));
    EW_TRY(task->make(stream, model, &task->error));
    ew_model_free(model);
    ew_loader_free(loader);
    return EW_OK;
}

static void *run_thread(void *context)
{
    errand *task = context;
    char *bytes;
    FILE *stream = open_memstream(&bytes, &task->size);
    task->status = run_errand(stream, task);
    fclose(stream);
    task->digest = ew_digest_of(bytes, task->size);
    free(bytes);
    return NULL;
}

/* The threads go first, so that they race for whatever is set up at first use. */
static void assert_threads_agree(errand alone)
{
    errand tasks[THREAD_COUNT];
    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        tasks[i] = alone;
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_thread, &tasks[i]), 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++)
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
    run_thread(&alone);
    ck_assert_msg(alone.status == EW_OK, "%s", alone.error.text);
    ck_assert_uint_gt(alone.size, 1000);
    for (int i = 0; i < THREAD_COUNT; i++) {
        ck_assert_msg(tasks[i].status == EW_OK, "%s", tasks[i].error.text);
        ck_assert(ew_digest_equal(tasks[i].digest, alone.digest));
    }
}

START_TEST(threads_load_their_own_models)
{
    assert_threads_agree((errand){products[_i], source_path("samples/ldraw"),
                                  source_path("samples/models/rover.mpd")});
}
END_TEST

START_TEST(threads_share_one_model)
{
    assert_threads_agree(
        (errand){products[_i], .shared = load_model(source_path("samples/models/rover.mpd"))});
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("threads");
    TCase *tests = tcase_create("threads");
    tcase_add_loop_test(tests, threads_load_their_own_models, 0, EW_COUNT(products));
    tcase_add_loop_test(tests, threads_share_one_model, 0, EW_COUNT(products));
    suite_add_tcase(suite, tests);
    return suite;
}
