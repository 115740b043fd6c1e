/* Reads what slicers keep beside the model: the volumes, names and filaments of objects, and the
 * plates. Bambu Studio, OrcaSlicer and PrusaSlicer 2 use two dialects of one XML. */
#include "read/3mf/project.h"

#include "base/text.h"

#define MAX_FILAMENTS 256

/* ---- What the dialects share ---- */

ew_3mf_settings *ew_3mf_settings_of(const ew_3mf_document *document, uint32_t object)
{
    return ew_map_get(&document->project.settings, ew_digest_of(&object, sizeof object));
}

ew_status ew_3mf_new_settings(ew_3mf_settings **settings, ew_3mf_document *document,
                              uint32_t object)
{
    EW_NEW_ZEROED(*settings, document->arena, 1);
    if (ew_3mf_settings_of(document, object))
        return EW_OK;
    return ew_map_set(&document->project.settings, document->arena,
                      ew_digest_of(&object, sizeof object), *settings);
}

/* As in the slicers, an unknown type is a solid. */
ew_3mf_role ew_3mf_role_named(const char *type)
{
    if (ew_token_in_nocase(ew_token_of(type), "negative_part|NegativeVolume"))
        return EW_3MF_CUTTER;
    static const char *const helpers[] = {"modifier", "ParameterModifier", "support",
                                          "seam",     "precise_seam",      "brim"};
    for (size_t i = 0; type && i < EW_COUNT(helpers); i++)
        if (ew_starts_with_nocase(type, ew_token_of(helpers[i])))
            return EW_3MF_HELPER;
    return EW_3MF_SOLID;
}

/* Its alpha tells a slicer that it is clear, and is often 0. */
ew_status ew_3mf_offer_filament(ew_3mf_document *document, size_t index, ew_bytes text)
{
    ew_3mf_project *project = &document->project;
    ew_rgba color;
    if (index >= MAX_FILAMENTS || !ew_3mf_parse_color(&color, text))
        return EW_OK;
    while (project->filaments.count <= index)
        EW_PUSH(project->filaments, document->arena, (ew_rgba){0});
    if (!project->filaments.items[index].a)
        project->filaments.items[index] = (ew_rgba){color.r, color.g, color.b, 255};
    return EW_OK;
}

/* ---- Objects and plates ---- */

typedef struct {
    ew_3mf_document *document;
    ew_3mf_settings *object; /* the last that was opened */
} config_reader;

#define LAST(list) ((list).items[(list).count - 1])

static ew_status read_volume(config_reader *in, const ew_xml_attributes *given)
{
    ew_3mf_volume volume = {ew_xml_index(given->id), .role = ew_3mf_role_named(given->subtype)};
    uint32_t first = ew_xml_index(given->firstid), last = ew_xml_index(given->lastid);
    if (first <= last && last != EW_NONE)
        volume.triangles = (ew_range){first, last - first + 1};
    EW_PUSH(in->object->volumes, in->document->arena, volume);
    return EW_OK;
}

static ew_status read_name_or_filament(const char **name, uint32_t *filament, config_reader *in,
                                       ew_bytes key, const char *value)
{
    if (ew_token_is(key, "extruder") && ew_xml_index(value) != EW_NONE)
        *filament = ew_xml_index(value);
    return ew_token_is(key, "name") ? ew_3mf_keep(name, in->document, value) : EW_OK;
}

static ew_status read_volume_setting(config_reader *in, ew_bytes key, const char *value)
{
    ew_3mf_volume *volume = &LAST(in->object->volumes);
    if (ew_token_in_nocase(key, "volume_type|part_type"))
        volume->role = ew_3mf_role_named(value);
    else if (ew_token_is(key, "modifier") && ew_xml_index(value) == 1 && !volume->role)
        volume->role = EW_3MF_HELPER;
    return read_name_or_filament(&volume->name, &volume->filament, in, key, value);
}

static ew_status read_setting(config_reader *in, ew_xml_tag owner, ew_bytes key, const char *value)
{
    ew_3mf_project *project = &in->document->project;
    switch (owner) {
    case EW_XML_OBJECT:
        return read_name_or_filament(&in->object->name, &in->object->filament, in, key, value);
    case EW_XML_PLATE:
        if (ew_token_is(key, "plater_id") && ew_xml_index(value) != EW_NONE)
            LAST(project->plates).number = ew_xml_index(value);
        if (!ew_token_is(key, "plater_name"))
            return EW_OK;
        return ew_3mf_keep(&LAST(project->plates).name, in->document, value);
    case EW_XML_MODEL_INSTANCE:
        if (ew_token_is(key, "object_id"))
            LAST(project->instances).object = ew_xml_index(value);
        if (ew_token_is(key, "instance_id"))
            LAST(project->instances).nth = ew_xml_index(value);
        return EW_OK;
    default:
        return read_volume_setting(in, key, value);
    }
}

