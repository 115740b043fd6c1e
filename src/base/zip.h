/* Reading zips that are in memory, so that forked processes can share one. */
#ifndef EW_BASE_ZIP_H
#define EW_BASE_ZIP_H

#include "base/file.h"

/* An entry may be this large once unpacked, which stops zip bombs. */
#define EW_MAX_ZIP_ENTRY_BYTES ((size_t)512 << 20)

typedef struct {
    const char *name;
    uint64_t offset; /* of its row in the central directory */
} ew_zip_entry;

typedef struct {
    ew_bytes bytes;
    uint64_t position;
    void *reader;
    struct libdeflate_decompressor *inflater;
    EW_LIST(ew_zip_entry) entries;
} ew_zip;

bool ew_zip_recognise(ew_bytes bytes);

/* The zip must stay where it is, and be closed even if this fails. Paths are for messages. */
ew_status ew_zip_open(ew_zip *zip, ew_arena *arena, ew_bytes bytes, const char *path,
                      ew_error *error);
void ew_zip_close(ew_zip *zip);

ew_status ew_zip_read(ew_bytes *bytes, ew_arena *arena, ew_zip *zip, size_t index, const char *path,
                      ew_error *error);

#endif
