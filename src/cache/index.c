/* Opens a cache, and finds its models and records. */
#include "cache/index.h"

#include "base/digest.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool ew_cache_recognise(ew_bytes bytes)
{
    /* The rest of the magic number is there to catch a transfer as text, which is then reported. */
    return bytes.size >= 4 && !memcmp(bytes.data, EW_CACHE_MAGIC, 4);
}

static ew_status check_ends(ew_cache *cache, size_t size, ew_error *error)
{
    const ew_file_header *header = (const ew_file_header *)cache->bytes;
    ew_file_trailer trailer;
    if (!ew_cache_recognise((ew_bytes){cache->bytes, size}))
        return EW_FAIL_AT(error, EW_BAD_INPUT, cache->path, 0, "is not an Edgewise cache");
    if (size < sizeof *header + sizeof trailer)
        return EW_DAMAGED(error, cache, "it is cut short at %zu bytes", size);
    if (memcmp(header->magic, EW_CACHE_MAGIC, sizeof header->magic) != 0)
        return EW_DAMAGED(error, cache, "%s", "its first bytes are wrong; was it copied as text?");
    if (header->version != EW_CACHE_VERSION)
        return EW_FAIL_AT(error, EW_BAD_INPUT, cache->path, 0,
                          "the cache has format %" PRIu32 ", and this Edgewise reads format %d",
                          header->version, EW_CACHE_VERSION);
    memcpy(&trailer, cache->bytes + size - sizeof trailer, sizeof trailer);
    if (memcmp(trailer.magic, EW_CACHE_END_MAGIC, sizeof trailer.magic) != 0)
        return EW_DAMAGED(error, cache, "it is cut short at %zu bytes, or added to", size);
    if (!ew_digest_equal(trailer.checksum, ew_trailer_checksum(header, &trailer)) ||
        trailer.index_offset < sizeof *header || trailer.index_offset > size - sizeof trailer ||
        trailer.index_offset % EW_CACHE_ALIGNMENT)
        return EW_DAMAGED(error, cache, "%s", "its header or its trailer is wrong");
    cache->records_end = trailer.index_offset;
    return EW_OK;
}

/* They follow each other in the text, so that checking them takes linear time. */
static bool names_are_sound(const ew_cache *cache, size_t text_size)
{
    if (text_size && (cache->names[text_size - 1] || !ew_text_is_utf8(cache->names, text_size)))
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

static bool read_index(ew_cache *cache, size_t size)
{
    const ew_record *index = (const ew_record *)(cache->bytes + cache->records_end);
    size_t room = size - sizeof(ew_file_trailer) - cache->records_end;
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
    return names_are_sound(cache, known[EW_INDEX_TEXT].count);
}

ew_status ew_cache_open(ew_cache **cache, ew_bytes bytes, const char *path, ew_error *error)
{
    ew_cache opened = {.bytes = bytes.data, .path = path};
    EW_TRY(check_ends(&opened, bytes.size, error));
    if (!read_index(&opened, bytes.size))
        return EW_DAMAGED(error, &opened, "its index, at byte %zu, is wrong", opened.records_end);
    EW_ALLOCATED(*cache, malloc(sizeof opened));
    **cache = opened;
    return EW_OK;
}

void ew_cache_free(ew_cache *cache)
{
    free(cache);
}

size_t ew_cache_count(const ew_cache *cache)
{
    return cache->model_count;
}

const char *ew_cache_name(const ew_cache *cache, size_t index)
{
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
    return cache->models[index].id;
}

ew_status ew_cache_record_at(const ew_record **record, const ew_cache *cache, uint64_t offset,
                             ew_error *error)
{
    if (offset < sizeof(ew_file_header) || offset > cache->records_end ||
        offset % EW_CACHE_ALIGNMENT ||
        !ew_record_fits((const ew_record *)(cache->bytes + offset), cache->records_end - offset))
        return EW_DAMAGED(error, cache, "the record at byte %" PRIu64 " is malformed", offset);
    *record = (const ew_record *)(cache->bytes + offset);
    return EW_OK;
}

static const ew_record_entry *find_record(const ew_cache *cache, ew_digest id)
{
    return bsearch(&(ew_record_entry){id}, cache->records, cache->record_count,
                   sizeof *cache->records, ew_record_entry_compare);
}

static ew_status checked_record_at(const ew_record **record, const ew_cache *cache, uint64_t offset,
                                   ew_error *error)
{
    EW_TRY(ew_cache_record_at(record, cache, offset, error));
    if (!ew_digest_equal((*record)->id, ew_record_digest(*record)))
        return EW_DAMAGED(error, cache, "the record at byte %" PRIu64 " fails its checksum",
                          offset);
    return EW_OK;
}

ew_status ew_cache_record(const ew_record **record, const ew_cache *cache, ew_digest id,
                          ew_error *error)
{
    const ew_record_entry *entry = find_record(cache, id);
    if (entry)
        EW_TRY(checked_record_at(record, cache, entry->offset, error));
    if (!entry || !ew_digest_equal((*record)->id, id))
        return EW_DAMAGED(error, cache, "the record %016" PRIx64 "%016" PRIx64 " is missing",
                          id.high, id.low);
    return EW_OK;
}

ew_status ew_cache_verify(const ew_cache *cache, ew_error *error)
{
    size_t count = 0;
    for (size_t offset = sizeof(ew_file_header); offset < cache->records_end; count++) {
        const ew_record *record;
        EW_TRY(checked_record_at(&record, cache, offset, error));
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
