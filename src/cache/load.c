/* Loads a model from a cache's records. Its arrays point into them, with no copy, unless they are
 * compressed. */
#include "cache/check.h"
#include "cache/index.h"
#include "scene/builder.h"

#include <string.h>

typedef struct {
    const ew_cache *cache;
    const char *name;
    ew_error *error;
    ew_arena *arena; /* the model's */
    ew_arena scratch;
    ew_map meshes, textures; /* by id: each is read once, however often it is listed */
    size_t bytes_read;
    ZSTD_DCtx *decompressor;
} model_reader;

static ew_status invalid(const model_reader *reader, const char *what)
{
    return EW_DAMAGED(reader->error, reader->cache, "%s has invalid %s", reader->name, what);
}

static ew_status read_record(const ew_record **record, ew_section *known, model_reader *reader,
                             ew_digest id, const ew_schema *schema)
{
    EW_TRY(ew_cache_record(record, reader->arena, reader->cache, id, reader->error));
    /* Only records that overlap can add up to more than the file. */
    reader->bytes_read += (*record)->size;
    if (reader->bytes_read > reader->cache->records_end)
        return invalid(reader, "records");
    if (!memcmp((*record)->type, ew_pack_schema.type, 4)) {
        if (!reader->decompressor)
            EW_ALLOCATED(reader->decompressor, ZSTD_createDCtx());
        ew_status status =
            ew_record_unpack(record, reader->decompressor, reader->arena, &reader->scratch);
        EW_TRY(status == EW_BAD_INPUT ? invalid(reader, "compressed data") : status);
    }
    return ew_record_split(known, *record, schema) ? EW_OK : invalid(reader, "sections");
}

static ew_status read_texture(ew_texture *texture, model_reader *reader,
                              const ew_texture_entry *entry)
{
    const ew_texture *earlier = ew_map_get(&reader->textures, entry->id);
    const ew_record *record;
    ew_section file;
    if (earlier)
        file = (ew_section){.items = earlier->bytes, .count = earlier->size};
    else
        EW_TRY(read_record(&record, &file, reader, entry->id, &ew_texture_schema));
    *texture = (ew_texture){file.items, (uint32_t)file.count, entry->flags};
    return ew_map_set(&reader->textures, &reader->scratch, entry->id, texture);
}

static ew_status read_textures(ew_mesh *mesh, model_reader *reader, const ew_section *section)
{
    const ew_texture_entry *entries = section->items;
    ew_texture *textures;
    EW_NEW(textures, reader->arena, section->count);
    for (size_t i = 0; i < section->count; i++)
        EW_TRY(read_texture(&textures[i], reader, &entries[i]));
    mesh->textures = section->count ? textures : NULL;
    mesh->texture_count = (uint32_t)section->count;
    return EW_OK;
}

/* Edgewise 0.3 keeps the flags of runs when it dices a mesh, but not their sections. */
static ew_status drop_unfounded_flags(ew_mesh *mesh, ew_arena *arena)
{
    uint32_t unfounded =
        (ew_mesh_pbr(mesh) ? 0 : EW_PBR) | (ew_mesh_colors(mesh) ? 0 : EW_VERTEX_COLORS);
    ew_run *runs = NULL;
    for (uint32_t r = 0; r < mesh->run_count; r++) {
        if (!(mesh->runs[r].material.flags & unfounded))
            continue;
        if (!runs)
            EW_NEW_COPY(runs, arena, mesh->runs, mesh->run_count);
        runs[r].material.flags &= ~unfounded;
        mesh->runs = runs;
    }
    return EW_OK;
}

static ew_status read_mesh(ew_mesh *mesh, model_reader *reader, ew_digest id)
{
    const ew_record *record;
    ew_section known[EW_MESH_SECTIONS];
    EW_TRY(read_record(&record, known, reader, id, &ew_mesh_schema));
    size_t vertex_count = known[EW_MESH_POSITIONS].count;
    size_t uv_count = known[EW_MESH_UVS].count;
    if (known[EW_MESH_HEAD].count != 1 || known[EW_MESH_NORMALS].count != vertex_count ||
        (uv_count && uv_count != vertex_count))
        return invalid(reader, "sections");
    const ew_mesh_head *head = known[EW_MESH_HEAD].items;
    *mesh = (ew_mesh){.uvs = uv_count ? known[EW_MESH_UVS].items : NULL,
                      .drawn_vertex_count = head->drawn_vertex_count,
                      .totals = head->totals};
    ew_record_bind(mesh, known, &ew_mesh_schema);
    EW_TRY(read_textures(mesh, reader, &known[EW_MESH_TEXTURES]));
    EW_TRY(ew_record_extras(&mesh->extras, &mesh->extra_count, reader->arena, record,
                            &ew_mesh_schema));
    EW_TRY(drop_unfounded_flags(mesh, reader->arena));
    const char *fault = ew_mesh_fault(mesh);
    return fault ? invalid(reader, fault) : EW_OK;
}

