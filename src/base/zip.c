/* libzip finds the entries, and libdeflate inflates them: on the LDraw library it is nearly three
 * times as fast as libzip's zlib, and a few percent faster than ISA-L. It cannot work piece by
 * piece, so streams use ISA-L. */
#include "base/zip.h"

#include <assert.h>
#include <dlfcn.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

/* libzip is loaded at first use: with its crypto library, it takes longer to link than a small
 * model takes to read. */
#define LIBZIP_FUNCTIONS(X)                                                                        \
    X(source_function_create)                                                                      \
    X(source_seek_compute_offset)                                                                  \
    X(source_free)                                                                                 \
    X(open_from_source)                                                                            \
    X(discard)                                                                                     \
    X(get_num_entries) X(get_name) X(stat_index) X(fopen_index_encrypted) X(fread) X(fclose)

#define DECLARE(name) __typeof__(zip_##name) *name;
static struct {
    LIBZIP_FUNCTIONS(DECLARE)
    bool is_loaded;
} libzip;

static void load_libzip(void)
{
    void *library = dlopen("libzip.so.4", RTLD_LAZY);
    library = library ? library : dlopen("libzip.so.5", RTLD_LAZY);
#define FIND(name) &&(*(void **)&libzip.name = dlsym(library, "zip_" #name))
    libzip.is_loaded = library LIBZIP_FUNCTIONS(FIND);
}

static bool read_through_window(char *to, ew_zip *zip, size_t size, size_t left)
{
    ew_error ignored; /* libzip's failure leads to ew_store_explain */
    size_t at = zip->position;
    if (size > sizeof zip->window)
        return ew_store_read(to, &zip->store, at, size, &ignored) == EW_OK;
    if (at < zip->window_start || at + size > zip->window_end) {
        size_t ahead = left < sizeof zip->window ? left : sizeof zip->window;
        zip->window_start = zip->window_end = at;
        if (ew_store_read(zip->window, &zip->store, at, ahead, &ignored) != EW_OK)
            return false;
        zip->window_end += ahead;
    }
    memcpy(to, zip->window + (at - zip->window_start), size);
    return true;
}

static zip_int64_t read_store(ew_zip *zip, void *to, size_t size)
{
    size_t left = zip->store.size - zip->position;
    size = size < left ? size : left;
    if (!read_through_window(to, zip, size, left))
        return -1;
    zip->position += size;
    return (zip_int64_t)size;
}

/* The callback through which libzip reads the store. */
static zip_int64_t source_callback(void *context, void *data, zip_uint64_t size,
                                   zip_source_cmd_t command)
{
    ew_zip *zip = context;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_READ:
        return read_store(zip, data, size);
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)zip->position;
    case ZIP_SOURCE_SEEK: {
        zip_int64_t to =
            libzip.source_seek_compute_offset(zip->position, zip->store.size, data, size, NULL);
        zip->position = to < 0 ? zip->position : (size_t)to;
        return to < 0 ? -1 : 0;
    }
    case ZIP_SOURCE_STAT:
        *(zip_stat_t *)data = (zip_stat_t){.valid = ZIP_STAT_SIZE, .size = zip->store.size};
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        memcpy(data, (int[]){ZIP_ER_READ, 0}, 2 * sizeof(int));
        return 2 * sizeof(int);
    default:
        return 0;
    }
}

bool ew_zip_recognise(ew_bytes bytes)
{
    return bytes.size >= 4 &&
           (!memcmp(bytes.data, "PK\3\4", 4) || !memcmp(bytes.data, "PK\5\6", 4));
}

static ew_status damaged(const ew_zip *zip, const char *path, ew_error *error)
{
    ew_describe(error, path, 0, "the zip is damaged or cut short");
    return ew_store_explain(EW_BAD_INPUT, &zip->store, error);
}

static ew_status undecrypted(const char *path, ew_error *error)
{
    return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0,
                      "cannot be decrypted: the password is wrong, or the zip is damaged");
}

