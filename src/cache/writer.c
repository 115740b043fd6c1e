/* Writes a cache in one pass, with equal records stored once. Only the index is kept in memory. */
#include "base/map.h"
#include "cache/index.h"
#include "scene/origin.h"

#include <stdlib.h>
#include <string.h>

struct ew_cache_writer {
    FILE *stream;
    ZSTD_CCtx *compressor; /* NULL for a plain cache */
    uint64_t size;
    ew_arena arena, scratch;
    ew_map offsets; /* of the records, by id */
    EW_LIST(ew_model_entry) models;
    EW_LIST(char) names;
};

static const ew_file_header file_header = {EW_CACHE_MAGIC, EW_CACHE_VERSION};

ew_status ew_cache_writer_new(ew_cache_writer **writer, FILE *stream, bool compress)
{
    ew_cache_writer *made;
    EW_ALLOCATED(made, calloc(1, sizeof *made));
    made->stream = stream;
    made->compressor = compress ? ZSTD_createCCtx() : NULL;
    if (compress && !made->compressor) {
        free(made);
        return EW_NO_MEMORY;
    }
    *writer = made;
    return EW_OK;
}

void ew_cache_writer_free(ew_cache_writer *writer)
{
    if (!writer)
        return;
    ZSTD_freeCCtx(writer->compressor);
    ew_arena_free(&writer->arena);
    ew_arena_free(&writer->scratch);
    free(writer);
}

static ew_status put_bytes(ew_cache_writer *writer, const void *bytes, size_t size, ew_error *error)
{
    if (fwrite(bytes, 1, size, writer->stream) != size)
        return EW_FAIL_ERRNO(error, NULL, "write the cache");
    writer->size += size;
    return EW_OK;
}

static ew_status start_file(ew_cache_writer *writer, ew_error *error)
{
    return writer->size ? EW_OK : put_bytes(writer, &file_header, sizeof file_header, error);
}

static ew_status put_once(ew_cache_writer *writer, const ew_record *record, ew_error *error)
{
    if (ew_map_find(&writer->offsets, record->id))
        return EW_OK;
    EW_TRY(ew_map_put(&writer->offsets, &writer->arena, record->id, (ew_value){writer->size}));
    return put_bytes(writer, record, record->size, error);
}

static ew_status check_extras(const ew_record_content *content, ew_error *error)
{
    for (size_t i = 0; i < content->extra_count; i++) {
        const ew_section *extra = &content->extras[i];
        if (ew_schema_find(content->schema, extra->tag) < content->schema->count)
            return EW_FAIL(error, EW_BAD_ARGUMENT, "the tag %.4s is the cache's own", extra->tag);
        if (!extra->item_size)
            return EW_FAIL(error, EW_BAD_ARGUMENT, "the items of %.4s have no size", extra->tag);
    }
    return EW_OK;
}

static ew_status put_record(ew_digest *id, ew_cache_writer *writer,
                            const ew_record_content *content, ew_error *error)
{
    EW_TRY(check_extras(content, error));
    ew_mark mark = ew_arena_mark(&writer->scratch);
    ew_record *record;
    EW_TRY(ew_record_build(&record, &writer->scratch, content));
    if (writer->compressor)
        EW_TRY(ew_record_pack(&record, writer->compressor, &writer->scratch));
    *id = record->id = ew_record_digest(record);
    EW_TRY(put_once(writer, record, error));
    ew_arena_rewind(&writer->scratch, mark);
    return EW_OK;
}

static ew_status put_array(ew_digest *id, ew_cache_writer *writer, const ew_schema *schema,
                           ew_array array, ew_error *error)
{
    return put_record(id, writer, &(ew_record_content){schema, &array}, error);
}

static ew_status put_mesh(ew_digest *id, ew_cache_writer *writer, const ew_mesh *mesh,
                          ew_error *error)
{
    ew_texture_entry *textures;
    EW_NEW(textures, &writer->scratch, mesh->texture_count);
    for (uint32_t i = 0; i < mesh->texture_count; i++) {
        const ew_texture *texture = &mesh->textures[i];
        textures[i] = (ew_texture_entry){.flags = texture->flags};
        EW_TRY(put_array(&textures[i].id, writer, &ew_texture_schema,
                         (ew_array){texture->bytes, texture->size}, error));
    }
    ew_mesh_head head = {mesh->totals, mesh->drawn_vertex_count};
    const ew_array known[EW_MESH_SECTIONS] = {
        [EW_MESH_HEAD] = {&head, 1},
        [EW_MESH_UVS] = {mesh->uvs, mesh->uvs ? mesh->vertex_count : 0},
        [EW_MESH_TEXTURES] = {textures, mesh->texture_count},
    };
    ew_record_content content = {&ew_mesh_schema, known, mesh->extras, mesh->extra_count, mesh};
    return put_record(id, writer, &content, error);
}

static ew_array string_array(const char *text)
{
    return (ew_array){text, strlen(text) + 1};
}

static ew_status put_model(ew_digest *id, ew_cache_writer *writer, const ew_model *model,
                           ew_error *error)
{
    ew_model_head head = {.totals = model->totals,
                          .fingerprint = model->fingerprint,
                          .up = model->up,
                          .metres_per_unit = model->metres_per_unit,
                          .crease_degrees = model->crease_degrees,
                          .flags = model->flags};
    EW_TRY(put_array(&head.palette, writer, &ew_palette_schema,
                     (ew_array){model->palette.colors, model->palette.count}, error));
    ew_digest *meshes;
    EW_NEW(meshes, &writer->scratch, model->mesh_count);
    for (uint32_t i = 0; i < model->mesh_count; i++)
        EW_TRY(put_mesh(&meshes[i], writer, &model->meshes[i], error));
    const ew_array known[EW_MODEL_SECTIONS] = {
        [EW_MODEL_HEAD] = {&head, 1},
        [EW_MODEL_NAME] = string_array(model->name),
        [EW_MODEL_TITLE] = string_array(model->title),
        [EW_MODEL_CATEGORY] = string_array(model->category),
        [EW_MODEL_MESHES] = {meshes, model->mesh_count},
        [EW_MODEL_ORIGIN] = {&model->origin, ew_has_origin(model)},
    };
    ew_record_content content = {&ew_model_schema, known, model->extras, model->extra_count, model};
    return put_record(id, writer, &content, error);
}

