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

/* Fills in the source from the item. One on disk or in a zip has no bytes yet. */
static ew_status open_source(ew_source *source, ew_inputs *inputs, const ew_input_item *item)
{
    ew_loader *loader = inputs->loader;
    float crease_degrees = loader->options.crease_degrees;
    source->crease_degrees = crease_degrees > 0 ? crease_degrees : DEFAULT_CREASE_DEGREES;
    source->denoises = !(crease_degrees > 0);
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
    }
    source->top = item->top && (item->archive || !loader->asset_root) ? item->top : source->folder;
    return EW_OK;
}

static ew_status start_model(ew_source *source, ew_inputs *inputs, const ew_input_item *item)
{
    EW_TRY(ew_builder_start(source->builder, item->about.name));
    EW_TRY(open_source(source, inputs, item));
    const ew_load_options *options = &inputs->loader->options;
    const ew_mesh_format *format = ew_mesh_format_of(source->name);
    double numbers[] = {format ? options->crease_degrees : source->crease_degrees, options->up,
                        options->metres_per_unit,
                        format && format->is_tessellated ? source->tolerance : 0};
    ew_digest digest =
        ew_digest_chain(ew_digest_string(PACKAGE_VERSION), source->name, strlen(source->name));
    source->builder->model->fingerprint = ew_digest_chain(digest, numbers, sizeof numbers);
    source->scratch->prefers_huge_pages = source->builder->arena->prefers_huge_pages = format;
    source->builder->model->crease_degrees = source->crease_degrees;
    return EW_OK;
}

static void add_to_fingerprint(ew_model *model, ew_digest content)
{
    model->fingerprint = ew_digest_chain(model->fingerprint, &content, sizeof content);
}

static void trim_scratch(ew_loader *loader)
{
    ew_arena_trim(&loader->scratch, KEPT_SCRATCH_BYTES);
    ew_arena_trim(&loader->parsed_files.parsing, KEPT_SCRATCH_BYTES);
    ew_arena_trim(&loader->parsed_files.baking, KEPT_SCRATCH_BYTES);
}

static bool names_missing_files(const ew_model *model)
{
    for (uint32_t i = 0; i < model->note_count; i++)
        if (model->notes[i].kind == EW_NOTE_MISSING)
            return true;
    return false;
}

/* LDraw goes by many names, so any name is tried. Many other texts have lines that start with a
 * digit, and those come out with faults and nothing to draw. */
static ew_status read_as_ldraw(ew_source *source, ew_loader *loader, const ew_input_item *item)
{
    ew_builder *builder = source->builder;
    bool is_guess = !ew_is_model_file_name(source->name);
    ew_status status = read_with_library(source, loader, item);
    if (status == EW_OK && !builder->has_stopped)
        status = ew_builder_finish(builder, source->error);
    const ew_model *model = builder->model;
    bool is_other =
        builder->is_finished
            ? ew_model_is_empty(model) && model->note_count > 1 && !names_missing_files(model)
            : status == EW_BAD_INPUT && !strcmp(source->error->where, source->path);
    return is_guess && is_other ? ew_refuse_unknown_format(source->path, source->error) : status;
}

/* Reads the item once, into a new model with that origin. */
static ew_status read_model(ew_source source, ew_inputs *inputs, const ew_input_item *item,
                            ew_double3 origin, bool may_stop)
{
    EW_TRY(start_model(&source, inputs, item));
    if (item->located.file)
        EW_TRY(ew_entry_read(&source.bytes, source.scratch, item->located.file, source.error));
    source.builder->may_stop = may_stop;
    source.builder->model->origin = origin;
    const ew_mesh_format *format = ew_mesh_format_of(source.name);
    if (!format)
        return read_as_ldraw(&source, inputs->loader, item);
    add_to_fingerprint(source.builder->model, ew_digest_of(source.bytes.data, source.bytes.size));
    EW_TRY(format->read(&source));
    return ew_source_finish_mesh(&source);
}

/* Gives an empty model the fingerprint of a mesh file that names those assets. */
static ew_status digest_files(ew_source source, ew_inputs *inputs, const ew_input_item *item,
                              const char *assets)
{
    EW_TRY(start_model(&source, inputs, item));
    ew_digest content = ew_digest_of(source.bytes.data, source.bytes.size);
    if (item->located.file)
        EW_TRY(ew_entry_digest(&content, source.scratch, item->located.file, source.error));
    add_to_fingerprint(source.builder->model, content);
    return ew_source_digest_assets(&source, assets);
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

/* The user's colours serve a cache only if they change none that is baked in. */
static ew_status take_ldconfig(ew_model *model, const ew_library *library, const char *path,
                               ew_error *error)
{
    if (!library->has_ldconfig || !(model->flags & EW_FROM_LDRAW))
        return EW_OK;
    EW_TRY(ew_library_check_baked(library, model, path, error));
    ew_palette baked = model->palette;
    ew_digest digest = ew_digest_of(baked.colors, baked.count * sizeof *baked.colors);
    if (memcmp(&digest, &library->palette_digest, sizeof digest) != 0)
        add_to_fingerprint(model, library->palette_digest);
    model->palette = library->palette;
    return EW_OK;
}

static ew_status load_baked(ew_model **model, const ew_loader *loader, const ew_input_item *item,
                            ew_error *error)
{
    EW_TRY(ew_cache_load(model, item->located.cache, item->located.cache_index, error));
    float wanted = loader->options.crease_degrees;
    if (wanted > 0 && (*model)->flags & EW_DENOISED)
        return EW_FAIL_AT(error, EW_BAD_ARGUMENT, item->about.path, 0,
                          "was baked with no crease angle given; use its source for %g", wanted);
    if (wanted > 0 && wanted != (*model)->crease_degrees)
        return EW_FAIL_AT(error, EW_BAD_ARGUMENT, item->about.path, 0,
                          "was baked with a crease angle of %g; use its source for %g",
                          (*model)->crease_degrees, wanted);
    return take_ldconfig(*model, &loader->bare_library, item->about.path, error);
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

/* With NULL for the assets, a mesh file is parsed to find them. */
ew_status ew_inputs_fingerprint_again(ew_digest *fingerprint, ew_inputs *inputs, size_t index,
                                      const char *assets, const ew_file_listener *listener,
                                      ew_error *error)
{
    const ew_input_item *item;
    EW_TRY(find_item(&item, inputs, index, listener, error));
    if (item->located.cache) {
        *fingerprint = ew_cache_digest(item->located.cache, item->located.cache_index);
        const ew_library *colors = &inputs->loader->bare_library;
        if (colors->has_ldconfig)
            *fingerprint =
                ew_digest_chain(*fingerprint, &colors->palette_digest, sizeof(ew_digest));
        return EW_OK;
    }
    ew_builder builder = {0};
    ew_source source = {&builder, error, listener, .is_for_fingerprint = true};
    const ew_mesh_format *format = ew_mesh_format_of(item->about.name);
    assets = format && format->is_self_contained ? "" : assets;
    ew_status status = format && assets ? digest_files(source, inputs, item, assets)
                                        : read_model(source, inputs, item, (ew_double3){0}, false);
    if (builder.model)
        *fingerprint = builder.model->fingerprint;
    ew_model_free(builder.model);
    trim_scratch(inputs->loader);
    return status;
}

ew_status ew_inputs_fingerprint(ew_digest *fingerprint, ew_inputs *inputs, size_t index,
                                const ew_file_listener *listener, ew_error *error)
{
    return ew_inputs_fingerprint_again(fingerprint, inputs, index, NULL, listener, error);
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
