/* Inputs are known by device and inode. Output names are claimed in a lock-free hash table that the
 * workers share. An existing side file is recognised by its first bytes. */
#include "cli/batch/guard.h"

#include "base/image.h"
#include "cli/batch/gallery.h"
#include "cli/batch/names.h"
#include "cli/batch/workers.h"
#include "cli/paths.h"

#include <assert.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define BUCKET_COUNT ((size_t)1 << 16)
#define MOST_CLAIMS ((size_t)1 << 25)
#define CLAIMS_AT_LEAST ((size_t)1 << 20)
#define CLAIMS_FOR_EACH_TASK 2048

typedef struct {
    uint64_t hash;
    uint32_t task;
    uint32_t next; /* 0 ends a chain */
} claim;

typedef struct claim_table {
    atomic_uint buckets[BUCKET_COUNT];
    atomic_uint used;
    claim claims[];
} claim_table;

void guard_start(guard *guard, const task_list *tasks)
{
    guard->tasks = tasks;
    if (!tasks->settings->out_dir || tasks->count < 2)
        return;
    size_t capacity = CLAIMS_AT_LEAST + tasks->count * CLAIMS_FOR_EACH_TASK;
    if (capacity > MOST_CLAIMS)
        capacity = MOST_CLAIMS;
    struct rlimit address_space;
    if (!getrlimit(RLIMIT_AS, &address_space) &&
        capacity > address_space.rlim_cur / 16 / sizeof(claim))
        capacity = address_space.rlim_cur / 16 / sizeof(claim);
    guard->claims = shared_memory(sizeof(claim_table) + capacity * sizeof(claim));
    guard->claim_capacity = capacity;
}

static ew_status check_not_reserved(const guard *guard, const char *path, ew_error *error)
{
    const char *role = NULL;
    for (size_t i = 0; i < guard->reserved_count; i++)
        if (!strcmp(ew_base_name(path), ew_base_name(guard->reserved[i].location))) {
            char *location = real_location(path);
            role = strcmp(location, guard->reserved[i].location) ? role : guard->reserved[i].role;
            free(location);
        }
    return role ? EW_FAIL(error, EW_BAD_ARGUMENT, "%s is wanted for %s too", path, role) : EW_OK;
}

ew_status guard_claim(guard *guard, const char *path, size_t task, ew_error *error)
{
    EW_TRY(check_not_reserved(guard, path, error));
    claim_table *table = guard->claims;
    if (!table)
        return EW_OK;
    uint32_t own = ++table->used;
    if (own >= guard->claim_capacity)
        return EW_FAIL(error, EW_OVER_LIMIT,
                       "this run is over its limit of %zu outputs: use --shard",
                       guard->claim_capacity);
    ew_digest key = ew_digest_string(path);
    atomic_uint *bucket = &table->buckets[key.low % BUCKET_COUNT];
    unsigned first = *bucket;
    do {
        for (uint32_t at = first; at; at = table->claims[at].next) {
            const claim *other = &table->claims[at];
            if (other->hash == key.high && other->task != task)
                return EW_FAIL(error, EW_BAD_ARGUMENT, "would write %s, as %s does", path,
                               guard->tasks->items[other->task].input.path);
        }
        table->claims[own] = (claim){key.high, (uint32_t)task, first};
    } while (!atomic_compare_exchange_weak(bucket, &first, own));
    return EW_OK;
}

static bool identify(ew_digest *identity, const char *path)
{
    struct stat info;
    if (!path || is_dash(path) || stat(path, &info) || !S_ISREG(info.st_mode))
        return false;
    *identity = ew_digest_chain((ew_digest){info.st_dev}, &info.st_ino, sizeof info.st_ino);
    return true;
}

static void note_input(guard *guard, const char *path)
{
    ew_digest identity;
    if (identify(&identity, path))
        map_put(&guard->input_files, identity, guard);
}

