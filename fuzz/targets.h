/* A fuzz target for each parser, shared by the fuzzer and by the tests that sweep its seeds. */
#ifndef EW_FUZZ_TARGETS_H
#define EW_FUZZ_TARGETS_H

#include "base/file.h"

typedef struct {
    const char *name; /* also that of its folder of seeds */
    const char *file; /* that the input is saved as, or NULL */
    const char *load; /* the file to load, if it is another */
    bool is_zipped;   /* the input is a listing for write_zip */
    bool trusts_checksums;
    bool is_exchange_text; /* it is checked, and no model is made */
} fuzz_target;

extern const fuzz_target fuzz_targets[];
extern const size_t fuzz_target_count;

/* Names the source folder, and fills an empty folder with the files that inputs may refer to. */
void fuzz_start(const char *source_folder, const char *work_folder);

/* Reads the input, and puts each model in it through the cache, every export and a
 * drawing. `outcome` is a digest of all that came out. Aborts where a promise is broken. */
ew_status fuzz_run(ew_digest *outcome, const fuzz_target *target, ew_bytes input);

#endif
