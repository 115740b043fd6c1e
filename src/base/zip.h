/* Reading zips. Forked processes can share an open one. */
#ifndef EW_BASE_ZIP_H
#define EW_BASE_ZIP_H

#include "base/store.h"

/* An entry may be this large once unpacked, which stops zip bombs. */
#define EW_MAX_ZIP_ENTRY_BYTES ((size_t)512 << 20)

typedef struct {
    ew_store store;
    size_t position;
    char window[4096]; /* a read-ahead buffer, since libzip reads a few bytes at a time */
    size_t window_start, window_end;
    struct zip *archive;
    struct libdeflate_decompressor *inflater;
    size_t entry_count;
    const char *password; /* NULL, or set once it is open */
} ew_zip;

bool ew_zip_recognise(ew_bytes bytes);

/* The zip must stay where it is, and be closed even if this fails. */
ew_status ew_zip_open(ew_zip *zip, ew_store store, ew_error *error);
void ew_zip_close(ew_zip *zip);

/* In UTF-8, whether the zip has that or CP437. It lasts until the zip is closed. */
const char *ew_zip_name(const ew_zip *zip, size_t index);

/* The bytes as they stand, which may be in any code page. */
const char *ew_zip_raw_name(const ew_zip *zip, size_t index);

/* The path is for messages. */
ew_status ew_zip_read(ew_bytes *bytes, ew_arena *arena, ew_zip *zip, size_t index, const char *path,
                      ew_error *error);

#endif
