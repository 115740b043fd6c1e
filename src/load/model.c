/* Loads one input, by the reader that its name calls for. */
#include "load/loader.h"
#include "read/json_mesh/json_mesh.h"
#include "scene/origin.h"

#include <string.h>

/* The first look at a small model far out may be too coarse to place its origin. */
#define MOST_READINGS 3

#define DEFAULT_CREASE_DEGREES 30

/* Memory that a large model took is given back, and the rest is kept for the next. */
#define KEPT_SCRATCH_BYTES ((size_t)32 << 20)

/* LDraw needs no builder for its fingerprint. */
typedef struct {
    ew_loader *loader;
    ew_ldraw_source from;
    ew_builder *builder;
    ew_digest *fingerprint;
    ew_error *error;
    bool is_for_fingerprint;
} loading;

static bool has_extension(const char *name, const char *extension)
{
    size_t length = strlen(name);
    return length > strlen(extension) && !strcasecmp(name + length - strlen(extension), extension);
}

bool ew_is_source_name(const char *name)
{
    static const char *const extensions[] = {".dat", ".ldr", ".mpd", ".io", ".mesh.json"};
    for (size_t i = 0; i < EW_COUNT(extensions); i++)
        if (has_extension(name, extensions[i]))
            return true;
    return ew_mesh_reader_for(ew_extension(name));
}

static ew_status read_ldraw(const loading *load)
{
    return load->builder ? ew_ldraw_read(load->builder, &load->from, load->error)
                         : ew_ldraw_fingerprint(load->fingerprint, &load->from, load->error);
}

/* BrickLink Studio's files are zips that hold model.ldr, and perhaps a library of their own. */
static ew_status read_studio(loading load, ew_tree *tree)
{
    ew_source *source = &load.from.source;
    ew_entry *root;
    EW_TRY(ew_tree_zip(&root, tree, ew_store_of(source->bytes, source->path), load.error));
    ew_entry *model;
    ew_entry *custom;
    EW_TRY(ew_folder_find_within(&model, root, root, "model.ldr"));
    EW_TRY(ew_folder_find(&custom, root, root, "CustomParts", EW_SEARCH_ANY_CASE));
    if (!model)
        return EW_FAIL_AT(load.error, EW_BAD_INPUT, source->path, 0, "holds no model.ldr");
    EW_TRY(ew_entry_read(&source->bytes, source->scratch, model, load.error));
    source->folder = root;
    ew_library library = *load.from.library;
    if (custom && custom->is_folder)
        EW_TRY(ew_library_add_folder(&library, custom, false, load.error));
    load.from.library = &library;
    EW_TRY(read_ldraw(&load));
    if (load.builder) {
        ew_palette *palette = &load.builder->model->palette;
        EW_NEW_COPY(palette->colors, load.builder->arena, library.palette.colors, palette->count);
    }
    return EW_OK;
}

static ew_status read_with_library(loading *load)
{
    ew_ldraw_source *from = &load->from;
    if (!from->library) {
        EW_TRY(ew_loader_open_library(load->loader, load->error));
        from->library = &load->loader->library;
    }
    from->holding.label = from->source.name;
    if (ew_zip_recognise(from->source.bytes)) {
        ew_tree tree = {0};
        ew_status status = read_studio(*load, &tree);
        ew_tree_free(&tree);
        return status;
    }
    if (from->holding.file)
        EW_TRY(ew_library_place(&from->holding, from->library, from->source.scratch));
    return read_ldraw(load);
}

static ew_reader *mesh_reader_for(const char *name)
{
    return has_extension(name, ".json") ? ew_read_json_mesh
                                        : ew_mesh_reader_for(ew_extension(name));
}

static float crease_degrees(const ew_loader *loader)
{
    float given = loader->options.crease_degrees;
    return given > 0 ? given : DEFAULT_CREASE_DEGREES;
}

static ew_digest fingerprint_options(const ew_loader *loader, const char *name)
{
    float options[] = {crease_degrees(loader), (float)loader->options.up,
                       loader->options.metres_per_unit};
    ew_digest digest = ew_digest_chain(ew_digest_string(PACKAGE_VERSION), name, strlen(name));
    return ew_digest_chain(digest, options, sizeof options);
}