ew_status ew_zip_open(ew_zip *zip, ew_store store, ew_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_libzip);
    *zip = (ew_zip){store};
    if (!libzip.is_loaded)
        return EW_FAIL_AT(error, EW_UNAVAILABLE, store.path, 0,
                          "is a zip, and libzip cannot be loaded");
    EW_ALLOCATED(zip->inflater, libdeflate_alloc_decompressor());
    zip_source_t *source;
    EW_ALLOCATED(source, libzip.source_function_create(source_callback, zip, NULL));
    zip_error_t cause = {0};
    zip->archive = store.size ? libzip.open_from_source(source, ZIP_RDONLY, &cause) : NULL;
    if (!zip->archive) {
        libzip.source_free(source);
        return cause.zip_err == ZIP_ER_MEMORY ? EW_NO_MEMORY : damaged(zip, store.path, error);
    }
    zip->entry_count = (size_t)libzip.get_num_entries(zip->archive, 0);
    return EW_OK;
}

void ew_zip_close(ew_zip *zip)
{
    if (zip->archive)
        libzip.discard(zip->archive);
    libdeflate_free_decompressor(zip->inflater);
}

const char *ew_zip_name(const ew_zip *zip, size_t index)
{
    const char *name = libzip.get_name(zip->archive, index, ZIP_FL_ENC_GUESS);
    return name ? name : "";
}

const char *ew_zip_raw_name(const ew_zip *zip, size_t index)
{
    const char *name = libzip.get_name(zip->archive, index, ZIP_FL_ENC_RAW);
    return name ? name : "";
}

static ew_status check_entry(zip_stat_t *info, ew_zip *zip, size_t index, const char *path,
                             ew_error *error)
{
    if (libzip.stat_index(zip->archive, index, 0, info) || info->comp_size > zip->store.size)
        return damaged(zip, path, error);
    if (info->encryption_method != ZIP_EM_NONE && !zip->password)
        return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0,
                          "is encrypted; give its password with --password-file, or save it again "
                          "without one, as a current BrickLink Studio does");
    if (info->comp_method != ZIP_CM_STORE && info->comp_method != ZIP_CM_DEFLATE)
        return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0,
                          "is packed by method %u; zip it again with deflate", info->comp_method);
    return EW_OK;
}

static bool read_entry(char *to, ew_zip *zip, size_t index, size_t size, zip_flags_t flags)
{
    zip_file_t *file = libzip.fopen_index_encrypted(zip->archive, index, flags, zip->password);
    if (!file)
        return false;
    char beyond; /* libzip checks what it has decrypted only when it meets the end */
    bool is_whole =
        libzip.fread(file, to, size) == (zip_int64_t)size && !libzip.fread(file, &beyond, 1);
    libzip.fclose(file);
    return is_whole;
}

static bool read_packed(char *to, ew_zip *zip, size_t index, size_t size)
{
    return read_entry(to, zip, index, size, ZIP_FL_COMPRESSED);
}

ew_status ew_zip_read(ew_bytes *bytes, ew_arena *arena, ew_zip *zip, size_t index, const char *path,
                      ew_error *error)
{
    assert(zip->archive && index < zip->entry_count);
    zip_stat_t info;
    EW_TRY(check_entry(&info, zip, index, path, error));
    if (info.size > EW_MAX_ZIP_ENTRY_BYTES)
        return EW_FAIL_AT(error, EW_OVER_LIMIT, path, 0,
                          "is over the limit of %zu MiB for one file in a zip",
                          EW_MAX_ZIP_ENTRY_BYTES >> 20);
    char *data, *packed;
    EW_ALLOCATED(data, ew_padded_alloc(arena, info.size));
    if (info.encryption_method != ZIP_EM_NONE) {
        if (!read_entry(data, zip, index, info.size, 0))
            return undecrypted(path, error);
        *bytes = (ew_bytes){data, info.size};
        return EW_OK;
    }
    bool is_valid;
    if (info.comp_method == ZIP_CM_STORE) {
        is_valid = info.comp_size == info.size && read_packed(data, zip, index, info.size);
    } else {
        EW_ALLOCATED(packed, malloc(info.comp_size + 1));
        is_valid = read_packed(packed, zip, index, info.comp_size) &&
                   libdeflate_deflate_decompress(zip->inflater, packed, info.comp_size, data,
                                                 info.size, NULL) == LIBDEFLATE_SUCCESS;
        free(packed);
    }
    if (!is_valid || libdeflate_crc32(0, data, info.size) != info.crc)
        return damaged(zip, path, error);
    *bytes = (ew_bytes){data, info.size};
    return EW_OK;
}

