/* Atomic replacement: a file is written with no name (O_TMPFILE), so that nothing is left however
 * the process ends. Where the file system cannot do that, as NFS cannot, it has a hidden name
 * meanwhile. */
#include "cli/batch/output.h"

#include "cli/paths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_NAME(middle) ".edgewise-" middle ".tmp"
#define STREAM_BUFFER_BYTES (64 << 10)

/* Each file that waits without a name holds a descriptor; this leaves room under a limit of 256. */
#define HIGHEST_HELD_DESCRIPTOR 200

static XXH3_state_t *start_digest(void)
{
    XXH3_state_t *hash = must(XXH3_createState());
    XXH3_128bits_reset(hash);
    return hash;
}

static ew_digest end_digest(XXH3_state_t *hash)
{
    XXH128_hash_t value = XXH3_128bits_digest(hash);
    XXH3_freeState(hash);
    return (ew_digest){value.low64, value.high64};
}

bool file_has_digest(const char *path, ew_digest wanted)
{
    ew_digest found;
    return ew_digest_file(&found, path) && ew_digest_equal(found, wanted);
}

static ew_status cannot(ew_error *error, const char *verb, const char *path, int number)
{
    errno = number;
    return EW_FAIL_ERRNO(error, is_dash(path) ? "standard output" : path, verb);
}

ew_status make_folders(const char *path, ew_error *error)
{
    int failed = mkdir(path, 0777);
    if (failed && errno == ENOENT && strchr(path, '/')) {
        ew_arena scratch = {0};
        ew_status status = make_folders(must(ew_folder_of(&scratch, path)), error);
        ew_arena_free(&scratch);
        EW_TRY(status);
        failed = mkdir(path, 0777);
    }
    int number = errno;
    struct stat info;
    if (failed && (stat(path, &info) || !S_ISDIR(info.st_mode)))
        return cannot(error, "make the folder", path, number);
    return EW_OK;
}

static char *temporary_name(const char *target)
{
    uint64_t unique;
    if (getentropy(&unique, sizeof unique))
        fatal("cannot get random bytes: %s", strerror(errno));
    return format_string("%.*s" TEMPORARY_NAME("%016" PRIx64), (int)(ew_base_name(target) - target),
                         target, unique);
}

/* Such a file gets its name by way of /proc. */
static int create_unnamed(const char *folder)
{
    static int has_proc = -1;
    if (has_proc < 0)
        has_proc = !access("/proc/self/fd", X_OK);
    return has_proc ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
}

static int create(output *file, const char *folder)
{
    int descriptor = create_unnamed(folder);
    if (descriptor >= 0)
        return descriptor;
    char *name = temporary_name(file->target);
    descriptor = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        file->temporary = name;
    else
        free(name);
    return descriptor;
}

static int create_beside_target(output *file, bool make_folder)
{
    ew_arena scratch = {0};
    const char *folder = must(ew_folder_of(&scratch, file->target));
    int descriptor = create(file, folder);
    ew_error ignored; /* errno tells the same */
    if (descriptor < 0 && errno == ENOENT && make_folder && make_folders(folder, &ignored) == EW_OK)
        descriptor = create(file, folder);
    ew_arena_free(&scratch);
    return descriptor;
}

static int open_named_by_user(output *file)
{
    file->direct = is_stream(file->path);
    if (file->direct)
        return is_stdout(file->path) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(file->path, O_WRONLY | O_CLOEXEC);
    struct stat info;
    bool exists = !stat(file->path, &info);
    char *real = exists ? realpath(file->path, NULL) : NULL;
    file->target = real ? real : must(strdup(file->path));
    int descriptor = create_beside_target(file, false);
    if (descriptor >= 0 && exists)
        fchmod(descriptor, info.st_mode & 0777);
    return descriptor;
}

