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

/* What an entry claims to hold. No more than that is ever unpacked. */
uint64_t ew_zip_size(const ew_zip *zip, size_t index);

/* An entry that is unpacked piece by piece. It may have any size: the caller sets the limit. */
typedef struct {
    const ew_zip *zip;
    const char *path;
    struct zip_file *file;
    struct ew_inflater *inflater; /* NULL if libzip does the unpacking */
    uint64_t left;                /* 0 at the end */
    uint32_t crc, expected_crc;
    bool is_encrypted;
} ew_zip_stream;

/* The stream must be closed even if this fails. */
ew_status ew_zip_stream_open(ew_zip_stream *stream, ew_zip *zip, size_t index, const char *path,
                             ew_error *error);
void ew_zip_stream_close(ew_zip_stream *stream);

/* Reads exactly so many bytes, which must be left. The last read also checks the CRC. */
ew_status ew_zip_stream_read(char *to, ew_zip_stream *stream, uint32_t size, ew_error *error);

#endif
