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

/* These two count what they unpack, and refuse a zip bomb. */
ew_status ew_package_read(ew_bytes *bytes, ew_arena *arena, ew_package *package,
                          const ew_dir_entry *part);

/* It is called at least once, perhaps on another thread, and must leave the package alone. */
typedef ew_status ew_block_reader(void *context, ew_bytes block, bool is_last);

/* Hands over a part of any size in blocks, and unpacks each while the one before it is read. */
ew_status ew_package_stream(ew_package *package, const ew_dir_entry *part, ew_block_reader *read,
                            void *context);

#endif