static ew_status read_element(void *context, const ew_xml_element *element)
{
    config_reader *in = context;
    const ew_xml_attributes *given = &element->given;
    ew_3mf_project *project = &in->document->project;
    uint32_t plate_count = (uint32_t)project->plates.count;
    switch (element->tag) {
    case EW_XML_OBJECT:
        return ew_3mf_new_settings(&in->object, in->document, ew_xml_index(given->id));
    case EW_XML_VOLUME:
    case EW_XML_PART:
        in->object->is_from_bambu = element->tag == EW_XML_PART;
        return read_volume(in, given);
    case EW_XML_PLATE:
        EW_PUSH(project->plates, in->document->arena, (ew_3mf_plate){plate_count + 1});
        return EW_OK;
    case EW_XML_MODEL_INSTANCE:
        EW_PUSH(project->instances, in->document->arena,
                (ew_3mf_instance){EW_NONE, 0, plate_count - 1});
        return EW_OK;
    case EW_XML_METADATA:
        return read_setting(in, element->parent, ew_token_of(given->key), given->value);
    default:
        return EW_OK;
    }
}

static ew_status read_objects(ew_3mf_document *document, const ew_dir_entry *file)
{
    static const ew_xml_handler handler = {{
                                               [EW_XML_CONFIG] = EW_IN(DOCUMENT),
                                               [EW_XML_OBJECT] = EW_IN(CONFIG),
                                               [EW_XML_VOLUME] = EW_IN(OBJECT),
                                               [EW_XML_PART] = EW_IN(OBJECT),
                                               [EW_XML_PLATE] = EW_IN(CONFIG),
                                               [EW_XML_MODEL_INSTANCE] = EW_IN(PLATE),
                                               [EW_XML_METADATA] = EW_IN(OBJECT) | EW_IN(VOLUME) |
                                                                   EW_IN(PART) | EW_IN(PLATE) |
                                                                   EW_IN(MODEL_INSTANCE),
                                           },
                                           read_element};
    return ew_xml_read(&document->package, file, &handler, &(config_reader){document});
}

/* ---- PrusaSlicer's filaments, in lines such as `; extruder_colour = "";#FF8000` ---- */

static ew_status read_color_list(ew_3mf_document *document, const char *text, const char *start)
{
    const char *at = strstr(text, start);
    if (!at)
        return EW_OK;
    at += strlen(start);
    for (size_t index = 0;; index++) {
        ew_bytes color = {at, strcspn(at, ";\r\n")};
        EW_TRY(ew_3mf_offer_filament(document, index, ew_token_unquoted(color)));
        at += color.size;
        if (*at++ != ';')
            return EW_OK;
    }
}

static ew_status read_print_settings(ew_3mf_document *document, const ew_dir_entry *file)
{
    ew_bytes text;
    EW_TRY(ew_package_read(&text, &document->temporary, &document->package, file));
    EW_TRY(ew_text_decode(&text, &document->temporary, file->path, document->source->error));
    EW_TRY(read_color_list(document, text.data, "; extruder_colour = "));
    return read_color_list(document, text.data, "; filament_colour = ");
}

ew_status ew_3mf_read_project(ew_3mf_document *document)
{
    static const struct {
        const char *name;
        ew_status (*read)(ew_3mf_document *document, const ew_dir_entry *file);
    } files[] = {
        {"Metadata/model_settings.config", read_objects},
        {"Metadata/project_settings.config", ew_3mf_read_bambu_filaments},
        {"Metadata/PrusaSlicer3_project.json", ew_3mf_read_prusa_project},
        {"Metadata/Slic3r_facets_annotation.json", ew_3mf_read_prusa_paint},
        {"Metadata/Slic3r_PE_model.config", read_objects},
        {"Metadata/Slic3r_PE.config", read_print_settings},
        {"Metadata/SuperSlicer_model.config", read_objects},
        {"Metadata/SuperSlicer.config", read_print_settings},
    };
    ew_source *source = document->source;
    for (size_t i = 0; i < EW_COUNT(files); i++) {
        ew_dir_entry *file;
        EW_TRY(ew_package_find(&file, &document->package, NULL, files[i].name));
        if (!file || !ew_zip_size(file->zip, file->zip_index))
            continue;
        ew_status status = files[i].read(document, file);
        ew_arena_free(&document->temporary);
        if (status == EW_BAD_INPUT)
            status = EW_SOURCE_NOTE(source, EW_NOTE_INCOMPLETE, "left out settings from %s: %s",
                                    files[i].name, source->error->text);
        EW_TRY(status);
    }
    return EW_OK;
}
