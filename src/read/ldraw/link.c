/* Names are looked for in MPD blocks, then beside the model, then along the search path, and last
 * among a Studio file's spare parts. */
#include "read/ldraw/link.h"

#include "read/ldraw/spare_parts.h"

/* Enough for the subparts that neighbouring parts share. */
#define PARSE_CACHE_BYTES ((size_t)24 << 20)

/* An MPD that is reached by many routes is linked once for each, which could go on for long. */
#define MAX_NODES 1000000

/* A file, with the MPDs whose blocks it may name. */
typedef struct scope {
    const ew_document *document;
    const struct scope *enclosing; /* the nearest MPD above it */
    ew_dir_entry *folder;          /* NULL in a library */
    const char *label, *path;
    ew_ldraw_type type;
} scope;

typedef struct {
    const ew_source *source;
    const ew_ldraw_input *from;
    ew_arena *arena;
    ew_dir_entry *top; /* the model's folder; NULL if that is a library's */
    ew_map documents, scopes, nodes;
    uint32_t depth;
    const ew_document *model;
    ew_spare_index spares;
    scope bricklink_scope; /* both are filled at first need */
} linker;

/* The search for one name along the search path. */
typedef struct {
    const ew_name *name;
    ew_link_node *referrer;
    const scope *within;
    ew_link_node *found;
    bool met_itself;
} name_lookup;

static ew_digest key_of(const void *a, const void *b)
{
    const void *both[] = {a, b};
    return ew_digest_of(both, sizeof both);
}

static ew_status parse(const ew_document **document, linker *link, ew_ldraw_text text,
                       ew_arena *arena)
{
    ew_arena *parsing = &link->from->parsed_files->parsing;
    text.names_only = link->source->is_for_fingerprint;
    ew_status status = ew_ldraw_parse(document, text, arena, parsing, link->source->error);
    ew_arena_reset(parsing);
    return status;
}

static ew_status load_document(const ew_document **document, linker *link, const ew_dir_entry *file,
                               ew_ldraw_dialect dialect)
{
    ew_parse_cache *cache = link->from->parsed_files;
    bool is_kept = file->dirs == cache->dirs;
    ew_map *documents =
        is_kept ? &cache->documents[link->source->is_for_fingerprint] : &link->documents;
    ew_arena *arena = is_kept ? cache->arenas : link->arena;
    ew_digest key = ew_file_key(file);
    if ((*document = ew_map_get(documents, key)))
        return EW_OK;
    ew_ldraw_text text = {.path = file->path, .dialect = dialect};
    EW_TRY(ew_entry_read(&text.bytes, &cache->parsing, file, link->source->error));
    EW_TRY(parse(document, link, text, arena));
    return ew_map_set(documents, arena, key, *document);
}

static const scope *nearest_mpd(const scope *within)
{
    return within->document->blocks_by_name.count ? within : within->enclosing;
}

static ew_status enter_file(const scope **result, linker *link, const ew_located_file *located,
                            bool in_library, const scope *from)
{
    const scope *enclosing = nearest_mpd(from);
    ew_digest key = key_of(located->file, enclosing);
    if ((*result = ew_map_get(&link->scopes, key)))
        return EW_OK;
    scope entered = {.enclosing = enclosing,
                     .folder = in_library ? NULL : located->file->parent,
                     .label = located->label,
                     .path = located->file->path,
                     .type = located->type};
    ew_entry_report(located->file, link->source->listener);
    EW_TRY(load_document(&entered.document, link, located->file, EW_PLAIN_LDRAW));
    /* A file that leads back to itself must come to the same nodes, for the loop to be seen. */
    for (*result = from; *result; *result = (*result)->enclosing)
        if (ew_digest_equal((*result)->document->digest, entered.document->digest) &&
            !strcmp(ew_base_name((*result)->path), located->file->name))
            return EW_OK;
    EW_NEW_COPY(*result, link->arena, &entered, 1);
    return ew_map_set(&link->scopes, link->arena, key, *result);
}

static ew_status new_node(ew_link_node **node, linker *link, ew_digest key, const char *label)
{
    if (link->nodes.count >= MAX_NODES)
        return EW_SOURCE_FAIL(link->source, EW_OVER_LIMIT,
                              "refers to more than the limit of %d files", MAX_NODES);
    EW_NEW_ZEROED(*node, link->arena, 1);
    (*node)->label = label;
    (*node)->name = ew_base_name(label);
    return ew_map_set(&link->nodes, link->arena, key, *node);
}