static ew_status check_next_name(const ew_cache_writer *writer, const char *name, ew_error *error)
{
    if (!ew_is_model_name(name))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "a model in a cache cannot be named '%s'", name);
    if (!writer->models.count)
        return EW_OK;
    const char *last = writer->names.items + writer->models.items[writer->models.count - 1].name;
    int order = strcmp(last, name);
    if (order == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "a cache cannot hold two models named '%s'", name);
    if (order > 0)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "'%s' must go into a cache before '%s'", name, last);
    return EW_OK;
}

static ew_status list_model(ew_cache_writer *writer, const char *name, ew_digest id)
{
    size_t size = strlen(name) + 1;
    EW_RESERVE(writer->names, &writer->arena, size);
    EW_PUSH(writer->models, &writer->arena, (ew_model_entry){id, writer->names.count});
    memcpy(writer->names.items + writer->names.count, name, size);
    writer->names.count += size;
    return EW_OK;
}

ew_status ew_cache_writer_add(ew_cache_writer *writer, const ew_model *model, ew_error *error)
{
    EW_TRY(check_next_name(writer, model->name, error));
    EW_TRY(start_file(writer, error));
    ew_digest id;
    ew_mark mark = ew_arena_mark(&writer->scratch);
    EW_TRY(put_model(&id, writer, model, error));
    ew_arena_rewind(&writer->scratch, mark);
    return list_model(writer, model->name, id);
}

static ew_status merge_records(ew_cache_writer *writer, const ew_cache *cache, ew_error *error)
{
    EW_TRY(ew_cache_verify(cache, error));
    if (cache->model_count)
        EW_TRY(check_next_name(writer, ew_cache_name(cache, 0), error));
    EW_TRY(start_file(writer, error));
    for (size_t offset = sizeof file_header; offset < cache->records_end;) {
        const ew_record *record;
        EW_TRY(ew_cache_record_at(&record, &writer->scratch, cache, offset, error));
        EW_TRY(put_once(writer, record, error));
        offset += record->size;
    }
    for (size_t i = 0; i < cache->model_count; i++)
        EW_TRY(list_model(writer, ew_cache_name(cache, i), ew_cache_digest(cache, i)));
    return EW_OK;
}

/* A cache of an earlier format is migrated by loading each model and writing it again. */
static ew_status merge_models(ew_cache_writer *writer, const ew_cache *cache, ew_error *error)
{
    ew_status status = EW_OK;
    for (size_t i = 0; status == EW_OK && i < cache->model_count; i++) {
        ew_model *model;
        EW_TRY(ew_cache_load(&model, cache, i, error));
        status = ew_cache_writer_add(writer, model, error);
        ew_model_free(model);
    }
    return status;
}

ew_status ew_cache_writer_merge(ew_cache_writer *writer, const void *cache, size_t size,
                                ew_error *error)
{
    ew_arena_reset(&writer->scratch);
    if ((uintptr_t)cache % EW_CACHE_ALIGNMENT)
        EW_ALLOCATED(cache, ew_arena_copy(&writer->scratch, cache, size, 1));
    ew_cache *opened;
    EW_TRY(ew_cache_open(&opened, ew_store_of((ew_bytes){cache, size}, NULL), error));
    ew_status status = opened->version == EW_CACHE_VERSION ? merge_records(writer, opened, error)
                                                           : merge_models(writer, opened, error);
    ew_cache_free(opened);
    return status;
}

static ew_status build_index(ew_record **index, ew_cache_writer *writer)
{
    const ew_map *offsets = &writer->offsets;
    ew_record_entry *records;
    EW_NEW(records, &writer->scratch, offsets->count);
    size_t count = 0;
    for (const ew_map_slot *slot = offsets->slots; count < offsets->count; slot++)
        if (slot->key.low || slot->key.high)
            records[count++] = (ew_record_entry){slot->key, slot->value.number};
    qsort(records, count, sizeof *records, ew_record_entry_compare);
    const ew_array known[EW_INDEX_SECTIONS] = {
        [EW_INDEX_MODELS] = {writer->models.items, writer->models.count},
        [EW_INDEX_TEXT] = {writer->names.items, writer->names.count},
        [EW_INDEX_RECORDS] = {records, count},
    };
    EW_TRY(ew_record_build(index, &writer->scratch, &(ew_record_content){&ew_index_schema, known}));
    (*index)->id = ew_record_digest(*index);
    return EW_OK;
}

ew_status ew_cache_writer_finish(ew_cache_writer *writer, ew_error *error)
{
    EW_TRY(start_file(writer, error));
    ew_file_trailer trailer = {.index_offset = writer->size, .magic = EW_CACHE_END_MAGIC};
    trailer.checksum = ew_trailer_checksum(&file_header, &trailer);
    ew_record *index;
    EW_TRY(build_index(&index, writer));
    EW_TRY(put_bytes(writer, index, index->size, error));
    EW_TRY(put_bytes(writer, &trailer, sizeof trailer, error));
    return fflush(writer->stream) ? EW_FAIL_ERRNO(error, NULL, "write the cache") : EW_OK;
}
