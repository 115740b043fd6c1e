/* The linker: resolves subfile references and image names, depth first, into a directed acyclic
 * graph. Each node's digest takes in those of its targets, as in a Merkle tree. */
#ifndef EW_READ_LDRAW_LINK_H
#define EW_READ_LDRAW_LINK_H

#include "read/ldraw/ldraw.h"

#include <stdatomic.h>

typedef struct ew_link_node ew_link_node;

/* What has become of one of a block's prints. */
typedef struct {
    ew_texture texture;     /* with NULL bytes if its image is bad */
    atomic_bool has_landed; /* so its path has led where it was meant to */
} ew_print_state;

/* A block, an image, or a model from a baked library. */
struct ew_link_node {
    const ew_block *block;
    ew_link_node **targets; /* for each of the block's names; NULL where nothing was found */
    ew_bytes image;
    const ew_model *baked;

    const char *name;  /* for its group */
    const char *label; /* of its file, for notes */
    ew_ldraw_type type;
    bool type_is_guessed, in_library;

    /* Of it and all that it refers to. */
    ew_digest digest;
    double primitives;
    uint32_t depth;
    uint64_t codes; /* the ew_code_bit of each colour code that is used */
    bool has_prints, lacks_files;

    ew_link_node *referrer; /* while it is being linked */
    bool is_linked, is_visited;
    ew_texture texture;     /* once an image has been visited and found good */
    ew_print_state *prints; /* once a block has been visited */
};

/* Nodes are in the source's scratch. For a fingerprint, only their digests are worked out. */
ew_status ew_ldraw_link(ew_link_node **root, const ew_source *source, const ew_ldraw_input *from);

/* Of a file's document in the cache. */
static inline ew_digest ew_file_key(const ew_dir_entry *file)
{
    return ew_digest_of(&(uintptr_t){(uintptr_t)file}, sizeof(uintptr_t));
}

/* prefetch.c. The folder is the model's, or NULL if that is a library's. */
ew_status ew_ldraw_prefetch(const ew_source *source, const ew_ldraw_input *from,
                            const ew_document *model, ew_dir_entry *folder);

#endif