static ew_status name_loop(const linker *link, const ew_link_node *start, const ew_link_node *last,
                           const scope *within)
{
    const char *loop = start->name;
    for (const ew_link_node *node = last; node && strlen(loop) < sizeof link->source->error->text;
         node = node == start ? NULL : node->referrer)
        EW_ALLOCATED(loop, ew_arena_printf(link->arena, "%s -> %s", node->name, loop));
    return EW_FAIL_AT(link->source->error, EW_BAD_INPUT, within->path, 0,
                      "references form a loop: %s", loop);
}

/* Adds up a node's targets. With no type in its header, a .dat is a part if it holds no parts, or
 * if it has prints. */
static void sum_up(ew_link_node *node)
{
    const ew_block *block = node->block;
    bool holds_parts = false;
    node->codes = block->definition_count ? UINT64_MAX : 0; /* an edge may name any code */
    node->primitives = (double)block->whole.faces.count + block->whole.lines.count;
    node->has_prints = block->print_count;
    for (uint32_t i = 0; i < block->whole.states.count; i++)
        node->codes |= ew_code_bit(block->states[i].code);
    for (uint32_t i = 0; i < block->whole.references.count; i++) {
        const ew_link_node *target = node->targets[block->references[i].name];
        node->codes |= ew_code_bit(block->references[i].state.code);
        node->lacks_files |= !target || target->lacks_files;
        if (!target)
            continue;
        node->has_prints |= target->has_prints;
        node->codes |= target->codes;
        node->primitives += target->primitives + 1;
        node->depth = target->depth >= node->depth ? target->depth + 1 : node->depth;
        holds_parts |=
            target->type == EW_LDRAW_MODEL || (target->type == EW_LDRAW_PART && target->in_library);
    }
    holds_parts &= !block->print_count;
    node->type_is_guessed = !node->type;
    if (!node->type)
        node->type = !holds_parts && !strcasecmp(ew_extension(node->name), ".dat") ? EW_LDRAW_PART
                                                                                   : EW_LDRAW_MODEL;
}

static ew_status resolve(ew_link_node **target, linker *link, const ew_name *name,
                         ew_link_node *referrer, const scope *within);

static ew_status link_names(linker *link, ew_link_node *node, const scope *within)
{
    const ew_block *block = node->block;
    ew_digest *digests;
    EW_NEW_ZEROED(digests, link->arena, block->name_count + 2);
    EW_NEW(node->targets, link->arena, block->name_count);
    for (uint32_t i = 0; i < block->name_count && link->depth <= EW_MAX_NESTING; i++) {
        link->depth++;
        EW_TRY(resolve(&node->targets[i], link, &block->names[i], node, within));
        link->depth--;
        digests[i + 2] = node->targets[i] ? node->targets[i]->digest : (ew_digest){0};
    }
    if (link->depth <= EW_MAX_NESTING)
        sum_up(node);
    if (link->depth + node->depth > EW_MAX_NESTING)
        return EW_SOURCE_FAIL(link->source, EW_OVER_LIMIT,
                              "nests deeper than the limit of %d levels", EW_MAX_NESTING);
    digests[0] = within->document->digest;
    digests[0].low += (uint64_t)(block - within->document->blocks);
    digests[1] = ew_digest_string(node->label);
    digests[1].low += node->in_library;
    node->digest = ew_digest_of(digests, (block->name_count + 2) * sizeof *digests);
    node->is_linked = true;
    return EW_OK;
}

static ew_ldraw_type type_of(const ew_block *block, const scope *within,
                             const ew_link_node *referrer)
{
    if (within->type != EW_LDRAW_BY_USE)
        return within->type && block == within->document->model ? within->type : block->type;
    if (block->type)
        return block->type;
    return referrer->in_library ? EW_LDRAW_PRIMITIVE : EW_LDRAW_PART;
}

/* A file that names itself may mean the one of that name in a later place, as Studio's do. */
static ew_status try_block(name_lookup *s, linker *link, const ew_block *block, const scope *within)
{
    ew_ldraw_type type = type_of(block, within, s->referrer);
    ew_digest key = key_of(block, within);
    key.high += type;
    ew_link_node *node = ew_map_get(&link->nodes, key);
    if (s->referrer && s->referrer->block == block) {
        s->met_itself = true;
        return EW_OK;
    }
    if (node && !node->is_linked)
        return name_loop(link, node, s->referrer, within);
    if ((s->found = node))
        return EW_OK;
    EW_TRY(new_node(&s->found, link, key, within->label));
    node = s->found;
    node->block = block;
    node->image = block->data;
    node->name = block->name ? block->name : node->name;
    node->type = type;
    node->in_library = within->type != EW_LDRAW_UNKNOWN;
    node->referrer = s->referrer;
    return link_names(link, node, within);
}

