/* Opens a cache, and finds its models and its content-addressed records by binary search. */
#include "cache/index.h"

#include "base/digest.h"
#include "cache/check.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool ew_cache_recognise(ew_bytes bytes)
{
    /* The rest of the magic number is there to catch a transfer as text, which is then reported. */
    return bytes.size >= 4 && !memcmp(bytes.data, EW_CACHE_MAGIC, 4);
}

static ew_status read_header_and_trailer(ew_cache *cache, ew_error *error)
{
    const ew_store *store = &cache->store;
    size_t size = store->size;
    ew_file_header header = {0};
    ew_file_trailer trailer;
    EW_TRY(ew_store_read(&header, store, 0, size < sizeof header ? size : sizeof header, error));
    if (!ew_cache_recognise((ew_bytes){header.magic, size}))
        return EW_FAIL_AT(error, EW_BAD_INPUT, store->path, 0, "is not an Edgewise cache");
    if (size < sizeof header + sizeof trailer)
        return EW_DAMAGED(error, cache, "it is cut short at %zu bytes", size);
    if (memcmp(header.magic, EW_CACHE_MAGIC, sizeof header.magic) != 0)
        return EW_DAMAGED(error, cache, "%s", "its first bytes are wrong; was it copied as text?");
    if (header.version < 1 || header.version > EW_CACHE_VERSION)
        return EW_FAIL_AT(error, EW_BAD_INPUT, store->path, 0,
                          "the cache has format %" PRIu32 ", and this Edgewise reads 1 to %d",
                          header.version, EW_CACHE_VERSION);
    cache->version = header.version;
    EW_TRY(ew_store_read(&trailer, store, size - sizeof trailer, sizeof trailer, error));
    if (memcmp(trailer.magic, EW_CACHE_END_MAGIC, sizeof trailer.magic) != 0)
        return EW_DAMAGED(error, cache, "it is cut short at %zu bytes, or added to", size);
    if (!ew_digest_equal(trailer.checksum, ew_trailer_checksum(&header, &trailer)) ||
        trailer.index_offset < sizeof header || trailer.index_offset > size - sizeof trailer ||
        trailer.index_offset % EW_CACHE_ALIGNMENT)
        return EW_DAMAGED(error, cache, "%s", "its header or its trailer is wrong");
    cache->records_end = trailer.index_offset;
    return EW_OK;
}

/* The names follow each other in the text, so that checking them takes linear time. */
static bool names_are_valid(const ew_cache *cache, size_t text_size)
{
    if (text_size && !ew_is_valid_text(cache->names, text_size))
        return false;
    size_t next = 0;
    for (size_t i = 0; i < cache->model_count; i++) {
        if (cache->models[i].name != next || next == text_size)
            return false;
        const char *name = cache->names + next;
        if (!ew_is_model_name(name) || (i && strcmp(ew_cache_name(cache, i - 1), name) >= 0))
            return false;
        next += strlen(name) + 1;
    }
    return true;
}

static bool parse_index(ew_cache *cache, const ew_record *index, size_t room)
{
    ew_section known[EW_INDEX_SECTIONS];
    if (!ew_record_fits(index, room) || index->size != room ||
        !ew_digest_equal(index->id, ew_record_digest(index)) ||
        !ew_record_split(known, index, &ew_index_schema))
        return false;
    cache->models = known[EW_INDEX_MODELS].items;
    cache->model_count = known[EW_INDEX_MODELS].count;
    cache->records = known[EW_INDEX_RECORDS].items;
    cache->record_count = known[EW_INDEX_RECORDS].count;
    cache->names = known[EW_INDEX_TEXT].items;
    return names_are_valid(cache, known[EW_INDEX_TEXT].count);
}

static ew_status read_index(ew_cache *cache, ew_error *error)
{
    EW_TRY(read_header_and_trailer(cache, error));
    size_t size = cache->store.size - sizeof(ew_file_trailer) - cache->records_end;
    const void *index;
    EW_TRY(ew_store_view(&index, &cache->arena, &cache->store, cache->records_end, size, error));
    if (!parse_index(cache, index, size))
        return EW_DAMAGED(error, cache, "its index, at byte %zu, is wrong", cache->records_end);
    return EW_OK;
}

ew_status ew_cache_open(ew_cache **cache, ew_store store, ew_error *error)
{
    ew_cache *opened;
    EW_ALLOCATED(opened, calloc(1, sizeof *opened));
    opened->store = store;
    ew_status status = ew_store_explain(read_index(opened, error), &store, error);
    if (status == EW_OK)
        *cache = opened;
    else
        ew_cache_free(opened);
    return status;
}

