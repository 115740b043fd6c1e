/* model2.ldr names parts by BrickLink's numbers, of which some are LDraw's for other parts, and
 * each version of Studio adds its own prefixes. So names are paired by where they are placed. */
#include "read/ldraw/spare_parts.h"

static ew_status index_name(ew_spare_index *index, ew_arena *arena, ew_dir_entry *file,
                            const char *written)
{
    ew_name name;
    EW_ALLOCATED(written, written);
    EW_TRY(ew_name_make(&name, arena, ew_token_of(written)));
    return ew_map_find(&index->files, name.key) ? EW_OK
                                                : ew_map_set(&index->files, arena, name.key, file);
}

/* Breadth first, so that the shallowest of a name wins. Names have at most one folder. */
static ew_status index_files(ew_spare_index *index, ew_arena *arena, ew_dir_entry *top)
{
    EW_LIST(ew_dir_entry *) entries = {0};
    EW_PUSH(entries, arena, top);
    for (size_t i = 0; i < entries.count; i++) {
        ew_dir_entry *entry = entries.items[i];
        if (entry->is_folder) {
            EW_TRY(ew_dir_list(entry));
            EW_APPEND(entries, arena, entry->children.items, entry->children.count);
            continue;
        }
        EW_TRY(index_name(index, arena, entry, entry->name));
        EW_TRY(index_name(index, arena, entry,
                          ew_arena_printf(arena, "%s/%s", entry->parent->name, entry->name)));
    }
    index->has_files = true;
    return EW_OK;
}

ew_status ew_spares_find_file(ew_dir_entry **file, ew_spare_index *index, ew_arena *arena,
                              ew_dir_entry *folder, const ew_name *name)
{
    if (!index->has_files)
        EW_TRY(index_files(index, arena, folder));
    *file = ew_map_get(&index->files, name->key);
    if (!*file)
        *file = ew_map_get(&index->files, ew_digest_string(ew_last_component(name->folded)));
    return EW_OK;
}

static const ew_block *block_of(const ew_document *document, ew_digest key)
{
    const ew_value *index = ew_map_find(&document->blocks_by_name, key);
    const ew_block *block = index ? &document->blocks[index->number] : NULL;
    return block && !block->data.data ? block : NULL;
}

static bool are_placed_alike(const ew_block *a, const ew_block *b)
{
    if (a->whole.references.count != b->whole.references.count)
        return false;
    for (uint32_t i = 0; i < a->whole.references.count; i++)
        for (int k = 0; k < 12; k++)
            if (a->references[i].matrix.row[k / 4][k % 4] !=
                b->references[i].matrix.row[k / 4][k % 4])
                return false;
    return true;
}

static ew_status pair_blocks(ew_spare_index *index, ew_arena *arena, const ew_block *block,
                             const ew_block *twin)
{
    if (!twin || !are_placed_alike(block, twin))
        return EW_OK;
    for (uint32_t i = 0; i < block->whole.references.count; i++)
        EW_TRY(ew_map_set(&index->bricklink_names, arena,
                          block->names[block->references[i].name].key,
                          &twin->names[twin->references[i].name]));
    return EW_OK;
}

ew_status ew_spares_pair_models(ew_spare_index *index, ew_arena *arena, const ew_document *model,
                                const ew_document *bricklink_model)
{
    index->bricklink_model = bricklink_model;
    for (const ew_block *block = model->blocks; block < model->blocks + model->block_count;
         block++) {
        const ew_block *twin = bricklink_model->model;
        if (block != model->model) {
            ew_name name;
            EW_TRY(ew_name_make(&name, arena, ew_token_of(block->name ? block->name : "")));
            twin = block_of(bricklink_model, name.key);
        }
        EW_TRY(pair_blocks(index, arena, block, twin));
    }
    return EW_OK;
}

ew_status ew_spares_find_block(const ew_block **block, const ew_spare_index *index, ew_arena *arena,
                               const ew_name *name)
{
    const ew_name *paired = ew_map_get(&index->bricklink_names, name->key);
    *block = paired ? block_of(index->bricklink_model, paired->key) : NULL;
    const char *renamed, *own = name->folded;
    EW_ALLOCATED(renamed, ew_arena_printf(arena, "rename_%s", own));
    const char *guesses[] = {renamed, own, strncmp(own, "bl_", 3) ? own : own + 3};
    for (size_t i = 0; i < EW_COUNT(guesses) && !*block; i++)
        *block = block_of(index->bricklink_model, ew_digest_string(guesses[i]));
    return EW_OK;
}