static ew_status take_image(name_lookup *s, linker *link, const ew_located_file *located)
{
    ew_digest key = key_of(located->file, NULL);
    if ((s->found = ew_map_get(&link->nodes, key)))
        return EW_OK;
    EW_TRY(new_node(&s->found, link, key, located->label));
    ew_entry_report(located->file, link->source->listener);
    EW_TRY(ew_entry_read(&s->found->image, link->arena, located->file, link->source->error));
    s->found->digest = ew_digest_of(s->found->image.data, s->found->image.size);
    return EW_OK;
}

static ew_status take_baked(name_lookup *s, linker *link, const ew_located_file *located)
{
    ew_digest key = key_of(located, NULL);
    if ((s->found = ew_map_get(&link->nodes, key)))
        return EW_OK;
    EW_TRY(new_node(&s->found, link, key, located->label));
    ew_link_node *node = s->found;
    node->type = located->type;
    node->in_library = true;
    node->digest = ew_cache_digest(located->cache, located->cache_index);
    ew_entry_report(&(ew_dir_entry){.path = located->cache_path}, link->source->listener);
    if (link->source->is_for_fingerprint)
        return EW_OK;
    ew_model *model;
    EW_TRY(ew_cache_load(&model, located->cache, located->cache_index, link->source->error));
    ew_model_adopt(link->source->builder->model, model);
    node->baked = model;
    node->primitives =
        (double)model->totals.triangles + model->totals.lines + model->totals.conditional_lines;
    return EW_OK;
}

static ew_status try_located(name_lookup *s, linker *link, const ew_located_file *located,
                             bool in_library)
{
    if (s->name->is_image)
        return located->file ? take_image(s, link, located) : EW_OK;
    if (located->cache)
        return take_baked(s, link, located);
    const scope *within;
    EW_TRY(enter_file(&within, link, located, in_library, s->within));
    return try_block(s, link, within->document->model, within);
}

static ew_status try_folder(name_lookup *s, linker *link, ew_dir_entry *folder, const char *name)
{
    ew_located_file located = {0};
    EW_TRY(ew_dir_find_within(&located.file, folder, link->top, name));
    if (!located.file)
        return EW_OK;
    located.label = ew_path_under(located.file->path, link->top->path);
    located.label = located.label ? located.label : located.file->path;
    return try_located(s, link, &located, false);
}

static ew_status try_files(name_lookup *s, linker *link, const ew_name *name)
{
    ew_dir_entry *folder = s->within->folder;
    if (folder && folder != link->top)
        EW_TRY(try_folder(s, link, folder, name->written));
    if (!s->found && link->top)
        EW_TRY(try_folder(s, link, link->top, name->written));
    for (ew_search_layer *layer = link->from->library->layers; layer && !s->found;
         layer = layer->next) {
        const ew_located_file *located;
        EW_TRY(ew_layer_find(&located, layer, name));
        if (located)
            EW_TRY(try_located(s, link, located, true));
    }
    return EW_OK;
}

static ew_status try_textures_folders(name_lookup *s, linker *link)
{
    const char *text;
    EW_ALLOCATED(text, ew_arena_printf(link->arena, "textures/%s", s->name->written));
    ew_name name;
    EW_TRY(ew_name_make(&name, link->arena, ew_token_of(text)));
    return try_files(s, link, &name);
}

static ew_status open_bricklink_model(linker *link, const ew_dir_entry *file)
{
    scope *opened = &link->bricklink_scope;
    *opened = (scope){.label = file->name, .path = file->path, .type = EW_LDRAW_BY_USE};
    EW_TRY(load_document(&opened->document, link, file, EW_BRICKLINK_LDRAW));
    return ew_spares_pair_models(&link->spares, link->arena, link->model, opened->document);
}

