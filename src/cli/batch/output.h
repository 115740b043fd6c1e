/* Files that appear atomically, and the digests by which later runs know them. */
#ifndef EW_CLI_BATCH_OUTPUT_H
#define EW_CLI_BATCH_OUTPUT_H

#include "cli/buffer.h"

#include <xxhash.h>

bool file_has_digest(const char *path, ew_digest wanted);

typedef struct {
    char *path;
    FILE *stream;     /* until it is closed */
    ew_digest digest; /* of its bytes, once it is closed */

    char *target;    /* the path, with a link followed */
    char *temporary; /* NULL while the file has no name at all */
    int descriptor;
    int write_errno;
    bool direct; /* standard output, a pipe or a device */
    XXH3_state_t *hash;
    char *stream_buffer;
} output;

typedef enum {
    NAMED_BY_USER,   /* "-" is standard output; links are followed and devices written to */
    NAMED_BY_PROGRAM /* folders are made on the way, and whatever has the name is replaced */
} output_naming;

ew_status output_open(output **opened, const char *path, output_naming naming, ew_error *error);

/* Ends the writing, and tells of any write that failed. */
ew_status output_close(output *file, ew_error *error);

/* Closes the file if need be, and gives it its name. */
ew_status output_commit(output *file, ew_error *error);

/* What was not committed is gone. Accepts NULL. */
void output_free(output *file);

/* Says that this process and its children write in the folder until they end. With `sweep`, or
 * where files cannot be made without a name, first removes what a killed run left there, unless
 * another run is at work. */
void output_use_folder(const char *folder, bool sweep);

ew_status make_folders(const char *path, ew_error *error);

#endif
