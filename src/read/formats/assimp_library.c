/* Calls Assimp through dlopen, with a virtual file system over the source's assets. */
#include "read/source.h"

#ifdef HAVE_ASSIMP_CIMPORT_H

#include "read/formats/assimp_library.h"

#include <assimp/cfileio.h>
#include <assimp/postprocess.h>
#include <dlfcn.h>
#include <pthread.h>

/* Assimp keeps its last error in a global, so one import runs at a time. */
static pthread_mutex_t import_lock = PTHREAD_MUTEX_INITIALIZER;
static ew_assimp functions;
static bool is_loaded;

#define FIND(library, name) (*(void **)&functions.name = dlsym(library, #name))

static bool load(void)
{
    void *library = dlopen("libassimp.so.5", RTLD_LAZY);
    library = library ? library : dlopen("libassimp.so.6", RTLD_LAZY);
    return library && FIND(library, aiImportFileEx) && FIND(library, aiReleaseImport) &&
           FIND(library, aiGetErrorString) && FIND(library, aiGetMaterialColor) &&
           FIND(library, aiGetMaterialFloatArray) && FIND(library, aiGetMaterialIntegerArray) &&
           FIND(library, aiGetMaterialString) && FIND(library, aiGetMaterialTexture);
}

typedef struct {
    struct aiFileIO io;
    const ew_source *source;
    ew_map files;     /* Assimp opens each several times */
    ew_status status; /* the first failure, which Assimp has no way to pass on */
} file_system;

typedef struct {
    struct aiFile file;
    ew_bytes bytes;
    size_t position;
} open_file;

static size_t read_file(struct aiFile *file, char *to, size_t item_size, size_t count)
{
    open_file *opened = (open_file *)file;
    size_t held = item_size ? (opened->bytes.size - opened->position) / item_size : 0;
    count = count < held ? count : held;
    if (count)
        memcpy(to, opened->bytes.data + opened->position, count * item_size);
    opened->position += count * item_size;
    return count;
}

static size_t tell_position(struct aiFile *file)
{
    return ((open_file *)file)->position;
}

static size_t tell_size(struct aiFile *file)
{
    return ((open_file *)file)->bytes.size;
}

static enum aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    open_file *opened = (open_file *)file;
    if (origin != aiOrigin_SET)
        offset += origin == aiOrigin_CUR ? opened->position : opened->bytes.size;
    if (offset > opened->bytes.size)
        return aiReturn_FAILURE;
    opened->position = offset;
    return aiReturn_SUCCESS;
}

static ew_status remember(file_system *system, const char *name, ew_bytes bytes)
{
    ew_bytes *kept;
    EW_NEW_COPY(kept, system->source->scratch, &bytes, 1);
    return ew_map_set(&system->files, system->source->scratch, ew_digest_string(name), kept);
}

static ew_status find_file(open_file **opened, file_system *system, const char *name)
{
    const ew_bytes *known = ew_map_get(&system->files, ew_digest_string(name));
    ew_bytes bytes = known ? *known : (ew_bytes){0};
    if (!known) {
        EW_TRY(ew_source_search_asset(&bytes, system->source, name));
        EW_TRY(remember(system, name, bytes));
    }
    if (!bytes.data)
        return EW_OK;
    EW_NEW(*opened, system->source->scratch, 1);
    **opened = (open_file){{.ReadProc = read_file,
                            .TellProc = tell_position,
                            .FileSizeProc = tell_size,
                            .SeekProc = seek_file},
                           bytes};
    return EW_OK;
}

static struct aiFile *open_named(struct aiFileIO *io, const char *name, const char *mode)
{
    file_system *system = (file_system *)io;
    open_file *opened = NULL;
    if (system->status == EW_OK && *mode == 'r')
        system->status = find_file(&opened, system, name);
    return (struct aiFile *)opened;
}

/* An open file lives in the scratch. */
static void close_file(struct aiFileIO *io, struct aiFile *file)
{
    (void)io, (void)file;
}

static ew_status import(const struct aiScene **scene, const ew_source *source)
{
    is_loaded = is_loaded || load();
    if (!is_loaded)
        return EW_SOURCE_FAIL(source, EW_UNAVAILABLE,
                              "this format needs Assimp, and libassimp cannot be loaded");
    file_system system = {{open_named, close_file}, source};
    EW_TRY(remember(&system, source->name, source->bytes));
    *scene = functions.aiImportFileEx(source->name, aiProcess_ValidateDataStructure, &system.io);
    if (system.status != EW_OK) {
        functions.aiReleaseImport(*scene);
        return system.status;
    }
    if (!*scene)
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "Assimp cannot read it: %s",
                              functions.aiGetErrorString());
    return EW_OK;
}

static ew_status check_entries(ew_zip *zip, const ew_source *source)
{
    EW_TRY(ew_zip_open(zip, ew_store_of(source->bytes, source->path), source->error));
    bool has_model = false;
    for (size_t i = 0; i < zip->entry_count; i++) {
        ew_mark mark = ew_arena_mark(source->scratch);
        ew_bytes bytes;
        EW_TRY(ew_zip_read(&bytes, source->scratch, zip, i, source->path, source->error));
        ew_arena_rewind(source->scratch, mark);
        const char *extension = ew_extension(ew_zip_name(zip, i));
        has_model |= !strcasecmp(extension, ".model") || !strcasecmp(extension, ".dae");
    }
    return has_model ? EW_OK : EW_SOURCE_FAIL(source, EW_BAD_INPUT, "is a zip that holds no model");
}

/* A 3MF is a zip, and Assimp aborts on a damaged one and sets no limit on its size. */
static ew_status check_zip(const ew_source *source)
{
    ew_zip zip = {0};
    ew_status status = check_entries(&zip, source);
    ew_zip_close(&zip);
    return status;
}

ew_status ew_assimp_import(const struct aiScene **scene, const ew_assimp **assimp,
                           const ew_source *source)
{
    if (ew_zip_recognise(source->bytes))
        EW_TRY(check_zip(source));
    pthread_mutex_lock(&import_lock);
    ew_status status = import(scene, source);
    pthread_mutex_unlock(&import_lock);
    *assimp = &functions;
    return status;
}

#else

ew_status ew_read_through_assimp(ew_source *source)
{
    return EW_SOURCE_FAIL(source, EW_UNAVAILABLE,
                          "this format needs Assimp, which this build of Edgewise lacks");
}

#endif