/* Those of other shards count too. */
static void note_all_inputs(guard *guard)
{
    const task_list *tasks = guard->tasks;
    const char *last = NULL;
    for (size_t i = 0; i < ew_inputs_count(tasks->inputs); i++) {
        const char *file = ew_inputs_get(tasks->inputs, i).file;
        if (file != last)
            note_input(guard, file);
        last = file;
    }
    const settings *given = tasks->settings;
    const string_list lists[] = {tasks->named, given->libraries, given->lists, given->option_files};
    for (const string_list *list = lists; list < lists + EW_COUNT(lists); list++)
        for (size_t i = 0; i < list->count; i++)
            note_input(guard, list->items[i]);
    guard->has_inputs = true;
}

static void note_source(void *context, const char *path)
{
    guard *guard = context;
    if (set_add(&guard->input_files, path)) /* the path itself is a key that saves a second stat */
        note_input(guard, path);
}

void guard_all_sources(guard *guard)
{
    ew_inputs *inputs = guard->tasks->inputs;
    for (size_t i = 0; !guard->has_sources && i < ew_inputs_count(inputs); i++) {
        ew_digest fingerprint;
        ew_error error; /* an input that fails is reported in its own turn */
        worker_heartbeat();
        ew_inputs_fingerprint(&fingerprint, inputs, i, &(ew_file_listener){note_source, guard},
                              &error);
    }
    guard->has_sources = true;
}

/* A model may have thousands of sources, so only those with a likely name are looked at. */
static bool is_among(const char *path, bool follows_links, ew_digest identity, buffer sources)
{
    char target[PATH_MAX];
    if (!sources.size || !follows_links || !realpath(path, target))
        *target = '\0';
    FOR_EACH_STRING (source, sources) {
        const char *name = ew_base_name(source);
        ew_digest other;
        if ((!strcasecmp(name, ew_base_name(path)) || !strcasecmp(name, ew_base_name(target))) &&
            identify(&other, source) && ew_digest_equal(other, identity))
            return true;
    }
    return false;
}

bool is_input(guard *guard, const char *path, buffer sources)
{
    ew_digest identity;
    if (!identify(&identity, path))
        return false;
    if (!guard->has_inputs)
        note_all_inputs(guard);
    return map_get(&guard->input_files, identity) ||
           is_among(path, guard->tasks->settings->output, identity, sources);
}

ew_status guard_inputs(guard *guard, const char *path, buffer sources, ew_error *error)
{
    if (is_input(guard, path, sources))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "will not overwrite %s, which is an input", path);
    return EW_OK;
}

/* ---- Side files: the state, the report, the depfile, the gallery, cameras and companions ---- */

/* A depfile's first line lists all the frames of a series. */
#define START_BYTES ((size_t)16 << 20)

/* Sets a path aside for a role, such as "the report". Fails if it has one already. */
static ew_status guard_reserve(guard *guard, const char *path, const char *role, ew_error *error)
{
    assert(guard->reserved_count < EW_COUNT(guard->reserved));
    char *location = realpath(path, NULL);
    location = location ? location : real_location(path);
    ew_status status = check_not_reserved(guard, location, error);
    guard->reserved[guard->reserved_count].location = location;
    guard->reserved[guard->reserved_count++].role = role;
    return status;
}

static bool has_content(const char *path)
{
    struct stat info;
    return !stat(path, &info) && S_ISREG(info.st_mode) && info.st_size;
}

/* Up to that many, and then zeros. The caller frees them. */
static char *first_bytes(const char *path, size_t count)
{
    char *start = must(calloc(count + 1, 1));
    FILE *file = has_content(path) ? fopen(path, "re") : NULL;
    start[file ? fread(start, 1, count, file) : 0] = '\0';
    if (file)
        fclose(file);
    return start;
}

static bool starts_like(const char *path, const char *glob)
{
    char *start = first_bytes(path, START_BYTES);
    bool is_like = !fnmatch(glob, start, 0);
    free(start);
    return is_like;
}

