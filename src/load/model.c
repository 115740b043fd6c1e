/* Loads one input, by the reader that its name calls for. */
#include "load/loader.h"
#include "read/studio/studio.h"
#include "scene/origin.h"

/* A model far from 0,0,0 is read again about a nearer origin. If it is small, the floats of the
 * first reading may be too coarse to place that well. */
#define MOST_READINGS 3

#define DEFAULT_CREASE_DEGREES 30

/* Memory that a large model took is given back, and the rest is kept for the next. */
#define KEPT_SCRATCH_BYTES ((size_t)32 << 20)

static ew_status read_with_library(ew_source *source, ew_loader *loader, const ew_input_item *item)
{
    ew_ldraw_input from = {{item->located.file, .label = source->name},
                           item->archive ? item->archive->library : NULL,
                           &loader->parsed_files};
    if (!from.library) {
        EW_TRY(ew_loader_open_library(loader, source->error));
        from.library = &loader->library;
    }
    if (ew_zip_recognise(source->bytes))
        return ew_read_studio(source, &from);
    if (from.located.file)
        EW_TRY(ew_library_classify(&from.located, from.library, source->scratch));
    return ew_read_ldraw(source, &from);
}

/* Fills in the source from the item, and reads its bytes. */
static ew_status open_source(ew_source *source, ew_inputs *inputs, const ew_input_item *item)
{
    ew_loader *loader = inputs->loader;
    float crease_degrees = loader->options.crease_degrees;
    source->crease_degrees = crease_degrees > 0 ? crease_degrees : DEFAULT_CREASE_DEGREES;
    source->tolerance = loader->options.tolerance;
    source->password = loader->options.password;
    source->threads = loader->parsed_files.threads > 1 ? loader->parsed_files.threads : 1;
    source->scratch = &loader->scratch;
    source->name = item->about.name;
    source->path = item->about.path;
    source->asset_root = loader->asset_root;
    ew_dir_entry *file = item->located.file;
    if (item->archive && !file) {
        source->bytes = (ew_bytes){item->archive->store.data, item->archive->store.size};
        EW_TRY(ew_dir_add_folder(&source->folder, &inputs->dirs, "."));
    } else {
        source->folder = file->parent;
        ew_entry_report(file, source->listener);
        EW_TRY(ew_entry_read(&source->bytes, source->scratch, file, source->error));
    }
    source->top = item->top && (item->archive || !loader->asset_root) ? item->top : source->folder;
    return EW_OK;
}

static ew_digest fingerprint_options(const ew_source *source, const ew_load_options *options)
{
    float numbers[] = {source->crease_degrees, (float)options->up, options->metres_per_unit};
    ew_digest digest =
        ew_digest_chain(ew_digest_string(PACKAGE_VERSION), source->name, strlen(source->name));
    return ew_digest_chain(digest, numbers, sizeof numbers);
}

static void trim_scratch(ew_loader *loader)
{
    ew_arena_trim(&loader->scratch, KEPT_SCRATCH_BYTES);
    ew_arena_trim(&loader->parsed_files.parsing, KEPT_SCRATCH_BYTES);
    ew_arena_trim(&loader->parsed_files.baking, KEPT_SCRATCH_BYTES);
}

/* Reads the item once, into a new model with that origin. */
static ew_status read_model(ew_source source, ew_inputs *inputs, const ew_input_item *item,
                            ew_double3 origin, bool may_stop)
{
    ew_builder *builder = source.builder;
    EW_TRY(ew_builder_start(builder, item->about.name));
    EW_TRY(open_source(&source, inputs, item));
    builder->may_stop = may_stop;
    ew_model *model = builder->model;
    model->crease_degrees = source.crease_degrees;
    model->origin = origin;
    model->fingerprint = fingerprint_options(&source, &inputs->loader->options);
    ew_reader *read_mesh = ew_mesh_reader_for(source.name);
    if (read_mesh)
        model->fingerprint =
            ew_digest_chain(model->fingerprint, source.bytes.data, source.bytes.size);
    EW_TRY(read_mesh ? read_mesh(&source) : read_with_library(&source, inputs->loader, item));
    if (builder->has_stopped)
        return EW_OK;
    if (read_mesh)
        EW_TRY(ew_note_imprecise_meshes(builder));
    return ew_builder_finish(builder, source.error);
}

