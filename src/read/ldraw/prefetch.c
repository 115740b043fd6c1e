/* Fills the cache of parsed library files on many threads, breadth first, ahead of the linker. It
 * decides nothing: the linker reads whatever is left out here, and reports its faults. */
#include "read/ldraw/link.h"

/* Fewer files are parsed in about the time that it takes to start threads. */
#define LEAST_FILES 12

typedef struct {
    const ew_dir_entry *file;
    const ew_document *document; /* NULL until it is parsed, and after a failure */
} wanted_file;

typedef struct {
    const ew_source *source;
    const ew_ldraw_input *from;
    const ew_document *model;
    ew_dir_entry *folder; /* the model's, or NULL */
    ew_map seen;          /* names */
    EW_LIST(wanted_file) files;
    size_t first; /* of this level of the search */
    ew_arena scratch[EW_MAX_THREADS];
} prefetch;

static ew_status want_name(prefetch *work, const ew_name *name)
{
    if (name->is_image || ew_map_find(&work->seen, name->key) ||
        ew_map_find(&work->model->blocks_by_name, name->key))
        return EW_OK;
    ew_arena *arena = work->source->scratch;
    EW_TRY(ew_map_put(&work->seen, arena, name->key, (ew_value){0}));
    /* Looking in a library for a file that lies beside the model would list all its folders. */
    ew_dir_entry *beside = NULL;
    if (work->folder)
        EW_TRY(ew_dir_find_within(&beside, work->folder, work->folder, name->written));
    const ew_located_file *located = NULL;
    for (ew_search_layer *layer = work->from->library->layers; layer && !located && !beside;
         layer = layer->next)
        EW_TRY(ew_layer_find(&located, layer, name));
    const ew_dir_entry *file = located ? located->file : NULL;
    const ew_parse_cache *cache = work->from->parsed_files;
    /* A zip has one reader. A file that is cached came with those that it names. */
    if (file && !file->zip && file->dirs == cache->dirs &&
        !ew_map_get(&cache->documents[work->source->is_for_fingerprint], ew_file_key(file)))
        EW_PUSH(work->files, arena, (wanted_file){file});
    return EW_OK;
}

static ew_status want_names(prefetch *work, const ew_document *document)
{
    for (size_t b = 0; b < document->block_count; b++)
        for (uint32_t i = 0; i < document->blocks[b].name_count; i++)
            EW_TRY(want_name(work, &document->blocks[b].names[i]));
    return EW_OK;
}

static ew_status parse_one(void *context, size_t index, int thread)
{
    prefetch *work = context;
    wanted_file *wanted = &work->files.items[work->first + index];
    ew_arena *scratch = &work->scratch[thread];
    ew_arena_reset(scratch);
    ew_error ignored;
    ew_ldraw_text text = {.path = wanted->file->path, work->source->is_for_fingerprint};
    const ew_document *document;
    EW_TRY(ew_entry_read(&text.bytes, scratch, wanted->file, &ignored));
    EW_TRY(ew_ldraw_parse(&document, text, &work->from->parsed_files->arenas[thread], scratch,
                          &ignored));
    wanted->document = document;
    return EW_OK;
}

static ew_status fetch_levels(prefetch *work)
{
    ew_parse_cache *cache = work->from->parsed_files;
    EW_TRY(want_names(work, work->model));
    while (work->files.count - work->first >= LEAST_FILES) {
        size_t end = work->files.count;
        bool is_whole = ew_run_tasks(parse_one, work, end - work->first, cache->threads) == EW_OK;
        for (; is_whole && work->first < end; work->first++) {
            wanted_file parsed = work->files.items[work->first];
            EW_TRY(ew_map_set(&cache->documents[work->source->is_for_fingerprint], cache->arenas,
                              ew_file_key(parsed.file), parsed.document));
            EW_TRY(want_names(work, parsed.document));
        }
        if (!is_whole)
            break;
    }
    return EW_OK;
}

ew_status ew_ldraw_prefetch(const ew_source *source, const ew_ldraw_input *from,
                            const ew_document *model, ew_dir_entry *folder)
{
    if (from->parsed_files->threads < 2)
        return EW_OK;
    prefetch work = {source, from, model, folder};
    ew_status status = fetch_levels(&work);
    for (int i = 0; i < EW_MAX_THREADS; i++)
        ew_arena_free(&work.scratch[i]);
    return status;
}