static bool has_bytes(const char *path, size_t offset, const char *bytes, size_t size)
{
    char *start = first_bytes(path, offset + size);
    bool has = !memcmp(start + offset, bytes, size);
    free(start);
    return has;
}

static bool has_signature(const char *path, const char *signature)
{
    return has_bytes(path, 0, signature, strlen(signature));
}

static bool is_mesh_file(const char *path)
{
    return !fnmatch("*.mesh.json", path, FNM_CASEFOLD) ||
           starts_like(path, "*\"vertices\"*\"position\"*");
}

static bool is_report(const char *path)
{
    return starts_like(path, "{\"name\":*\"input\":*") ||
           (find_choice(".json|.jsonl|.ndjson|.log", ew_extension(path)) >= 0 &&
            !is_mesh_file(path));
}

static bool is_camera_file(const char *path)
{
    return starts_like(path, "{\"width\":*\"eye\":*") ||
           find_choice(".jsonl|.ndjson", ew_extension(path)) >= 0;
}

static bool is_gallery(const char *path)
{
    return starts_like(path, GALLERY_START);
}

static bool is_depfile(const char *path)
{
    return find_choice(".d|.dep|.deps", ew_extension(path)) >= 0 ||
           starts_like(path, "*: \\\\\n  *") || starts_like(path, "*:\n\n");
}

/* If its argument is forgotten, such an option takes the name of a model. So a file is replaced
 * only if it looks like one of that kind. */
static ew_status reserve_named(guard *guard, const char *path, const char *role,
                               bool (*is_of_kind)(const char *path), ew_error *error)
{
    if (!path || is_stream(path))
        return EW_OK;
    EW_TRY(guard_inputs(guard, path, (buffer){0}, error));
    if (has_content(path) && !is_of_kind(path))
        return EW_FAIL(error, EW_BAD_ARGUMENT,
                       "will not overwrite %s with %s: it is another kind of file", path, role);
    return guard_reserve(guard, path, role, error);
}

ew_status reserve_side_files(guard *guard, ew_error *error)
{
    const settings *settings = guard->tasks->settings;
    if (settings->prefix && !settings->output_is_stream) {
        char *state_path = format_string("%s" STATE_FILE_NAME, settings->prefix);
        char *page = format_string("%s" GALLERY_FILE_NAME, settings->prefix);
        ew_status status = guard_reserve(guard, state_path, "the state of the run", error);
        if (status == EW_OK && settings->gallery)
            status = reserve_named(guard, page, "a gallery", is_gallery, error);
        free(page);
        free(state_path);
        EW_TRY(status);
    }
    EW_TRY(reserve_named(guard, settings->report, "the report", is_report, error));
    EW_TRY(reserve_named(guard, settings->view.saved_camera_file, "the cameras", is_camera_file,
                         error));
    return reserve_named(guard, settings->depfile, "the depfile", is_depfile, error);
}

/* A PFM has no room for a signature, so the key beside it vouches for it. */
static bool is_signed(const char *path, const char *main_path, bool is_aov)
{
    if (is_aov && !strcmp(ew_extension(path), ".png"))
        return has_bytes(path, EW_PNG_SIGNATURE_OFFSET, EW_PNG_SIGNATURE,
                         sizeof EW_PNG_SIGNATURE - 1);
    const char *signature = is_aov ? EW_AOV_KEY_SIGNATURE : EW_OBJ_SIGNATURE;
    char *signed_path = companion_path(main_path, is_aov ? AOV_KEY_SUFFIX : ".mtl");
    bool has = has_signature(main_path, signature) || has_signature(signed_path, signature);
    free(signed_path);
    return has;
}

ew_status check_companion(const char *path, const char *main_path, bool is_aov, ew_error *error)
{
    bool is_own_output =
        !is_folder(path) && (!has_content(path) || is_signed(path, main_path, is_aov));
    return is_own_output ? EW_OK
                         : EW_FAIL(error, EW_BAD_ARGUMENT,
                                   "will not overwrite %s, which Edgewise did not write", path);
}
