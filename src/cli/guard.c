#include "cli/guard.h"

#include "cli/names.h"
#include "cli/settings.h"
#include "cli/workers.h"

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

/* The names that commands ask for are known only in the workers, so these share a hash table. */
typedef struct {
    uint64_t hash;
    uint32_t task;
    uint32_t next; /* 0 ends a chain */
} claim;

typedef struct {
    atomic_uint buckets[BUCKET_COUNT];
    atomic_uint used;
    claim claims[];
} claim_table;

static const task_list *tasks;
static claim_table *table;
static size_t claim_capacity;
static digest_map input_files;

void guard_start(const task_list *of_run)
{
    tasks = of_run;
    if (!settings.out_dir || tasks->count < 2)
        return;
    claim_capacity = CLAIMS_AT_LEAST + tasks->count * CLAIMS_FOR_EACH_TASK;
    if (claim_capacity > MOST_CLAIMS)
        claim_capacity = MOST_CLAIMS;
    struct rlimit address_space;
    if (!getrlimit(RLIMIT_AS, &address_space) &&
        claim_capacity > address_space.rlim_cur / 16 / sizeof(claim))
        claim_capacity = address_space.rlim_cur / 16 / sizeof(claim);
    table = shared_memory(sizeof *table + claim_capacity * sizeof(claim));
}

ew_status guard_claim(const char *path, size_t task, ew_error *error)
{
    if (!table)
        return EW_OK;
    uint32_t own = ++table->used;
    if (own >= claim_capacity)
        return fail(error, EW_OVER_LIMIT, "this run is over its limit of %zu outputs: use --shard",
                    claim_capacity);
    ew_digest key = digest_string(path);
    atomic_uint *bucket = &table->buckets[key.low % BUCKET_COUNT];
    unsigned first = *bucket;
    do {
        for (uint32_t at = first; at; at = table->claims[at].next) {
            const claim *other = &table->claims[at];
            if (other->hash == key.high && other->task != task)
                return fail(error, EW_BAD_ARGUMENT, "would write %s, as %s does", path,
                            tasks->items[other->task].input.path);
        }
        table->claims[own] = (claim){key.high, (uint32_t)task, first};
    } while (!atomic_compare_exchange_weak(bucket, &first, own));
    return EW_OK;
}

static bool identify(ew_digest *identity, const char *path)
{
    struct stat facts;
    if (!path || !strcmp(path, "-") || stat(path, &facts) || !S_ISREG(facts.st_mode))
        return false;
    *identity = digest_add((ew_digest){facts.st_dev}, &facts.st_ino, sizeof facts.st_ino);
    return true;
}

static void note_input(const char *path)
{
    ew_digest identity;
    if (identify(&identity, path))
        map_put(&input_files, identity, path);
}

static void note_inputs(string_list paths)
{
    for (size_t i = 0; i < paths.count; i++)
        note_input(paths.items[i]);
}

/* Those of other shards count too. */
static void note_all_inputs(void)
{
    static bool done;
    if (done)
        return;
    done = true;
    const char *last = NULL;
    for (size_t i = 0; i < ew_inputs_count(tasks->inputs); i++) {
        const char *file = ew_inputs_get(tasks->inputs, i).file;
        if (file != last)
            note_input(file);
        last = file;
    }
    note_inputs(tasks->named);
    note_inputs(settings.libraries);
    note_inputs(settings.lists);
    note_inputs(options_files());
}

static void note_source(void *seen, const char *path)
{
    if (!map_put(seen, digest_string(path), tasks))
        note_input(path);
}

void guard_all_sources(void)
{
    static bool done;
    digest_map seen = {0};
    for (size_t i = 0; !done && i < ew_inputs_count(tasks->inputs); i++) {
        ew_digest fingerprint;
        ew_error error; /* an input that fails is reported in its own turn */
        worker_heartbeat();
        ew_inputs_fingerprint(&fingerprint, tasks->inputs, i,
                              &(ew_file_listener){note_source, &seen}, &error);
    }
    map_free(&seen);
    done = true;
}

/* A model may have thousands of sources, so only those with a likely name are looked at. */
static bool is_among(const char *path, ew_digest identity, buffer sources)
{
    char target[PATH_MAX];
    if (!sources.size || !settings.output || !realpath(path, target))
        *target = '\0';
    FOR_EACH_STRING (source, sources) {
        const char *name = base_name(source);
        ew_digest other;
        if ((!strcasecmp(name, base_name(path)) || !strcasecmp(name, base_name(target))) &&
            identify(&other, source) && digest_equal(other, identity))
            return true;
    }
    return false;
}

bool is_input(const char *path, buffer sources)
{
    ew_digest identity;
    if (!identify(&identity, path))
        return false;
    note_all_inputs();
    return map_get(&input_files, identity) || is_among(path, identity, sources);
}

ew_status guard_inputs(const char *path, buffer sources, ew_error *error)
{
    if (is_input(path, sources))
        return fail(error, EW_BAD_ARGUMENT, "will not overwrite %s, which is an input", path);
    return EW_OK;
}
