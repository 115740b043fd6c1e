/* A process pool. The tasks are cut into chunks of neighbours, which tend to read the same files. A
 * worker takes the next free chunk by a compare-and-swap in shared memory, and sends its results up
 * a pipe to a reorder buffer. When that takes too much memory, only the pipe of the worker whose
 * turn it is gets read, which is backpressure on the others. */
#include "cli/batch/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_CHUNK_LENGTH 16
#define MOST_WAITING_BYTES ((size_t)64 << 20)
#define PIPE_BYTES (1 << 20)
#define TICK_SECONDS 0.1
#define FLUSH_SECONDS 0.01 /* quick results go up together, to wake the parent less often */
#define NO_TASK SIZE_MAX

typedef struct {
    _Alignas(64) atomic_size_t task; /* the last that was begun */
    atomic_size_t heartbeats;
    atomic_bool busy;
} worker_status;

typedef struct {
    pid_t pid;
    int pipe; /* -1 once it has ended */
    result header;
    result *incoming; /* once the header is whole */
    size_t received;
    size_t heartbeats_seen;
    double silent_seconds;
    bool timed_out;
} worker_process;

typedef struct {
    const work_order *order;
    size_t chunk_length;
    atomic_uint *owners;     /* shared: for each chunk, its worker's number plus 1 */
    worker_status *statuses; /* shared */
    worker_process *workers;
    result **waiting; /* for each task */
    size_t waiting_bytes;
    size_t next; /* the task whose turn it is */
    bool stopped;
} pool;

static worker_status *own_status; /* NULL in the parent */

void *shared_memory(size_t size)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return must(memory == MAP_FAILED ? NULL : memory);
}

static void do_task(const work_order *order, result *result, size_t task)
{
    result_clear(result, task);
    double start = seconds_now();
    order->work(order->context, result);
    result->seconds = seconds_now() - start;
}

static bool has_result(const pool *pool, size_t task)
{
    return task < pool->next || pool->waiting[task];
}

/* ---- In a worker ---- */

void worker_heartbeat(void)
{
    if (own_status)
        own_status->heartbeats++;
}

/* A worker that replaces a lost one has its number, and so takes over its chunks. */
static bool take_chunk(const pool *pool, size_t number, size_t task)
{
    unsigned owner = 0, self = (unsigned)number + 1;
    return atomic_compare_exchange_strong(&pool->owners[task / pool->chunk_length], &owner, self) ||
           owner == self;
}

static void send_result(FILE *pipe, const result *result)
{
    fwrite(result, sizeof *result, 1, pipe);
    for (int i = 0; i < PART_COUNT; i++)
        if (result->parts[i].size)
            fwrite(result->parts[i].data, 1, result->parts[i].size, pipe);
}

static _Noreturn void worker_main(const pool *pool, size_t number, int descriptor)
{
    char pipe_buffer[64 << 10];
    FILE *pipe = must(fdopen(descriptor, "w"));
    setvbuf(pipe, pipe_buffer, _IOFBF, sizeof pipe_buffer);
    own_status = &pool->statuses[number];
    result result = {0};
    double flushed = 0;
    for (size_t task = pool->next; task < pool->order->task_count && !ferror(pipe); task++) {
        if (has_result(pool, task) || !take_chunk(pool, number, task))
            continue;
        own_status->task = task;
        worker_heartbeat();
        own_status->busy = true;
        do_task(pool->order, &result, task);
        own_status->busy = false;
        send_result(pipe, &result);
        if (seconds_now() - flushed > FLUSH_SECONDS) {
            fflush(pipe);
            flushed = seconds_now();
        }
    }
    _exit(fclose(pipe) ? EXIT_FAILED : EXIT_SUCCESS);
}

/* ---- In the parent ---- */

