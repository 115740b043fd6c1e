/* Reading caches. The format is in edgewise-cache(5); writers are in edgewise.h. */
#ifndef EW_CACHE_CACHE_H
#define EW_CACHE_CACHE_H

#include "base/file.h"

typedef struct ew_cache ew_cache;

/* Whether the bytes start as a cache does. */
bool ew_cache_recognise(ew_bytes bytes);

/* Checks the header and the index. The bytes are aligned to 16. They and the path, which is for
 * messages, outlive the cache and its models. */
ew_status ew_cache_open(ew_cache **cache, ew_bytes bytes, const char *path, ew_error *error);
void ew_cache_free(ew_cache *cache);

/* Models are in strcmp order of their names. */
size_t ew_cache_count(const ew_cache *cache);
const char *ew_cache_name(const ew_cache *cache, size_t index);

/* The model of exactly that name, or SIZE_MAX. */
size_t ew_cache_find(const ew_cache *cache, const char *name);

/* Changes whenever anything in the model does. Reads only the index. */
ew_digest ew_cache_digest(const ew_cache *cache, size_t index);

/* Touches only that model's records, and checks them so that every index in it can be trusted. */
ew_status ew_cache_load(ew_model **model, const ew_cache *cache, size_t index, ew_error *error);

/* Notices a change to any byte. */
ew_status ew_cache_verify(const ew_cache *cache, ew_error *error);

#endif
