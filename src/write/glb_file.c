/* The container of binary glTF 2.0: a header, a JSON chunk and a binary chunk of buffer views. */
#include "scene/builder.h"
#include "write/glb.h"

/* The file's length has 32 bits. */
#define MAX_BINARY_BYTES 4000000000u
#define MAX_JSON_BYTES (UINT32_MAX - MAX_BINARY_BYTES - 64)

#define FLOAT_DIGITS 9

ew_status ew_glb_append(uint32_t *index, glb_writer *writer, glb_list list, json_t *item)
{
    *index = (uint32_t)json_array_size(writer->lists[list]);
    return json_array_append_new(writer->lists[list], item) ? EW_NO_MEMORY : EW_OK;
}

static size_t padding_of(size_t size)
{
    return -size % 4;
}

ew_status ew_glb_check_room(const glb_writer *writer, uint64_t more)
{
    if (writer->binary_size + more <= MAX_BINARY_BYTES)
        return EW_OK;
    return EW_FAIL(writer->exporter->error, EW_OVER_LIMIT, "does not fit in the 4 GB of a GLB");
}

ew_status ew_glb_view(uint32_t *view, glb_writer *writer, const void *bytes, size_t size,
                      int target)
{
    EW_TRY(ew_glb_check_room(writer, size));
    json_t *made = json_pack("{s:i,s:I,s:I}", "buffer", 0, "byteOffset",
                             (json_int_t)writer->binary_size, "byteLength", (json_int_t)size);
    EW_TRY(ew_glb_append(view, writer, GLB_VIEWS, made));
    if (target)
        EW_TRY(ew_glb_set(made, "target", json_integer(target)));
    EW_PUSH(writer->pieces, &writer->exporter->arena, (ew_bytes){bytes, size});
    writer->binary_size += size + padding_of(size);
    return EW_OK;
}

static ew_status fill_document(json_t *document, const glb_writer *writer)
{
    static const char *const keys[GLB_LIST_COUNT] = {"nodes",     "meshes",      "materials",
                                                     "textures",  "images",      "samplers",
                                                     "accessors", "bufferViews", "extensionsUsed"};
    for (int list = 0; list < GLB_LIST_COUNT; list++)
        if (json_array_size(writer->lists[list]))
            EW_TRY(ew_glb_set(document, keys[list], json_incref(writer->lists[list])));
    const ew_model *model = writer->exporter->model;
    bool is_resized =
        model->metres_per_unit != (model->flags & EW_FROM_LDRAW ? EW_METRES_PER_LDU : 1);
    if (model->flags & (EW_FROM_LDRAW | EW_EXPORTED_LDRAW)) /* whose lines have other rules */
        EW_TRY(ew_glb_set(json_object_get(document, "asset"), "extras",
                          json_pack("{s:b,s:b}", "fromLDraw", true, "resized", is_resized)));
    if (!writer->binary_size)
        return EW_OK;
    return ew_glb_set(document, "buffers",
                      json_pack("[{s:I}]", "byteLength", (json_int_t)writer->binary_size));
}

static void write_chunk_header(ew_buffered_writer *out, uint64_t size, const char type[4])
{
    ew_writer_bytes(out, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    ew_writer_bytes(out, type, 4);
}

static ew_status write_chunks(const glb_writer *writer, const char *json, size_t length)
{
    ew_buffered_writer *out = &writer->exporter->out;
    size_t padded = length + padding_of(length);
    if (padded > MAX_JSON_BYTES)
        EW_TRY(ew_glb_check_room(writer, padded - MAX_JSON_BYTES));
    uint32_t version_and_size[] = {2, 20 + padded +
                                          (writer->binary_size ? 8 + writer->binary_size : 0)};
    ew_writer_text(out, "glTF");
    ew_writer_bytes(out, version_and_size, sizeof version_and_size);
    write_chunk_header(out, padded, "JSON");
    ew_writer_bytes(out, json, length);
    ew_writer_bytes(out, "   ", padding_of(length));
    if (writer->binary_size)
        write_chunk_header(out, writer->binary_size, "BIN");
    for (size_t p = 0; p < writer->pieces.count; p++) {
        ew_bytes piece = writer->pieces.items[p];
        ew_writer_bytes(out, piece.data, piece.size);
        ew_writer_bytes(out, "\0\0", padding_of(piece.size));
    }
    return EW_OK;
}

typedef struct {
    ew_arena *arena;
    EW_LIST(char) text;
    ew_status status; /* sticky, since Jansson ignores a failure to write a key */
} json_text;

static ew_status append_text(json_text *json, const char *bytes, size_t size)
{
    EW_APPEND(json->text, json->arena, bytes, size);
    return EW_OK;
}

static int take_text(const char *bytes, size_t size, void *context)
{
    json_text *json = context;
    if (json->status == EW_OK)
        json->status = append_text(json, bytes, size);
    return json->status == EW_OK ? 0 : -1;
}

ew_status ew_glb_write_file(const glb_writer *writer)
{
    json_t *document = json_pack("{s:{s:s,s:s},s:i,s:[{s:[i]}]}", "asset", "version", "2.0",
                                 "generator", PACKAGE_NAME, "scene", 0, "scenes", "nodes", 0);
    int digits = writer->exporter->coordinates.has_origin ? DBL_DIG : FLOAT_DIGITS;
    json_text json = {&writer->exporter->scratch};
    bool is_whole =
        fill_document(document, writer) == EW_OK &&
        !json_dump_callback(document, take_text, &json, JSON_COMPACT | JSON_REAL_PRECISION(digits));
    json_decref(document);
    return is_whole ? write_chunks(writer, json.text.items, json.text.count) : EW_NO_MEMORY;
}
