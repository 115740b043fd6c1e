/* A directory index: files and folders, on disk or in zips, in hash maps by parent and name. It is
 * filled on demand, and finds names in any case and with either slash. */
#ifndef EW_READ_DIR_INDEX_H
#define EW_READ_DIR_INDEX_H

#include "base/map.h"
#include "base/token.h"
#include "base/zip.h"

#define EW_SLASHES "/\\"

typedef struct ew_dir_entry ew_dir_entry;

/* A zeroed index is ready, and must stay where it is. */
typedef struct {
    ew_arena arena;
    ew_map by_name, by_folded_name; /* with their parents; NULL is a known miss */
    EW_LIST(ew_zip *) zips;
    const char *password; /* of those that are encrypted, or NULL */
} ew_dir_index;

struct ew_dir_entry {
    ew_dir_index *dirs;
    ew_dir_entry *parent; /* NULL for a root */
    const char *name;
    const char *path;
    ew_bytes raw_name;     /* a zip's undecoded name, which its files may use; or empty */
    const char *real_path; /* see ew_entry_real_path */
    ew_zip *zip;
    size_t zip_index;
    EW_LIST(ew_dir_entry *) children;
    bool is_folder, is_link, is_listed, is_folded;
};

void ew_dir_index_free(ew_dir_index *dirs);

/* These trust the path, and do not look at the disk. */
ew_status ew_dir_add_folder(ew_dir_entry **folder, ew_dir_index *dirs, const char *path);
ew_status ew_dir_add_file(ew_dir_entry **file, ew_dir_index *dirs, const char *path);

/* What the store reads must outlive the index. */
ew_status ew_dir_add_zip(ew_dir_entry **root, ew_dir_index *dirs, ew_store store, ew_error *error);

/* Fills the folder's children, in strcmp order. A folder that cannot be read is empty. */
ew_status ew_dir_list(ew_dir_entry *folder);

/* Follows a relative name from a folder, never above `top`, or gives NULL. An exact match comes
 * first. EW_EXACT_CASE lists no folder, which takes milliseconds for a large one. */
ew_status ew_dir_find(ew_dir_entry **found, ew_dir_entry *folder, const ew_dir_entry *top,
                      const char *name, ew_case_rule rule);

/* The same for a name that a model gives: it finds files only, follows no link out of `top`, and
 * takes a full path only if that leads into `top`. */
ew_status ew_dir_find_within(ew_dir_entry **file, ew_dir_entry *folder, ew_dir_entry *top,
                             const char *name);

/* What follows the last slash of either kind. */
static inline const char *ew_last_component(const char *name)
{
    const char *last = name + strlen(name);
    while (last > name && last[-1] != '/' && last[-1] != '\\')
        last--;
    return last;
}

/* With links resolved; "" in a zip or on failure. NULL when memory runs out. */
const char *ew_entry_real_path(ew_dir_entry *entry);

/* The file on disk that holds an entry. */
const char *ew_entry_disk_path(const ew_dir_entry *entry);

ew_status ew_entry_read(ew_bytes *bytes, ew_arena *arena, const ew_dir_entry *file,
                        ew_error *error);

/* The digest of its content. `scratch` is rewound. */
ew_status ew_entry_digest(ew_digest *digest, ew_arena *scratch, const ew_dir_entry *file,
                          ew_error *error);

/* The listener may be NULL. */
void ew_entry_report(const ew_dir_entry *file, const ew_file_listener *listener);

#endif
