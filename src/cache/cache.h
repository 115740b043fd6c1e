/* Reading caches. The format is in edgewise-cache(5); writers are in edgewise.h. */
#ifndef EW_CACHE_CACHE_H
#define EW_CACHE_CACHE_H

#include "base/store.h"

typedef struct ew_cache ew_cache;

/* Whether the bytes start as a cache does. */
bool ew_cache_recognise(ew_bytes bytes);

/* Reads and checks the header and the index. A store in memory is aligned to 16, and outlives the
 * cache and its models, which point into it. */
ew_status ew_cache_open(ew_cache **cache, ew_store store, ew_error *error);
void ew_cache_free(ew_cache *cache);

/* Models are in strcmp order of their names. */
size_t ew_cache_count(const ew_cache *cache);
const char *ew_cache_name(const ew_cache *cache, size_t index);

/* The model of exactly that name, or SIZE_MAX. */
size_t ew_cache_find(const ew_cache *cache, const char *name);

/* Changes whenever anything in the model does. Reads only the index. */
ew_digest ew_cache_digest(const ew_cache *cache, size_t index);

/* Reads only that model's records, and checks them so that every index in it can be trusted. */
ew_status ew_cache_load(ew_model **model, const ew_cache *cache, size_t index, ew_error *error);

/* Notices a change to any byte. */
ew_status ew_cache_verify(const ew_cache *cache, ew_error *error);

#endif
