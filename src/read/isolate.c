/* Process isolation for readers that call another project's parser. A forked child builds the model
 * and hands it back as a cache, which is checked as any cache from outside is. */
#include "cache/cache.h"
#include "read/source.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Follows the cache, if any, and the list of assets. It is written last, so it is there only if the
 * child got to its end. */
typedef struct {
    size_t cache_size, assets_size;
    ew_status status;
    ew_error error;
    bool has_stopped;
    ew_double3 shift;
} report;

/* ---- The child ---- */

static void leave_at_once(void)
{
    _exit(EXIT_FAILURE);
}

/* None of the program's own handlers may run here, and nothing is printed or left behind. */
static void detach(pid_t parent, int answer)
{
    for (int number = 1; number < NSIG; number++)
        if (signal(number, SIG_DFL) == SIG_IGN)
            signal(number, SIG_IGN);
    atexit(leave_at_once);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        leave_at_once();
    int nowhere = open("/dev/null", O_WRONLY);
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (descriptor != answer) /* as it is if the program has closed its own */
            dup2(nowhere, descriptor);
}

static ew_status write_model(FILE *stream, ew_model *model, ew_error *error)
{
    ew_cache_writer *writer;
    EW_TRY(ew_cache_writer_new(&writer, stream, false));
    model->name = "model";
    EW_TRY(ew_cache_writer_add(writer, model, error));
    return ew_cache_writer_finish(writer, error);
}

static ew_status read_and_write(FILE *stream, ew_source *source, ew_reader *read)
{
    EW_TRY(read(source));
    source->builder->has_stopped |= source->is_for_fingerprint;
    EW_TRY(ew_source_finish_mesh(source));
    return source->builder->has_stopped
               ? EW_OK
               : write_model(stream, source->builder->model, source->error);
}

static _Noreturn void run_child(FILE *stream, ew_source source, ew_reader *read)
{
    report made = {0};
    const ew_builder *builder = source.builder;
    source.error = &made.error;
    source.listener = NULL;
    made.status = read_and_write(stream, &source, read);
    made.has_stopped = builder->has_stopped;
    made.shift = builder->shift;
    made.cache_size = (size_t)ftello(stream);
    made.assets_size = builder->assets.count;
    if (made.assets_size)
        fwrite(builder->assets.items, 1, made.assets_size, stream);
    fwrite(&made, sizeof made, 1, stream);
    _exit(fflush(stream) ? EXIT_FAILURE : EXIT_SUCCESS);
}

/* ---- The parent ---- */

static bool find_report(report *found, ew_bytes answer)
{
    if (answer.size < sizeof *found)
        return false;
    size_t before = answer.size - sizeof *found;
    memcpy(found, answer.data + before, sizeof *found);
    found->error.where[sizeof found->error.where - 1] = '\0';
    found->error.text[sizeof found->error.text - 1] = '\0';
    return found->cache_size <= before && found->assets_size == before - found->cache_size;
}

/* The new model points into the answer, which lies in the arena of the one that it replaces. */
static ew_status take_model(const ew_source *source, ew_bytes bytes, const char *assets)
{
    ew_builder *builder = source->builder;
    ew_cache *cache;
    EW_TRY(ew_cache_open(&cache, ew_store_of(bytes, source->path), source->error));
    ew_model *model;
    ew_status status = ew_cache_count(cache)
                           ? ew_cache_load(&model, cache, 0, source->error)
                           : EW_SOURCE_FAIL(source, EW_BAD_INPUT, "its reader gave no model");
    ew_cache_free(cache);
    EW_TRY(status);
    model->name = builder->model->name;
    model->assets = assets;
    ew_model_adopt(model, builder->model);
    builder->model = model;
    builder->is_finished = true;
    return EW_OK;
}

static ew_status take_answer(ew_source *source, int descriptor, int ending, const char *library)
{
    ew_builder *builder = source->builder;
    ew_bytes answer;
    lseek(descriptor, 0, SEEK_SET);
    EW_TRY(ew_read_all(&answer, builder->arena, descriptor, source->path, source->error));
    report found;
    if (WIFSIGNALED(ending) || !find_report(&found, answer))
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "%s crashed on it (%s), so it may be damaged",
                              library,
                              WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it gave up");
    if (found.status != EW_OK) {
        if (found.status != EW_NO_MEMORY)
            *source->error = found.error;
        return found.status;
    }
    const char *assets;
    EW_ALLOCATED(
        assets, ew_arena_string(builder->arena, answer.data + found.cache_size, found.assets_size));
    EW_TRY(ew_source_digest_assets(source, assets));
    builder->has_stopped = found.has_stopped;
    builder->shift = found.shift;
    return found.has_stopped
               ? EW_OK
               : take_model(source, (ew_bytes){answer.data, found.cache_size}, assets);
}

static ew_status run_and_wait(ew_source *source, FILE *stream, ew_reader *read, const char *library)
{
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        return EW_FAIL_ERRNO(source->error, source->path, "start a process to read it");
    if (!child) {
        detach(parent, fileno(stream));
        run_child(stream, *source, read);
    }
    /* If the program ignores or reaps its children, this fails once the child has ended. */
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR)
        continue;
    return take_answer(source, fileno(stream), ending, library);
}

ew_status ew_read_isolated(ew_source *source, ew_reader *read, const char *library)
{
    int descriptor = memfd_create("model", MFD_CLOEXEC);
    if (descriptor < 0)
        return EW_FAIL_ERRNO(source->error, source->path, "start a process to read it");
    FILE *stream = fdopen(descriptor, "w");
    if (!stream) {
        close(descriptor);
        return EW_NO_MEMORY;
    }
    ew_status status = run_and_wait(source, stream, read, library);
    fclose(stream);
    return status;
}
