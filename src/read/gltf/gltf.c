/* Opens a glTF or a GLB, which are told apart by their content, and reads its default scene. */
#include "base/text.h"
#include "read/gltf/reader.h"

#include <errno.h>

#define GLB_HEADER_SIZE 12
#define CHUNK_HEADER_SIZE 8

static uint32_t word_at(ew_bytes bytes, size_t offset)
{
    uint32_t word;
    memcpy(&word, bytes.data + offset, sizeof word);
    return word;
}

static bool is_glb(ew_bytes bytes)
{
    return !memcmp(bytes.data, "glTF", 4);
}

static ew_status refuse_as_short(const ew_source *source)
{
    return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "is cut short, after %zu bytes",
                          source->bytes.size);
}

/* Chunks of other types are skipped, and so is what follows the stated length. Some programs
 * overstate that, which does no harm if the binary chunk is whole. */
static ew_status split_chunks(ew_bytes *text, gltf_reader *reader)
{
    const ew_source *source = reader->source;
    ew_bytes file = source->bytes;
    size_t stated = word_at(file, 8), end = stated < file.size ? stated : file.size;
    if (file.size < GLB_HEADER_SIZE)
        return refuse_as_short(source);
    if (word_at(file, 4) != 2)
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "is a GLB of version %u; only 1 and 2 are read",
                              word_at(file, 4));
    *text = (ew_bytes){0};
    for (size_t at = GLB_HEADER_SIZE; at + CHUNK_HEADER_SIZE <= end;) {
        ew_bytes chunk = {file.data + at + CHUNK_HEADER_SIZE, word_at(file, at)};
        if (chunk.size > file.size - at - CHUNK_HEADER_SIZE)
            return refuse_as_short(source);
        if (!memcmp(chunk.data - 4, "JSON", 4) && !text->data)
            *text = chunk;
        if (!memcmp(chunk.data - 4, "BIN", 4) && !reader->binary_chunk.data)
            reader->binary_chunk = chunk;
        at += CHUNK_HEADER_SIZE + chunk.size;
    }
    if (stated > file.size && !reader->binary_chunk.data)
        return refuse_as_short(source);
    if (!text->data)
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "is a GLB with no JSON chunk");
    while (text->size && !text->data[text->size - 1]) /* some programs pad with zeros */
        text->size--;
    return EW_OK;
}

static ew_status parse(gltf_reader *reader, ew_bytes text)
{
    const ew_source *source = reader->source;
    if (!ew_text_is_utf8(text.data, text.size)) {
        EW_ALLOCATED(text.data, ew_text_utf8(reader->scratch, text.data, text.size));
        text.size = strlen(text.data);
    }
    json_error_t fault;
    errno = 0; /* Jansson calls most failures to allocate faults of syntax */
    reader->root =
        json_loadb(text.data, text.size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    if (reader->root)
        return EW_OK;
    if (errno == ENOMEM)
        return EW_NO_MEMORY;
    size_t line = fault.line > 0 && !is_glb(source->bytes) ? (size_t)fault.line : 0;
    return EW_FAIL_AT(source->error, EW_BAD_INPUT, source->path, line, "bad JSON: %s", fault.text);
}

/* Version 1 kept its lists as objects, and need not say what it is. */
static bool is_version_1(const json_t *root)
{
    const json_t *version = json_object_get(json_object_get(root, "asset"), "version");
    if (!json_is_string(version))
        return json_is_object(json_object_get(root, "meshes"));
    return *json_string_value(version) == '1' || *json_string_value(version) == '0';
}

static ew_status check_asset(gltf_reader *reader)
{
    const json_t *asset = json_object_get(reader->root, "asset");
    const char *version = ew_gltf_string(reader, asset, "version");
    const char *least = ew_gltf_string(reader, asset, "minVersion");
    if (!version)
        return EW_SOURCE_FAIL(reader->source, EW_BAD_INPUT, "is not glTF: it states no version");
    if (least && strcmp(least, "2.0") > 0)
        version = least;
    else if (*version == '2' && (version[1] == '.' || !version[1]))
        version = NULL;
    if (version)
        return EW_SOURCE_FAIL(reader->source, EW_BAD_INPUT,
                              "needs glTF %.20s; only 1.0 and 2.0 are read", version);
    const char *generator = json_string_value(json_object_get(asset, "generator"));
    reader->is_own = generator && !strcmp(generator, PACKAGE_NAME);
    const json_t *extras = json_object_get(asset, "extras");
    reader->is_from_ldraw = reader->is_own && json_is_true(json_object_get(extras, "fromLDraw"));
    if (reader->is_from_ldraw && !json_is_true(json_object_get(extras, "resized")))
        reader->source->builder->model->flags |= EW_EXPORTED_LDRAW; /* its rules have lengths */
    return ew_gltf_check_extensions(reader);
}

static ew_status read_scene(gltf_reader *reader)
{
    ew_source *source = reader->source;
    ew_scene_graph graph;
    EW_TRY(check_asset(reader));
    EW_TRY(ew_gltf_find_lists(reader));
    EW_TRY(ew_gltf_read_buffers(reader));
    EW_TRY(ew_gltf_make_graph(&graph, reader));
    EW_TRY(ew_gltf_load_materials(reader));
    EW_TRY(reader->status);
    if (source->is_for_fingerprint)
        return ew_importer_finish(&reader->importer);
    EW_TRY(ew_import_scene(&reader->importer, &graph));
    source->builder->has_points = reader->has_points && !reader->importer.baked_count;
    if (!reader->has_points || source->builder->has_points)
        return EW_OK;
    return EW_SOURCE_NOTE(source, EW_NOTE_INCOMPLETE, "left out its points");
}

static ew_status read_file(gltf_reader *reader)
{
    ew_source *source = reader->source;
    ew_bytes text = source->bytes;
    if (is_glb(text) && word_at(text, 4) == 1)
        return ew_read_through_assimp(source);
    if (is_glb(text))
        EW_TRY(split_chunks(&text, reader));
    EW_TRY(ew_text_decode(&text, reader->scratch, source->path, source->error));
    bool names_files;
    EW_TRY(ew_gltf_lift_data_uris(&text, &names_files, reader));
    EW_TRY(ew_importer_start(&reader->importer, source, EW_UP_Y, 1));
    source->builder->model->flags = 0;
    if (source->is_for_fingerprint && !names_files)
        return ew_importer_finish(&reader->importer);
    EW_TRY(parse(reader, text));
    return is_version_1(reader->root) ? ew_read_through_assimp(source) : read_scene(reader);
}

ew_status ew_read_gltf(ew_source *source)
{
    gltf_reader reader = {source, .scratch = source->scratch};
    ew_status status = read_file(&reader);
    json_decref(reader.root);
    ew_arena_free(&reader.temporary);
    if (reader.status == EW_OK || status == EW_NO_MEMORY)
        return status;
    return EW_SOURCE_FAIL(source, reader.status, "%s", reader.fault.text);
}
