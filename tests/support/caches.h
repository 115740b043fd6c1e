/* Caches in memory, and models to put in them. */
#ifndef EW_TESTS_CACHES_H
#define EW_TESTS_CACHES_H

#include "cache/cache.h"

/* A textured tent with edges, a conditional line, a note, two steps and extras, placed beside a
 * wavy sheet of side x side squares. The caller frees it. */
ew_model *make_camp(const char *name, unsigned side);

/* The caller frees the data. */
ew_bytes write_cache(const ew_model *const *models, size_t count, bool compress);

/* Gives a changed cache the checksums that it would have had if it had been written so. The
 * original says where its records are. */
void reseal_cache(char *changed, ew_bytes original);

void assert_same_model(const ew_model *a, const ew_model *b);

#endif