void ew_cache_free(ew_cache *cache)
{
    if (cache)
        ew_arena_free(&cache->arena);
    free(cache);
}

size_t ew_cache_count(const ew_cache *cache)
{
    return cache->model_count;
}

const char *ew_cache_name(const ew_cache *cache, size_t index)
{
    assert(index < cache->model_count);
    return cache->names + cache->models[index].name;
}

typedef struct {
    const char *name, *names;
} name_key;

static int compare_name(const void *key, const void *entry)
{
    const name_key *wanted = key;
    return strcmp(wanted->name, wanted->names + ((const ew_model_entry *)entry)->name);
}

size_t ew_cache_find(const ew_cache *cache, const char *name)
{
    const ew_model_entry *found = bsearch(&(name_key){name, cache->names}, cache->models,
                                          cache->model_count, sizeof *found, compare_name);
    return found ? (size_t)(found - cache->models) : SIZE_MAX;
}

ew_digest ew_cache_digest(const ew_cache *cache, size_t index)
{
    assert(index < cache->model_count);
    return cache->models[index].id;
}

static ew_status malformed(const ew_cache *cache, uint64_t offset, ew_error *error)
{
    return EW_DAMAGED(error, cache, "the record at byte %" PRIu64 " is malformed", offset);
}

ew_status ew_cache_record_at(const ew_record **record, ew_arena *arena, const ew_cache *cache,
                             uint64_t offset, ew_error *error)
{
    ew_record head;
    if (offset < sizeof(ew_file_header) || offset > cache->records_end - sizeof head ||
        offset % EW_CACHE_ALIGNMENT)
        return malformed(cache, offset, error);
    EW_TRY(ew_store_read(&head, &cache->store, offset, sizeof head, error));
    if (head.size > cache->records_end - offset)
        return malformed(cache, offset, error);
    const void *bytes;
    EW_TRY(ew_store_view(&bytes, arena, &cache->store, offset, head.size, error));
    *record = bytes;
    return ew_record_fits(*record, head.size) ? EW_OK : malformed(cache, offset, error);
}

static const ew_record_entry *find_record(const ew_cache *cache, ew_digest id)
{
    return bsearch(&(ew_record_entry){id}, cache->records, cache->record_count,
                   sizeof *cache->records, ew_record_entry_compare);
}

static ew_status checked_record_at(const ew_record **record, ew_arena *arena, const ew_cache *cache,
                                   uint64_t offset, ew_error *error)
{
    EW_TRY(ew_cache_record_at(record, arena, cache, offset, error));
    if (!ew_digest_equal((*record)->id, ew_record_digest(*record)))
        return EW_DAMAGED(error, cache, "the record at byte %" PRIu64 " fails its checksum",
                          offset);
    return EW_OK;
}

ew_status ew_cache_record(const ew_record **record, ew_arena *arena, const ew_cache *cache,
                          ew_digest id, ew_error *error)
{
    const ew_record_entry *entry = find_record(cache, id);
    if (entry)
        EW_TRY(checked_record_at(record, arena, cache, entry->offset, error));
    if (!entry || !ew_digest_equal((*record)->id, id))
        return EW_DAMAGED(error, cache, "the record %016" PRIx64 "%016" PRIx64 " is missing",
                          id.high, id.low);
    return EW_OK;
}

static ew_status verify_records(const ew_cache *cache, ew_arena *scratch, ew_error *error)
{
    size_t count = 0;
    for (size_t offset = sizeof(ew_file_header); offset < cache->records_end; count++) {
        const ew_record *record;
        ew_arena_reset(scratch);
        EW_TRY(checked_record_at(&record, scratch, cache, offset, error));
        const ew_record_entry *entry = find_record(cache, record->id);
        if (!entry || entry->offset != offset)
            return EW_DAMAGED(error, cache, "the record at byte %zu is not in the index", offset);
        offset += record->size;
    }
    if (count != cache->record_count)
        return EW_DAMAGED(error, cache, "it has %zu records, and its index lists %zu", count,
                          cache->record_count);
    return EW_OK;
}

ew_status ew_cache_verify(const ew_cache *cache, ew_error *error)
{
    ew_arena scratch = {0};
    ew_status status = verify_records(cache, &scratch, error);
    ew_arena_free(&scratch);
    return ew_store_explain(status, &cache->store, error);
}