uint64_t ew_zip_size(const ew_zip *zip, size_t index)
{
    zip_stat_t info;
    return libzip.stat_index(zip->archive, index, 0, &info) ? 0 : info.size;
}

/* ---- Streams ---- */

struct ew_inflater {
    struct inflate_state state;
    uint8_t packed[1 << 16];
};

ew_status ew_zip_stream_open(ew_zip_stream *stream, ew_zip *zip, size_t index, const char *path,
                             ew_error *error)
{
    assert(zip->archive && index < zip->entry_count);
    *stream = (ew_zip_stream){zip, path};
    zip_stat_t info;
    EW_TRY(check_entry(&info, zip, index, path, error));
    stream->left = info.size;
    stream->expected_crc = info.crc;
    stream->is_encrypted = info.encryption_method != ZIP_EM_NONE;
    if (info.comp_method == ZIP_CM_DEFLATE && !stream->is_encrypted) {
        EW_ALLOCATED(stream->inflater, malloc(sizeof *stream->inflater));
        isal_inflate_init(&stream->inflater->state);
    }
    stream->file = libzip.fopen_index_encrypted(
        zip->archive, index, stream->is_encrypted ? 0 : ZIP_FL_COMPRESSED, zip->password);
    if (stream->file)
        return EW_OK;
    return stream->is_encrypted ? undecrypted(path, error) : damaged(zip, path, error);
}

void ew_zip_stream_close(ew_zip_stream *stream)
{
    if (stream->file)
        libzip.fclose(stream->file);
    free(stream->inflater);
}

static bool inflate_piece(char *to, ew_zip_stream *stream, uint32_t size)
{
    struct inflate_state *state = &stream->inflater->state;
    uint8_t *packed = stream->inflater->packed;
    state->next_out = (uint8_t *)to;
    state->avail_out = size;
    while (state->avail_out) {
        if (!state->avail_in) {
            zip_int64_t count = libzip.fread(stream->file, packed, sizeof stream->inflater->packed);
            state->next_in = packed;
            state->avail_in = count > 0 ? (uint32_t)count : 0;
        }
        uint32_t in = state->avail_in, out = state->avail_out;
        if (isal_inflate(state) != ISAL_DECOMP_OK ||
            (state->avail_in == in && state->avail_out == out))
            return false;
    }
    return true;
}

ew_status ew_zip_stream_read(char *to, ew_zip_stream *stream, uint32_t size, ew_error *error)
{
    assert(size <= stream->left);
    stream->left -= size;
    bool is_valid = stream->inflater ? inflate_piece(to, stream, size)
                                     : libzip.fread(stream->file, to, size) == size;
    if (stream->is_encrypted) {
        char beyond;
        is_valid = is_valid && (stream->left || !libzip.fread(stream->file, &beyond, 1));
        return is_valid ? EW_OK : undecrypted(stream->path, error);
    }
    if (is_valid)
        stream->crc = libdeflate_crc32(stream->crc, to, size);
    if (is_valid && (stream->left || stream->crc == stream->expected_crc))
        return EW_OK;
    return damaged(stream->zip, stream->path, error);
}
