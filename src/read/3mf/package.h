/* The zip of a 3MF, whose files are the parts of an OPC package. */
#ifndef EW_READ_3MF_PACKAGE_H
#define EW_READ_3MF_PACKAGE_H

#include "read/source.h"

typedef struct {
    ew_source *source;
    ew_dir_index dirs;
    ew_dir_entry *root;
    uint64_t allowance; /* of bytes that may still be unpacked */
} ew_package;

/* The package must stay where it is, and be closed even if this fails. */
ew_status ew_package_open(ew_package *package, ew_source *source);
void ew_package_close(ew_package *package);

/* Gives NULL if there is no such part. Case, URL escapes and the kind of slash do not matter. A
 * name with no leading slash is tried beside the part `from`, if given, and then from the root. */
ew_status ew_package_find(ew_dir_entry **part, ew_package *package, const ew_dir_entry *from,
                          const char *name);

/* Counts a part that is about to be unpacked, and refuses a zip bomb. */
ew_status ew_package_admit(ew_package *package, const ew_dir_entry *part);

/* Admits a part, and reads it whole. */
ew_status ew_package_read(ew_bytes *bytes, ew_arena *arena, ew_package *package,
                          const ew_dir_entry *part);

#endif