static ssize_t write_and_digest(void *cookie, const char *bytes, size_t size)
{
    output *file = cookie;
    XXH3_128bits_update(file->hash, bytes, size);
    size_t done = 0;
    while (done < size && !file->write_errno) {
        ssize_t count = write(file->descriptor, bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            file->write_errno = errno;
    }
    if (file->write_errno)
        errno = file->write_errno;
    return (ssize_t)done;
}

ew_status output_open(output **opened, const char *path, output_naming naming, ew_error *error)
{
    output *file = must(calloc(1, sizeof *file));
    file->path = must(strdup(path));
    if (naming == NAMED_BY_PROGRAM)
        file->target = must(strdup(path));
    file->descriptor = file->target ? create_beside_target(file, true) : open_named_by_user(file);
    if (file->descriptor < 0) {
        ew_status status = cannot(error, "write", path, errno);
        output_free(file);
        return status;
    }
    file->hash = start_digest();
    file->stream = must(fopencookie(file, "w", (cookie_io_functions_t){.write = write_and_digest}));
    file->stream_buffer = must(malloc(STREAM_BUFFER_BYTES));
    setvbuf(file->stream, file->stream_buffer, _IOFBF, STREAM_BUFFER_BYTES);
    *opened = file;
    return EW_OK;
}

static int link_as(const output *file, const char *name)
{
    char own_name[32];
    snprintf(own_name, sizeof own_name, "/proc/self/fd/%d", file->descriptor);
    return linkat(AT_FDCWD, own_name, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

/* Gives the file a hidden name, if it has none, in place of its descriptor. */
static void release_descriptor(output *file)
{
    if (!file->direct && !file->temporary && !file->write_errno) {
        file->temporary = temporary_name(file->target);
        if (link_as(file, file->temporary))
            file->write_errno = errno;
    }
    if (close(file->descriptor) && !file->write_errno)
        file->write_errno = errno;
    file->descriptor = -1;
}

static void close_stream(output *file)
{
    if (!file->stream)
        return;
    fclose(file->stream);
    file->stream = NULL;
    file->digest = end_digest(file->hash);
    free(file->stream_buffer);
}

ew_status output_close(output *file, ew_error *error)
{
    close_stream(file);
    if (file->descriptor >= 0 &&
        (file->direct || file->temporary || file->descriptor > HIGHEST_HELD_DESCRIPTOR))
        release_descriptor(file);
    return file->write_errno ? cannot(error, "write", file->path, file->write_errno) : EW_OK;
}

/* A link cannot replace a file, so that takes two steps, between which no signal may come. */
static void replace_target(output *file)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (file->descriptor >= 0)
        release_descriptor(file);
    if (!file->write_errno && rename(file->temporary, file->target))
        file->write_errno = errno;
    if (!file->write_errno) {
        free(file->temporary);
        file->temporary = NULL;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

ew_status output_commit(output *file, ew_error *error)
{
    EW_TRY(output_close(file, error));
    if (!file->direct && (file->temporary || link_as(file, file->target)))
        replace_target(file);
    return file->write_errno ? cannot(error, "write", file->path, file->write_errno) : EW_OK;
}

void output_free(output *file)
{
    if (!file)
        return;
    file->write_errno = ECANCELED; /* what the stream still holds is dropped */
    close_stream(file);
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->target);
    free(file->path);
    free(file);
}

static void remove_temporaries(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (*entry->d_name == '.' && !fnmatch(TEMPORARY_NAME("????????????????"), entry->d_name, 0))
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

void output_use_folder(const char *folder, bool sweep)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC); /* open until the program ends */
    if (lock < 0)
        return;
    int probe = sweep ? -1 : create_unnamed(folder);
    if (probe >= 0)
        close(probe);
    else if (!flock(lock, LOCK_EX | LOCK_NB))
        remove_temporaries(folder);
    /* Only a sweep is worth waiting for: the lock may be a user's own, from flock(1). */
    for (int tries = 0; tries < 20 && flock(lock, LOCK_SH | LOCK_NB) && errno == EAGAIN; tries++)
        usleep(10000);
}
