#include "base/zip.h"

#include <libdeflate.h>
#include <minizip/unzip.h>
#include <string.h>

#define ENCRYPTED_FLAG 1
#define MAX_NAME_BYTES 4096

/* Minizip reads the zip's memory through these. */

static voidpf open_memory(voidpf zip, const void *name, int mode)
{
    (void)name, (void)mode;
    return zip;
}

static uLong read_memory(voidpf opaque, voidpf stream, void *to, uLong size)
{
    (void)stream;
    ew_zip *zip = opaque;
    if (zip->position >= zip->bytes.size)
        return 0;
    size_t left = zip->bytes.size - zip->position;
    size = size < left ? size : left;
    memcpy(to, zip->bytes.data + zip->position, size);
    zip->position += size;
    return size;
}

static ZPOS64_T tell_memory(voidpf zip, voidpf stream)
{
    (void)stream;
    return ((ew_zip *)zip)->position;
}

static long seek_memory(voidpf opaque, voidpf stream, ZPOS64_T offset, int origin)
{
    (void)stream;
    ew_zip *zip = opaque;
    zip->position = offset + (origin == ZLIB_FILEFUNC_SEEK_CUR   ? zip->position
                              : origin == ZLIB_FILEFUNC_SEEK_END ? zip->bytes.size
                                                                 : 0);
    return 0;
}

static int report_no_fault(voidpf zip, voidpf stream)
{
    (void)zip, (void)stream;
    return 0;
}

bool ew_zip_recognise(ew_bytes bytes)
{
    return bytes.size >= 4 &&
           (!memcmp(bytes.data, "PK\3\4", 4) || !memcmp(bytes.data, "PK\5\6", 4));
}

static ew_status damaged(const char *path, ew_error *error)
{
    return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0, "the zip is damaged or cut short");
}

ew_status ew_zip_open(ew_zip *zip, ew_arena *arena, ew_bytes bytes, const char *path,
                      ew_error *error)
{
    *zip = (ew_zip){.bytes = bytes};
    EW_ALLOCATED(zip->inflater, libdeflate_alloc_decompressor());
    zlib_filefunc64_def memory = {open_memory,     read_memory,     NULL, tell_memory, seek_memory,
                                  report_no_fault, report_no_fault, zip};
    zip->reader = unzOpen2_64(path, &memory);
    unz_global_info64 whole;
    if (!zip->reader || unzGetGlobalInfo64(zip->reader, &whole) != UNZ_OK)
        return damaged(path, error);
    for (uint64_t i = 0; i < whole.number_entry; i++) {
        char name[MAX_NAME_BYTES + 1];
        name[MAX_NAME_BYTES] = '\0';
        if ((i ? unzGoToNextFile(zip->reader) : unzGoToFirstFile(zip->reader)) != UNZ_OK ||
            unzGetCurrentFileInfo64(zip->reader, NULL, name, MAX_NAME_BYTES, NULL, 0, NULL, 0))
            return damaged(path, error);
        ew_zip_entry entry = {.offset = unzGetOffset64(zip->reader)};
        EW_ALLOCATED(entry.name, ew_arena_string(arena, name, strlen(name)));
        EW_PUSH(zip->entries, arena, entry);
    }
    return EW_OK;
}

void ew_zip_close(ew_zip *zip)
{
    if (zip->reader)
        unzClose(zip->reader);
    libdeflate_free_decompressor(zip->inflater);
}

static ew_status locate(ew_bytes *packed, unz_file_info64 *facts, ew_zip *zip, size_t index,
                        const char *path, ew_error *error)
{
    if (unzSetOffset64(zip->reader, zip->entries.items[index].offset) != UNZ_OK ||
        unzGetCurrentFileInfo64(zip->reader, facts, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK)
        return damaged(path, error);
    if (facts->flag & ENCRYPTED_FLAG)
        return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0,
                          "is encrypted; save it again without a password, as a current "
                          "BrickLink Studio does");
    if (facts->compression_method != 0 && facts->compression_method != Z_DEFLATED)
        return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0,
                          "is packed by method %lu; zip it again with deflate",
                          facts->compression_method);
    if (facts->uncompressed_size > EW_MAX_ZIP_ENTRY_BYTES)
        return EW_FAIL_AT(error, EW_OVER_LIMIT, path, 0,
                          "is over the limit of %zu MiB for one file in a zip",
                          EW_MAX_ZIP_ENTRY_BYTES >> 20);
    if (unzOpenCurrentFile2(zip->reader, NULL, NULL, 1) != UNZ_OK)
        return damaged(path, error);
    uint64_t start = unzGetCurrentFileZStreamPos64(zip->reader);
    unzCloseCurrentFile(zip->reader);
    if (start > zip->bytes.size || facts->compressed_size > zip->bytes.size - start)
        return damaged(path, error);
    *packed = (ew_bytes){zip->bytes.data + start, facts->compressed_size};
    return EW_OK;
}

ew_status ew_zip_read(ew_bytes *bytes, ew_arena *arena, ew_zip *zip, size_t index, const char *path,
                      ew_error *error)
{
    ew_bytes packed;
    unz_file_info64 facts;
    EW_TRY(locate(&packed, &facts, zip, index, path, error));
    size_t size = facts.uncompressed_size;
    char *data;
    EW_ALLOCATED(data, ew_padded_alloc(arena, size));
    if (!facts.compression_method && packed.size == size)
        memcpy(data, packed.data, size);
    else if (libdeflate_deflate_decompress(zip->inflater, packed.data, packed.size, data, size,
                                           NULL) != LIBDEFLATE_SUCCESS)
        return damaged(path, error);
    if (libdeflate_crc32(0, data, size) != facts.crc)
        return damaged(path, error);
    *bytes = (ew_bytes){data, size};
    return EW_OK;
}