static ew_status try_custom_folders(name_lookup *s, linker *link)
{
    ew_located_file located = {.type = EW_LDRAW_BY_USE};
    EW_TRY(ew_spares_find_file(&located.file, &link->spares, link->arena,
                               link->from->spares.custom_parts, s->name));
    if (!located.file)
        return EW_OK;
    located.label = located.file->name;
    return try_located(s, link, &located, true);
}

/* A print's path counts lines in Studio's library, whose parts may be arranged unlike ours. */
static bool needs_studios_library(const ew_link_node *part)
{
    bool has_long_path = false;
    for (uint32_t i = 0; part->block && i < part->block->print_count; i++)
        has_long_path |= part->block->prints[i].path_length > 1;
    return part->type == EW_LDRAW_PART && (part->lacks_files || has_long_path);
}

/* Takes Studio's own copy of a part, unless it is worse than what has been found. */
static ew_status try_bricklink_model(name_lookup *s, linker *link)
{
    if (!link->bricklink_scope.document)
        EW_TRY(open_bricklink_model(link, link->from->spares.bricklink_model));
    const ew_block *block;
    EW_TRY(ew_spares_find_block(&block, &link->spares, link->arena, s->name));
    if (!block)
        return EW_OK;
    ew_link_node *before = s->found;
    EW_TRY(try_block(s, link, block, &link->bricklink_scope));
    if (before && (s->found->lacks_files || (before->has_prints && !s->found->has_prints)))
        s->found = before;
    else if (s->found && s->found->type == EW_LDRAW_PART)
        s->found->name = s->name->written; /* not BrickLink's */
    return EW_OK;
}

static ew_status try_spare_parts(name_lookup *s, linker *link)
{
    const ew_spare_parts *spares = &link->from->spares;
    if (!s->found && spares->custom_parts)
        EW_TRY(try_custom_folders(s, link));
    if (!spares->bricklink_model || s->name->is_image ||
        (s->found && (s->referrer->in_library || !needs_studios_library(s->found))))
        return EW_OK;
    return try_bricklink_model(s, link);
}

static ew_status resolve(ew_link_node **target, linker *link, const ew_name *name,
                         ew_link_node *referrer, const scope *within)
{
    name_lookup s = {name, referrer, within};
    for (const scope *mpd = nearest_mpd(within); mpd && !s.found; mpd = mpd->enclosing) {
        const ew_value *index = ew_map_find(&mpd->document->blocks_by_name, name->key);
        const ew_block *block = index ? &mpd->document->blocks[index->number] : NULL;
        if (block && name->is_image == (block->data.data != NULL))
            EW_TRY(try_block(&s, link, block, mpd));
    }
    if (!s.found && name->is_image)
        EW_TRY(try_textures_folders(&s, link));
    if (!s.found)
        EW_TRY(try_files(&s, link, name));
    EW_TRY(try_spare_parts(&s, link));
    *target = s.found;
    return !s.found && s.met_itself ? name_loop(link, referrer, referrer, within) : EW_OK;
}

ew_status ew_ldraw_link(ew_link_node **root, const ew_source *source, const ew_ldraw_input *from)
{
    ew_parse_cache *cache = from->parsed_files;
    size_t held = 0;
    for (int i = 0; i < EW_MAX_THREADS; i++)
        held += cache->arenas[i].held;
    if (held > PARSE_CACHE_BYTES) {
        ew_arena_reset(cache->arenas);
        for (int i = 1; i < EW_MAX_THREADS; i++)
            ew_arena_free(&cache->arenas[i]);
        memset(cache->documents, 0, sizeof cache->documents);
    }
    linker link = {source, from, source->scratch,
                   .top = from->located.type ? NULL : source->folder};
    scope top = {.folder = link.top,
                 .label = from->located.label,
                 .path = source->path,
                 .type = from->located.type};
    ew_ldraw_text text = {source->bytes, source->path, .dialect = from->dialect};
    EW_TRY(parse(&top.document, &link, text, link.arena));
    link.model = top.document;
    EW_TRY(ew_ldraw_prefetch(source, from, top.document, link.top));
    name_lookup s = {0};
    EW_TRY(try_block(&s, &link, top.document->model, &top));
    *root = s.found;
    return EW_OK;
}

void ew_parse_cache_free(ew_parse_cache *cache)
{
    for (int i = 0; i < EW_MAX_THREADS; i++)
        ew_arena_free(&cache->arenas[i]);
    memset(cache->documents, 0, sizeof cache->documents);
    ew_arena_free(&cache->parsing);
    ew_arena_free(&cache->baking);
}