static ew_status read_meshes(ew_model *model, model_reader *reader, const ew_section *section)
{
    const ew_digest *ids = section->items;
    ew_mesh *meshes;
    EW_NEW(meshes, reader->arena, section->count);
    for (size_t i = 0; i < section->count; i++) {
        uint32_t first;
        EW_TRY(ew_map_intern(&first, &reader->meshes, &reader->scratch, ids[i], i));
        if (first < i)
            meshes[i] = meshes[first];
        else
            EW_TRY(read_mesh(&meshes[i], reader, ids[i]));
    }
    model->meshes = meshes;
    model->mesh_count = (uint32_t)section->count;
    return EW_OK;
}

/* Culling and framing rely on the bounds, so they are worked out again and not trusted. */
static ew_status validate(ew_model *model, model_reader *reader)
{
    const char *fault = ew_model_fault(model);
    if (fault)
        return invalid(reader, fault);
    ew_group *groups;
    EW_NEW_COPY(groups, reader->arena, model->groups, model->group_count);
    model->groups = groups;
    return ew_model_compute_totals(model, groups, &reader->scratch, reader->error);
}

/* Migrates format 1, which stored no flags, so they are inferred from the name and the unit. This
 * is the only place where a unit may stand for LDraw: all else asks for EW_FROM_LDRAW. */
static uint32_t migrate_format_1_flags(const ew_model *model)
{
    static const struct {
        const char *extension;
        ew_up up;
    } unitless[] = {
        {".obj", EW_UP_Y}, {".ply", EW_UP_Y}, {".off", EW_UP_Y}, {".stl", EW_UP_Z}, {".json"}};
    for (size_t i = 0; i < EW_COUNT(unitless); i++)
        if (!strcasecmp(ew_extension(model->name), unitless[i].extension))
            return EW_UNIT_ASSUMED |
                   (!unitless[i].up || model->up == unitless[i].up ? EW_UP_ASSUMED : 0);
    if (model->metres_per_unit != EW_METRES_PER_LDU)
        return 0;
    bool is_placeholder = ew_model_is_empty(model) && ew_model_is_complete(model) &&
                          *model->title &&
                          model->groups[model->group_count - 1].kind == EW_GROUP_PART;
    return EW_FROM_LDRAW | (is_placeholder ? EW_EMPTY_BY_DESIGN : 0);
}

static ew_status read_model(ew_model *model, model_reader *reader, ew_digest id)
{
    const ew_record *record;
    ew_section known[EW_MODEL_SECTIONS];
    EW_TRY(read_record(&record, known, reader, id, &ew_model_schema));
    if (known[EW_MODEL_HEAD].count != 1 || known[EW_MODEL_ORIGIN].count > 1)
        return invalid(reader, "sections");
    for (size_t k = EW_MODEL_NAME; k <= EW_MODEL_CATEGORY; k++)
        if (!ew_is_valid_text(known[k].items, known[k].count))
            return invalid(reader, "text");
    if (strcmp(known[EW_MODEL_NAME].items, reader->name) != 0)
        return invalid(reader, "text");
    const ew_model_head *head = known[EW_MODEL_HEAD].items;
    const ew_record *palette_record;
    ew_section palette;
    EW_TRY(read_record(&palette_record, &palette, reader, head->palette, &ew_palette_schema));
    *model = (ew_model){
        .name = known[EW_MODEL_NAME].items,
        .title = known[EW_MODEL_TITLE].items,
        .category = known[EW_MODEL_CATEGORY].items,
        .palette = {palette.items, (uint32_t)palette.count},
        .up = head->up,
        .metres_per_unit = head->metres_per_unit,
        .crease_degrees = head->crease_degrees,
        .fingerprint = head->fingerprint,
        .flags = head->flags,
    };
    ew_record_bind(model, known, &ew_model_schema);
    if (known[EW_MODEL_ORIGIN].count)
        model->origin = *(const ew_double3 *)known[EW_MODEL_ORIGIN].items;
    EW_TRY(read_meshes(model, reader, &known[EW_MODEL_MESHES]));
    EW_TRY(ew_record_extras(&model->extras, &model->extra_count, reader->arena, record,
                            &ew_model_schema));
    EW_TRY(validate(model, reader));
    if (reader->cache->version == 1)
        model->flags = migrate_format_1_flags(model);
    return EW_OK;
}

ew_status ew_cache_load(ew_model **model, const ew_cache *cache, size_t index, ew_error *error)
{
    ew_model *loaded;
    EW_ALLOCATED(loaded, ew_model_new());
    model_reader reader = {cache, ew_cache_name(cache, index), error, ew_model_arena(loaded)};
    ew_status status = read_model(loaded, &reader, ew_cache_digest(cache, index));
    ZSTD_freeDCtx(reader.decompressor);
    ew_arena_free(&reader.scratch);
    return ew_model_hand_over(model, loaded, ew_store_explain(status, &cache->store, error));
}
