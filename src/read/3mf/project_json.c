/* The slicers' files that are JSON: Bambu Studio's print settings, and PrusaSlicer 3's project.
 * Jansson takes a missing or mistyped value for an empty one, and so does this. */
#include "read/3mf/project.h"

#include "base/text.h"

#include <errno.h>
#include <jansson.h>

typedef ew_status json_reader(ew_3mf_document *document, const json_t *root);

typedef struct {
    ew_bytes rest;
    bool lacked_memory;
} json_input;

/* Jansson drops a character for which it cannot allocate. Only errno tells, and the next number
 * clears that, so it is looked at after every byte. */
static size_t next_byte(void *to, size_t room, void *context)
{
    json_input *input = context;
    input->lacked_memory |= errno == ENOMEM;
    if (!input->rest.size || !room)
        return 0;
    input->rest.size--;
    *(char *)to = *input->rest.data++;
    return 1;
}

static ew_status read_json(ew_3mf_document *document, const ew_dir_entry *file, json_reader *read)
{
    ew_error *error = document->source->error;
    json_input input = {0};
    EW_TRY(ew_package_read(&input.rest, &document->temporary, &document->package, file));
    EW_TRY(ew_text_decode(&input.rest, &document->temporary, file->path, error));
    json_error_t fault;
    errno = 0;
    size_t flags = JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL;
    json_t *root = json_load_callback(next_byte, &input, flags, &fault);
    ew_status status = EW_NO_MEMORY;
    if (!input.lacked_memory && errno != ENOMEM)
        status = root ? read(document, root)
                      : EW_FAIL_AT(error, EW_BAD_INPUT, file->path, 0, "bad JSON: %s", fault.text);
    json_decref(root);
    return status;
}

static uint32_t index_in(const json_t *object, const char *key, uint32_t otherwise)
{
    const json_t *value = json_object_get(object, key);
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number < EW_NONE ? (uint32_t)number : otherwise;
}

static ew_status offer_filaments(ew_3mf_document *document, const json_t *settings, const char *key)
{
    const json_t *colors = json_object_get(settings, key);
    for (size_t i = 0; i < json_array_size(colors); i++)
        EW_TRY(ew_3mf_offer_filament(document, i,
                                     ew_token_of(json_string_value(json_array_get(colors, i)))));
    return EW_OK;
}

static ew_status read_bambu_filaments(ew_3mf_document *document, const json_t *root)
{
    return offer_filaments(document, root, "filament_colour");
}

static ew_status read_prusa_object(ew_3mf_document *document, const json_t *object)
{
    ew_3mf_settings *settings;
    EW_TRY(ew_3mf_new_settings(&settings, document, index_in(object, "id", EW_NONE)));
    settings->filament = index_in(json_object_get(object, "object_settings"), "extruder", 0);
    const json_t *volumes = json_object_get(object, "volumes");
    for (size_t i = 0; i < json_array_size(volumes); i++) {
        const json_t *volume = json_array_get(volumes, i);
        ew_3mf_volume added = {
            .id = index_in(volume, "id", EW_NONE),
            .role = ew_3mf_role_named(json_string_value(json_object_get(volume, "type"))),
            .filament = index_in(json_object_get(volume, "volume_settings"), "extruder", 0)};
        EW_PUSH(settings->volumes, document->arena, added);
    }
    return EW_OK;
}

static ew_status read_prusa_project(ew_3mf_document *document, const json_t *root)
{
    const json_t *objects = json_object_get(root, "objects");
    for (size_t i = 0; i < json_array_size(objects); i++)
        EW_TRY(read_prusa_object(document, json_array_get(objects, i)));
    const json_t *printer = json_array_get(json_object_get(root, "config_containers"), 0);
    const json_t *settings = json_object_get(printer, "configuration");
    EW_TRY(offer_filaments(document, json_object_get(settings, "project_settings"),
                           "extruder_colour"));
    return offer_filaments(document, json_object_get(settings, "filament_settings"),
                           "filament_colour");
}

static ew_status read_painting(ew_3mf_painting *painting, ew_3mf_document *document,
                               const json_t *facets)
{
    painting->is_from_prusa = true;
    for (size_t i = 0; i < json_array_size(facets); i++) {
        const json_t *facet = json_array_get(facets, i);
        const char *code = json_string_value(json_object_get(facet, "dividing"));
        if (code && *code)
            EW_TRY(
                ew_3mf_add_paint(painting, document, index_in(facet, "triangle", EW_NONE), code));
    }
    return ew_sort_keyed(painting->triangles.items, painting->triangles.count,
                         &document->temporary);
}

static ew_status read_prusa_paint(ew_3mf_document *document, const json_t *root)
{
    for (size_t i = 0; i < json_array_size(root); i++) {
        const json_t *volume = json_array_get(root, i);
        const json_t *facets = json_object_get(volume, "mmSegmentationFacets");
        ew_3mf_object *object = ew_3mf_resource(document, document->root, EW_XML_OBJECT,
                                                index_in(volume, "id", EW_NONE));
        if (json_array_size(facets) && object && !object->painting.triangles.count)
            EW_TRY(read_painting(&object->painting, document, facets));
    }
    return EW_OK;
}

ew_status ew_3mf_read_bambu_filaments(ew_3mf_document *document, const ew_dir_entry *file)
{
    return read_json(document, file, read_bambu_filaments);
}

ew_status ew_3mf_read_prusa_project(ew_3mf_document *document, const ew_dir_entry *file)
{
    return read_json(document, file, read_prusa_project);
}

ew_status ew_3mf_read_prusa_paint(ew_3mf_document *document, const ew_dir_entry *file)
{
    return read_json(document, file, read_prusa_paint);
}
