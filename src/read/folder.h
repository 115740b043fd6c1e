/* Files and folders, on disk or in zips, found by names in any case and with either slash. */
#ifndef EW_READ_FOLDER_H
#define EW_READ_FOLDER_H

#include "base/map.h"
#include "base/token.h"
#include "base/zip.h"

#define EW_SLASHES "/\\"

typedef struct ew_entry ew_entry;

/* Remembers the entries that it has seen. A zeroed tree is ready, and must stay where it is. */
typedef struct {
    ew_arena arena;
    ew_map by_name, by_folded_name; /* under their parents */
    EW_LIST(ew_zip *) zips;
} ew_tree;

struct ew_entry {
    ew_tree *tree;
    ew_entry *parent; /* NULL for a root */
    const char *name;
    const char *path;
    ew_bytes raw_name;     /* if a zip has it in another code page, as its files may; or empty */
    const char *real_path; /* see ew_entry_real_path */
    ew_zip *zip;
    size_t zip_index;
    EW_LIST(ew_entry *) children;
    bool is_folder, is_link, is_listed, is_folded;
};

void ew_tree_free(ew_tree *tree);

/* These trust the path, and do not look at the disk. */
ew_status ew_tree_folder(ew_entry **folder, ew_tree *tree, const char *path);
ew_status ew_tree_file(ew_entry **file, ew_tree *tree, const char *path);

/* What the store reads must outlive the tree. */
ew_status ew_tree_zip(ew_entry **root, ew_tree *tree, ew_store store, ew_error *error);

/* Fills the folder's children, in strcmp order. A folder that cannot be read is empty. */
ew_status ew_folder_list(ew_entry *folder);

/* Follows a relative name from a folder, never above `top`. Gives NULL if nothing is there. An
 * exact match comes first. EW_EXACT_CASE lists no folder, which takes milliseconds for a large one.
 */
ew_status ew_folder_find(ew_entry **found, ew_entry *folder, const ew_entry *top, const char *name,
                         ew_case_rule rule);

/* The same for a name that a model gives: it finds files only, follows no link out of `top`, and
 * takes a full path only if that leads into `top`. */
ew_status ew_folder_find_within(ew_entry **file, ew_entry *folder, ew_entry *top, const char *name);

/* What follows the last slash of either kind. */
static inline const char *ew_last_component(const char *name)
{
    const char *last = name + strlen(name);
    while (last > name && last[-1] != '/' && last[-1] != '\\')
        last--;
    return last;
}

/* With links resolved; "" in a zip or on failure. NULL when memory runs out. */
const char *ew_entry_real_path(ew_entry *entry);

/* The file on disk that holds an entry. */
const char *ew_entry_disk_path(const ew_entry *entry);

ew_status ew_entry_read(ew_bytes *bytes, ew_arena *arena, const ew_entry *file, ew_error *error);

/* The listener may be NULL. */
void ew_entry_report(const ew_entry *file, const ew_file_listener *listener);

#endif
