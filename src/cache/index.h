/* What an open cache holds, for the loader of its models and for the writer that merges it. */
#ifndef EW_CACHE_INDEX_H
#define EW_CACHE_INDEX_H

#include "cache/cache.h"
#include "cache/record.h"

struct ew_cache {
    ew_store store;
    ew_arena arena; /* holds the index */
    uint32_t version;
    size_t records_end; /* where the index starts */
    const ew_model_entry *models;
    const ew_record_entry *records;
    const char *names;
    size_t model_count, record_count;
};

/* Reports damage, in words that follow "the cache is damaged: ". */
#define EW_DAMAGED(error, cache, format, ...)                                                      \
    EW_FAIL_AT(error, EW_BAD_INPUT, (cache)->store.path, 0, "the cache is damaged: " format,       \
               __VA_ARGS__)

/* The record at an offset, checked to fit but not against its id. From disk, it is read into the
 * arena. */
ew_status ew_cache_record_at(const ew_record **record, ew_arena *arena, const ew_cache *cache,
                             uint64_t offset, ew_error *error);

/* The record with an id, checked against it. */
ew_status ew_cache_record(const ew_record **record, ew_arena *arena, const ew_cache *cache,
                          ew_digest id, ew_error *error);

#endif
