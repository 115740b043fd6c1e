#include "fuzz/targets.h"

#include "base/digest.h"
#include "base/vec.h"
#include "cache/cache.h"
#include "cache/record.h"
#include "dice/dicer.h"
#include "read/brep/exchange_text.h"
#include "tests/support/zips.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Larger models are read but not used, which would only be slow. */
#define MAX_USED_PRIMITIVES 5000
#define MAX_DICED_PRIMITIVES 2000
#define MAX_USED_MODELS 4
#define DRAWING_PIXELS 32

const fuzz_target fuzz_targets[] = {
    {"ldraw", "input.mpd"},
    {"studio", "input.io", .is_zipped = true},
    {"zip", "input.zip"},
    {"obj", "input.obj"},
    {"mtl", "input.mtl", "uses-input.obj"},
    {"image", "input.image", "shows-input.obj"},
    {"ply", "input.ply"},
    {"stl", "input.stl"},
    {"gltf", "input.gltf"},
    {"glb", "input.glb"},
    {"3mf", "input.3mf", .is_zipped = true},
    {"json", "input.mesh.json"},
    {"warp"},
    {"step", "input.step", .is_exchange_text = true},
    {"iges", "input.iges", .is_exchange_text = true},
    {"cache", "input.ewc"},
    {"sealed-cache", "input.ewc", .trusts_checksums = true},
};
const size_t fuzz_target_count = EW_COUNT(fuzz_targets);

static const char *sources, *folder;
static char library[PATH_MAX];
static ew_error error;
static bool trusts_checksums;

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "broken: %s (%s: %s)\n", #condition, error.where, error.text);         \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* The linker sends the cache reader here, so that any checksum can pass for the right one. */
// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(ew_record_digest) __real_ew_record_digest, __wrap_ew_record_digest;
__typeof__(ew_trailer_checksum) __real_ew_trailer_checksum, __wrap_ew_trailer_checksum;

ew_digest __wrap_ew_record_digest(const ew_record *record)
{
    return trusts_checksums ? record->id : __real_ew_record_digest(record);
}

ew_digest __wrap_ew_trailer_checksum(const ew_file_header *header, const ew_file_trailer *trailer)
{
    return trusts_checksums ? trailer->checksum : __real_ew_trailer_checksum(header, trailer);
}

/* A JSON mesh may be diced up to the usual limit, which takes minutes under the sanitizers. */
__typeof__(ew_dice_mesh) __real_ew_dice_mesh, __wrap_ew_dice_mesh;

ew_status __wrap_ew_dice_mesh(ew_mesh *result, ew_dicer *dicer, const ew_base_mesh *topology,
                              ew_warp_chain warps, ew_arena *arena)
{
    const ew_dice_options *given = dicer->options;
    ew_dice_options modest = *given;
    modest.limit = MAX_DICED_PRIMITIVES;
    dicer->options = &modest;
    ew_status status = __real_ew_dice_mesh(result, dicer, topology, warps, arena);
    dicer->options = given;
    return status;
}
// NOLINTEND(bugprone-reserved-identifier)

/* The result lasts until the next call. */
static const char *path_in(const char *parent, const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", parent, name);
    return path;
}

/* A new file each time: some file systems wait for the disk when one is emptied and rewritten. */
static void save(const char *name, ew_bytes bytes)
{
    remove(path_in(folder, name));
    FILE *file = fopen(path_in(folder, name), "wb");
    REQUIRE(file && (!bytes.size || fwrite(bytes.data, bytes.size, 1, file)) && !fclose(file));
}

void fuzz_start(const char *source_folder, const char *work_folder)
{
    static const char *const companions[] = {"fuzz/beside/uses-input.obj", "fuzz/beside/paint.mtl",
                                             "fuzz/beside/dots.png", "fuzz/beside/shows-input.obj",
                                             "fuzz/beside/shows-input.mtl"};
    sources = source_folder;
    folder = work_folder;
    snprintf(library, sizeof library, "%s/samples/ldraw", sources);
    ew_arena arena = {0};
    for (size_t i = 0; i < EW_COUNT(companions); i++) {
        ew_bytes bytes;
        REQUIRE(ew_file_read(&bytes, &arena, path_in(sources, companions[i]), &error) == EW_OK);
        save(ew_base_name(companions[i]), bytes);
    }
    ew_arena_free(&arena);
}