static void start_worker(pool *pool, size_t number)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        fatal("cannot start a worker: %s", strerror(errno));
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    pool->statuses[number].task = NO_TASK;
    pool->statuses[number].busy = false;
    fflush(NULL);
    pid_t parent = getpid(), pid = fork();
    if (pid < 0)
        fatal("cannot start a worker: %s", strerror(errno));
    if (!pid) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() != parent)
            _exit(EXIT_FAILED);
        close(ends[0]);
        worker_main(pool, number, ends[1]);
    }
    close(ends[1]);
    pool->workers[number] = (worker_process){pid, ends[0]};
}

/* A result that waits is one block: itself, then its parts. */
static size_t packed_size(const result *of)
{
    size_t size = sizeof *of;
    for (int i = 0; i < PART_COUNT; i++)
        size += of->parts[i].size;
    return size;
}

static result *allocate_packed(const result *header)
{
    result *packed = must(malloc(packed_size(header)));
    *packed = *header;
    char *at = (char *)(packed + 1);
    for (int i = 0; i < PART_COUNT; i++) {
        packed->parts[i].data = at;
        at += packed->parts[i].size;
    }
    return packed;
}

static void accept_result(pool *pool, result *packed)
{
    const work_order *order = pool->order;
    if (order->arrived)
        order->arrived(order->context, packed);
    pool->waiting[packed->task] = packed;
    pool->waiting_bytes += packed_size(packed);
    while (!pool->stopped && pool->next < order->task_count && pool->waiting[pool->next]) {
        result *due = pool->waiting[pool->next++];
        pool->stopped = !order->deliver(order->context, due);
        pool->waiting_bytes -= packed_size(due);
        free(due);
    }
}

static void describe_exit(char cause[static 128], const pool *pool, const worker_process *ended,
                          int status)
{
    if (ended->timed_out)
        snprintf(cause, 128, "gave up after %g seconds (see --timeout)",
                 pool->order->timeout_seconds);
    else if (WIFSIGNALED(status))
        snprintf(cause, 128, "its worker died: %s%s", strsignal(WTERMSIG(status)),
                 WTERMSIG(status) == SIGKILL ? ", perhaps for lack of memory" : "");
    else
        snprintf(cause, 128, "its worker ended with status %d", WEXITSTATUS(status));
}

static void fail_task(pool *pool, size_t task, const char *cause)
{
    result failure = {task, OUTCOME_FAILED};
    result_add_message(&failure, MESSAGE_ERROR, "", cause);
    result *packed = allocate_packed(&failure);
    buffer message = failure.parts[PART_MESSAGES];
    memcpy(packed->parts[PART_MESSAGES].data, message.data, message.size);
    result_free(&failure);
    accept_result(pool, packed);
}

