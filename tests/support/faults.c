/* Linked into the program with --wrap, so that tests can have faults at will:
 *   an input named crash* kills its worker, and one named hang* never loads;
 *   $FAULT_VERSION is the program's version;
 *   with $FAULT_NO_TMPFILE, files cannot be made without a name, as on NFS. */
#include "edgewise.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ew_status real_load(ew_model **model, ew_inputs *inputs, size_t index,
                    const ew_file_listener *listener,
                    ew_error *error) __asm__("__real_ew_inputs_load");
ew_status faulty_load(ew_model **model, ew_inputs *inputs, size_t index,
                      const ew_file_listener *listener,
                      ew_error *error) __asm__("__wrap_ew_inputs_load");
const char *real_version(void) __asm__("__real_ew_version");
const char *faulty_version(void) __asm__("__wrap_ew_version");
int faulty_open(const char *path, int flags, mode_t mode) __asm__("__wrap_open");
int faulty_open64(const char *path, int flags, mode_t mode) __asm__("__wrap_open64")
    __attribute__((alias("__wrap_open")));

ew_status faulty_load(ew_model **model, ew_inputs *inputs, size_t index,
                      const ew_file_listener *listener, ew_error *error)
{
    const char *name = ew_inputs_get(inputs, index).name;
    if (!strncmp(name, "crash", 5)) {
        signal(SIGSEGV, SIG_DFL); /* past a sanitizer's handler */
        raise(SIGSEGV);
    }
    while (!strncmp(name, "hang", 4))
        pause();
    return real_load(model, inputs, index, listener, error);
}

const char *faulty_version(void)
{
    const char *version = getenv("FAULT_VERSION");
    return version ? version : real_version();
}

int faulty_open(const char *path, int flags, mode_t mode)
{
    if ((flags & O_TMPFILE) == O_TMPFILE && getenv("FAULT_NO_TMPFILE")) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return openat(AT_FDCWD, path, flags, mode);
}