/* ---- Using a model ---- */

typedef struct {
    FILE *stream;
    char *bytes;
    size_t size;
} capture;

static void start_capture(capture *output)
{
    output->stream = open_memstream(&output->bytes, &output->size);
    REQUIRE(output->stream);
}

/* The caller frees the bytes. */
static void end_capture(capture *output, ew_digest *outcome)
{
    REQUIRE(!fclose(output->stream));
    *outcome = ew_digest_chain(*outcome, output->bytes, output->size);
}

static ew_status open_companion(void *context, FILE **stream, const char **name, const char *suffix,
                                ew_error *unused)
{
    (void)unused;
    *stream = context;
    *name = suffix;
    return EW_OK;
}

static ew_status export_as(ew_digest *outcome, const ew_model *model, ew_format format)
{
    capture output;
    start_capture(&output);
    ew_selection all = ew_select_all(model);
    ew_export_options options = {format, false, open_companion, output.stream};
    ew_status status = ew_export(output.stream, model, &all, &options, &error);
    end_capture(&output, outcome);
    free(output.bytes);
    return status;
}

static ew_status write_cache(FILE *stream, const ew_model *model)
{
    ew_cache_writer *writer;
    EW_TRY(ew_cache_writer_new(&writer, stream, true));
    ew_status status = ew_cache_writer_add(writer, model, &error);
    if (status == EW_OK)
        status = ew_cache_writer_finish(writer, &error);
    ew_cache_writer_free(writer);
    return status;
}

static ew_status read_cache(ew_bytes bytes)
{
    ew_cache *cache;
    EW_TRY(ew_cache_open(&cache, ew_store_of(bytes, "copy.ewc"), &error));
    ew_model *model = NULL;
    ew_status status = ew_cache_load(&model, cache, 0, &error);
    ew_model_free(model);
    ew_cache_free(cache);
    return status;
}

/* The cache reader checks every index and bound, so it is also the judge of the other readers. */
static ew_status pass_through_cache(ew_digest *outcome, const ew_model *model)
{
    capture output;
    start_capture(&output);
    ew_status status = write_cache(output.stream, model);
    end_capture(&output, outcome);
    if (status == EW_OK)
        status = read_cache((ew_bytes){output.bytes, output.size});
    free(output.bytes);
    REQUIRE(status == EW_OK || status == EW_NO_MEMORY);
    return status;
}

static ew_status draw(ew_digest *outcome, const ew_model *model)
{
    ew_view view = ew_view_default();
    view.width = view.height = DRAWING_PIXELS;
    ew_selection all = ew_select_all(model);
    ew_camera camera;
    EW_TRY(ew_camera_fit(&camera, model, all.group, &view, &error));
    ew_drafter *drafter;
    EW_TRY(ew_drafter_new(&drafter, model));
    ew_draw_options options = ew_draw_default();
    options.hidden = EW_HIDDEN_DOTTED;
    ew_drawing drawing;
    ew_status status = ew_draw(&drawing, drafter, &camera, &all, &options, &error);
    if (status == EW_OK)
        *outcome = ew_digest_chain(*outcome, &drawing.point_count, sizeof drawing.point_count);
    ew_drafter_free(drafter);
    return status;
}

static ew_status use_model(ew_digest *outcome, const ew_model *model)
{
    EW_TRY(pass_through_cache(outcome, model));
    uint64_t size = model->totals.triangles + model->totals.lines + model->totals.conditional_lines;
    if (size > MAX_USED_PRIMITIVES)
        return EW_OK;
    ew_part_count *parts;
    size_t count;
    EW_TRY(ew_model_parts(&parts, &count, model));
    free(parts);
    for (ew_format format = EW_FORMAT_GLB; format <= EW_FORMAT_JSON; format++)
        EW_TRY(export_as(outcome, model, format));
    return draw(outcome, model);
}