static ew_status read_source(loading load, ew_inputs *inputs, const ew_item *item,
                             const ew_file_listener *listener)
{
    ew_loader *loader = load.loader;
    ew_entry *file = item->holding.file;
    load.from = (ew_ldraw_source){
        .source = {.name = item->about.name,
                   .path = item->about.path,
                   .listener = listener,
                   .scratch = &loader->scratch,
                   .crease_degrees = crease_degrees(loader),
                   .asset_root = loader->asset_root,
                   .is_for_fingerprint = load.is_for_fingerprint},
        .holding = {file},
        .library = item->archive ? item->archive->library : NULL,
        .memory = &loader->memory,
    };
    ew_source *source = &load.from.source;
    if (item->archive && !file) {
        source->bytes = (ew_bytes){item->archive->store.data, item->archive->store.size};
        EW_TRY(ew_tree_folder(&source->folder, &inputs->tree, "."));
    } else {
        source->folder = file->parent;
        ew_entry_report(file, listener);
        EW_TRY(ew_entry_read(&source->bytes, source->scratch, file, load.error));
    }
    source->top = item->top && (item->archive || !loader->asset_root) ? item->top : source->folder;
    *load.fingerprint = fingerprint_options(loader, source->name);
    ew_reader *read_mesh = mesh_reader_for(source->name);
    if (!read_mesh)
        return read_with_library(&load);
    *load.fingerprint = ew_digest_chain(*load.fingerprint, source->bytes.data, source->bytes.size);
    return read_mesh(load.builder, source, load.error);
}

static void tidy_up(ew_loader *loader)
{
    ew_arena_trim(&loader->scratch, KEPT_SCRATCH_BYTES);
    ew_arena_trim(&loader->memory.parsing, KEPT_SCRATCH_BYTES);
    ew_arena_trim(&loader->memory.baking, KEPT_SCRATCH_BYTES);
}

static ew_status read_about(ew_double3 origin, loading load, ew_inputs *inputs, const ew_item *item,
                            const ew_file_listener *listener, bool may_stop)
{
    ew_builder *builder = load.builder;
    EW_TRY(ew_builder_start(builder, item->about.name));
    builder->model->crease_degrees = crease_degrees(load.loader);
    builder->model->origin = origin;
    builder->may_stop = may_stop;
    load.fingerprint = &builder->model->fingerprint;
    EW_TRY(read_source(load, inputs, item, listener));
    if (builder->has_stopped)
        return EW_OK;
    if (!(builder->model->flags & EW_FROM_LDRAW))
        EW_TRY(ew_note_spoilt_meshes(builder));
    return ew_builder_finish(builder, load.error);
}

static bool needs_better_origin(ew_builder *builder)
{
    return builder->has_stopped ||
           (ew_origin_for_box(&builder->shift, builder->model->totals.bounds) &&
            d3_length(builder->shift) > builder->least_shift);
}

static ew_status build(ew_builder *builder, ew_inputs *inputs, const ew_item *item,
                       const ew_file_listener *listener, ew_error *error)
{
    loading load = {inputs->loader, .builder = builder, .error = error};
    ew_double3 origin = {0};
    for (int reading = 1;; reading++, listener = NULL) {
        EW_TRY(read_about(origin, load, inputs, item, listener, reading < MOST_READINGS));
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

static ew_status find_item(const ew_item **item, const ew_inputs *inputs, size_t index,
                           ew_error *error)
{
    if (index >= inputs->items.count)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "there is no such input");
    *item = &inputs->items.items[index];
    return EW_OK;
}

static ew_status load_baked(ew_model **model, const ew_loader *loader, const ew_item *item,
                            ew_error *error)
{
    EW_TRY(ew_cache_load(model, item->holding.cache, item->holding.cache_index, error));
    float wanted = loader->options.crease_degrees;
    if (wanted > 0 && wanted != (*model)->crease_degrees)
        return EW_FAIL_AT(error, EW_BAD_ARGUMENT, item->about.path, 0,
                          "was baked with a crease angle of %g; use its source for %g",
                          (*model)->crease_degrees, wanted);
    return EW_OK;
}

static void report_cache(const ew_item *item, const ew_file_listener *listener)
{
    if (item->holding.cache && item->about.file && listener)
        listener->found(listener->context, item->about.file);
}

ew_status ew_inputs_load(ew_model **model, ew_inputs *inputs, size_t index,
                         const ew_file_listener *listener, ew_error *error)
{
    const ew_item *item;
    EW_TRY(find_item(&item, inputs, index, error));
    report_cache(item, listener);
    ew_builder builder = {0};
    ew_status status = item->holding.cache ? load_baked(&builder.model, inputs->loader, item, error)
                                           : build(&builder, inputs, item, listener, error);
    tidy_up(inputs->loader);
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
    const ew_item *item;
    EW_TRY(find_item(&item, inputs, index, error));
    if (item->holding.cache) {
        report_cache(item, listener);
        *fingerprint = ew_cache_digest(item->holding.cache, item->holding.cache_index);
        return EW_OK;
    }
    loading load = {inputs->loader, .fingerprint = fingerprint, .error = error,
                    .is_for_fingerprint = true};
    ew_builder builder = {0};
    load.builder = mesh_reader_for(item->about.name) ? &builder : NULL;
    ew_status status = load.builder
                           ? read_about((ew_double3){0}, load, inputs, item, listener, false)
                           : read_source(load, inputs, item, listener);
    if (builder.model)
        *fingerprint = builder.model->fingerprint;
    ew_model_free(builder.model);
    tidy_up(inputs->loader);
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