static bool needs_better_origin(ew_builder *builder)
{
    return builder->has_stopped ||
           (ew_origin_for_box(&builder->shift, builder->model->totals.bounds) &&
            d3_length(builder->shift) > builder->least_shift);
}

static ew_status build(ew_source source, ew_inputs *inputs, const ew_input_item *item)
{
    ew_builder *builder = source.builder;
    ew_double3 origin = {0};
    for (int reading = 1;; reading++, source.listener = NULL) {
        EW_TRY(read_model(source, inputs, item, origin, reading < MOST_READINGS));
        if (reading == MOST_READINGS || !needs_better_origin(builder))
            return EW_OK;
        origin = d3_add(builder->model->origin, builder->shift);
        ew_model_free(builder->model);
        ew_arena_reset(&inputs->loader->scratch);
    }
}

static void override_frame(ew_model *model, const ew_load_options *options)
{
    if (options->up) {
        model->up = options->up;
        model->flags &= ~EW_UP_ASSUMED;
    }
    if (options->metres_per_unit) {
        model->metres_per_unit = options->metres_per_unit;
        model->flags &= ~EW_UNIT_ASSUMED;
    }
}

/* Also tells the listener of the cache that holds it, if any. */
static ew_status find_item(const ew_input_item **result, const ew_inputs *inputs, size_t index,
                           const ew_file_listener *listener, ew_error *error)
{
    if (index >= inputs->items.count)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "there is no such input");
    const ew_input_item *item = *result = &inputs->items.items[index];
    if (item->located.cache && item->about.file && listener)
        listener->found(listener->context, item->about.file);
    return EW_OK;
}

static ew_status load_baked(ew_model **model, const ew_loader *loader, const ew_input_item *item,
                            ew_error *error)
{
    EW_TRY(ew_cache_load(model, item->located.cache, item->located.cache_index, error));
    float wanted = loader->options.crease_degrees;
    if (wanted > 0 && wanted != (*model)->crease_degrees)
        return EW_FAIL_AT(error, EW_BAD_ARGUMENT, item->about.path, 0,
                          "was baked with a crease angle of %g; use its source for %g",
                          (*model)->crease_degrees, wanted);
    return EW_OK;
}

ew_status ew_inputs_load(ew_model **model, ew_inputs *inputs, size_t index,
                         const ew_file_listener *listener, ew_error *error)
{
    const ew_input_item *item;
    EW_TRY(find_item(&item, inputs, index, listener, error));
    ew_builder builder = {0};
    ew_status status = item->located.cache
                           ? load_baked(&builder.model, inputs->loader, item, error)
                           : build((ew_source){&builder, error, listener}, inputs, item);
    trim_scratch(inputs->loader);
    if (status != EW_OK) {
        ew_model_free(builder.model);
        return status;
    }
    override_frame(builder.model, &inputs->loader->options);
    *model = builder.model;
    return EW_OK;
}

ew_status ew_inputs_fingerprint(ew_digest *fingerprint, ew_inputs *inputs, size_t index,
                                const ew_file_listener *listener, ew_error *error)
{
    const ew_input_item *item;
    EW_TRY(find_item(&item, inputs, index, listener, error));
    if (item->located.cache) {
        *fingerprint = ew_cache_digest(item->located.cache, item->located.cache_index);
        return EW_OK;
    }
    ew_builder builder = {0};
    ew_source source = {&builder, error, listener, .is_for_fingerprint = true};
    ew_status status = read_model(source, inputs, item, (ew_double3){0}, false);
    if (builder.model)
        *fingerprint = builder.model->fingerprint;
    ew_model_free(builder.model);
    trim_scratch(inputs->loader);
    return status;
}

static ew_status load_only(ew_model **model, ew_inputs *inputs, const char *input, ew_error *error)
{
    EW_TRY(ew_inputs_add(inputs, input, error));
    if (inputs->items.count != 1)
        return EW_FAIL_AT(error, EW_BAD_ARGUMENT, input, 0, "holds %zu models, not one",
                          inputs->items.count);
    return ew_inputs_load(model, inputs, 0, NULL, error);
}

ew_status ew_model_load(ew_model **model, ew_loader *loader, const char *input, ew_error *error)
{
    ew_inputs *inputs;
    EW_TRY(ew_inputs_new(&inputs, loader, NULL));
    ew_status status = load_only(model, inputs, input, error);
    ew_inputs_free(inputs);
    return status;
}