/* ---- Reading ---- */

static ew_status use_inputs(ew_digest *outcome, ew_inputs *inputs, const fuzz_target *target)
{
    trusts_checksums = target->trusts_checksums;
    EW_TRY(
        ew_inputs_add(inputs, path_in(folder, target->load ? target->load : target->file), &error));
    for (size_t i = 0; i < ew_inputs_cache_count(inputs); i++)
        EW_TRY(ew_inputs_verify(inputs, i, &error));
    for (size_t i = 0; i < ew_inputs_count(inputs) && i < MAX_USED_MODELS; i++) {
        ew_model *model;
        trusts_checksums = target->trusts_checksums;
        EW_TRY(ew_inputs_load(&model, inputs, i, NULL, &error));
        trusts_checksums = false;
        ew_status status = use_model(outcome, model);
        ew_model_free(model);
        EW_TRY(status);
    }
    return EW_OK;
}

static ew_status use_warp(ew_digest *outcome, const ew_model *model, const char *spec)
{
    ew_view view = ew_view_default();
    ew_camera camera;
    EW_TRY(ew_camera_fit(&camera, model, model->group_count - 1, &view, &error));
    ew_warp warp;
    EW_TRY(ew_warp_parse(&warp, spec, &camera, &error));
    ew_dice_options options = {&warp, 1, .tolerance = 0.05};
    ew_model *diced;
    EW_TRY(ew_model_dice(&diced, model, &options, &error));
    ew_status status = pass_through_cache(outcome, diced);
    ew_model_free(diced);
    return status;
}

static ew_status read_warp(ew_digest *outcome, ew_loader *loader, ew_bytes input)
{
    ew_model *model;
    EW_TRY(ew_model_load(&model, loader, path_in(sources, "fuzz/seeds/stl/seed-text.stl"), &error));
    char *spec = strndup(input.size ? input.data : "", input.size);
    ew_status status = spec ? use_warp(outcome, model, spec) : EW_NO_MEMORY;
    free(spec);
    ew_model_free(model);
    return status;
}

static ew_status read_file(ew_digest *outcome, ew_loader *loader, const fuzz_target *target,
                           ew_bytes input)
{
    /* libzip writes no file for a zip that is empty. */
    const char *path = path_in(folder, target->file);
    if (!target->is_zipped || !write_zip(path, input) || access(path, F_OK))
        save(target->file, input);
    ew_inputs *inputs;
    EW_TRY(ew_inputs_new(&inputs, loader, NULL));
    ew_status status = use_inputs(outcome, inputs, target);
    trusts_checksums = false;
    ew_inputs_free(inputs);
    return status;
}

/* Only as far as our own code goes, which is before Open CASCADE. */
static ew_status read_exchange_text(ew_digest *outcome, const fuzz_target *target, ew_bytes input)
{
    save(target->file, input);
    ew_arena arena = {0};
    ew_bytes text = {0};
    ew_status status = ew_file_read(&text, &arena, path_in(folder, target->file), &error);
    if (status == EW_OK)
        status = (strstr(target->file, ".step") ? ew_step_text : ew_iges_text)(
            &text, &arena, target->file, &error);
    if (status == EW_OK)
        *outcome = ew_digest_chain(*outcome, text.data, text.size);
    ew_arena_free(&arena);
    return status;
}

ew_status fuzz_run(ew_digest *outcome, const fuzz_target *target, ew_bytes input)
{
    *outcome = (ew_digest){0};
    error = (ew_error){0};
    ew_loader *loader;
    EW_TRY(ew_loader_new(&loader, &(ew_load_options){&(const char *){library}, 1}, &error));
    ew_status status = target->is_exchange_text ? read_exchange_text(outcome, target, input)
                       : target->file           ? read_file(outcome, loader, target, input)
                                                : read_warp(outcome, loader, input);
    ew_loader_free(loader);
    REQUIRE(status == EW_OK || status == EW_NO_MEMORY || *error.text);
    return status;
}