static int reap(worker_process *ended)
{
    close(ended->pipe);
    ended->pipe = -1;
    free(ended->incoming);
    ended->incoming = NULL;
    int status = 0;
    while (waitpid(ended->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static void handle_exit(pool *pool, size_t number)
{
    int status = reap(&pool->workers[number]);
    size_t task = pool->statuses[number].task;
    if (task != NO_TASK && !has_result(pool, task)) {
        char cause[128];
        describe_exit(cause, pool, &pool->workers[number], status);
        fail_task(pool, task, cause);
    } else if (!status) {
        return;
    }
    if (!pool->stopped && pool->next < pool->order->task_count)
        start_worker(pool, number);
}

/* False when there is nothing more to read for now. */
static bool receive(pool *pool, size_t number)
{
    worker_process *from = &pool->workers[number];
    char *block = (char *)(from->incoming ? from->incoming : &from->header);
    size_t size = from->incoming ? packed_size(&from->header) : sizeof from->header;
    ssize_t count = read(from->pipe, block + from->received, size - from->received);
    if (!count)
        handle_exit(pool, number);
    if (count <= 0)
        return false;
    from->received += (size_t)count;
    if (from->received < size)
        return false;
    if (!from->incoming)
        from->incoming = allocate_packed(&from->header);
    if (from->received == packed_size(&from->header)) {
        result *whole = from->incoming;
        from->incoming = NULL;
        from->received = 0;
        accept_result(pool, whole);
    }
    return true;
}

static bool may_send(const pool *pool, size_t number)
{
    if (pool->stopped || pool->workers[number].pipe < 0)
        return false;
    if (pool->waiting_bytes < MOST_WAITING_BYTES)
        return true;
    return pool->owners[pool->next / pool->chunk_length] == number + 1;
}

/* Time is counted in ticks, so that none passes while the whole run is suspended. */
static void check_for_hangs(pool *pool)
{
    for (size_t i = 0; pool->order->timeout_seconds && i < pool->order->worker_count; i++) {
        worker_process *watched = &pool->workers[i];
        size_t heartbeats = pool->statuses[i].heartbeats;
        bool silent = pool->statuses[i].busy && heartbeats == watched->heartbeats_seen;
        watched->heartbeats_seen = heartbeats;
        watched->silent_seconds = silent ? watched->silent_seconds + TICK_SECONDS : 0;
        if (watched->pipe >= 0 && watched->silent_seconds >= pool->order->timeout_seconds) {
            watched->timed_out = true;
            kill(watched->pid, SIGKILL);
        }
    }
}

static void collect_results(pool *pool)
{
    const work_order *order = pool->order;
    struct pollfd *pipes = must(calloc(order->worker_count, sizeof *pipes));
    double ticked = seconds_now();
    while (!pool->stopped && pool->next < order->task_count) {
        for (size_t i = 0; i < order->worker_count; i++)
            pipes[i] = (struct pollfd){may_send(pool, i) ? pool->workers[i].pipe : -1, POLLIN};
        poll(pipes, order->worker_count, (int)(TICK_SECONDS * 1000));
        for (size_t i = 0; i < order->worker_count; i++)
            while (pipes[i].revents && may_send(pool, i) && receive(pool, i))
                continue;
        if (seconds_now() - ticked >= TICK_SECONDS) {
            ticked = seconds_now();
            check_for_hangs(pool);
            if (order->tick)
                order->tick(order->context);
        }
    }
    free(pipes);
}

static void stop_workers(pool *pool)
{
    for (size_t i = 0; i < pool->order->worker_count; i++)
        if (pool->workers[i].pipe >= 0) {
            if (pool->stopped)
                kill(pool->workers[i].pid, SIGTERM);
            reap(&pool->workers[i]);
        }
    for (size_t task = pool->next; task < pool->order->task_count; task++)
        free(pool->waiting[task]);
}

static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (!getrlimit(RLIMIT_NOFILE, &limit)) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static bool run_forked(const work_order *order)
{
    size_t share = order->task_count / order->worker_count / 64;
    size_t statuses_size = order->worker_count * sizeof(worker_status);
    size_t shared_size = statuses_size + order->task_count * sizeof(atomic_uint);
    char *shared = shared_memory(shared_size);
    pool pool = {
        .order = order,
        .chunk_length = share < MAX_CHUNK_LENGTH ? share + 1 : MAX_CHUNK_LENGTH,
        .statuses = (worker_status *)shared,
        .owners = (atomic_uint *)(shared + statuses_size),
        .workers = must(calloc(order->worker_count, sizeof(worker_process))),
        .waiting = must(calloc(order->task_count, sizeof(result *))),
    };
    allow_many_descriptors();
    signal(SIGCHLD, SIG_DFL); /* were it ignored, waitpid could not tell how a worker ended */
    signal(SIGTERM, SIG_DFL); /* for workers, which end by it */
    for (size_t i = 0; i < order->worker_count; i++)
        start_worker(&pool, i);
    collect_results(&pool);
    stop_workers(&pool);
    free(pool.waiting);
    free(pool.workers);
    munmap(shared, shared_size);
    return !pool.stopped;
}

static bool run_here(const work_order *order)
{
    result result = {0};
    bool going = true;
    for (size_t task = 0; going && task < order->task_count; task++) {
        do_task(order, &result, task);
        if (order->arrived)
            order->arrived(order->context, &result);
        going = order->deliver(order->context, &result);
    }
    result_free(&result);
    return going;
}

bool workers_run(const work_order *order)
{
    return order->worker_count && order->task_count ? run_forked(order) : run_here(order);
}
