/* Gathers the resources of the materials extension. Composites are mixed as they are read. */
#include "read/3mf/layers.h"

#define MAX_CONSTITUENTS 64

static ew_status read_texture(ew_3mf_document *document, const ew_3mf_part *part,
                              const ew_xml_attributes *given)
{
    static const char styles[] = "wrap|mirror|clamp|none";
    ew_3mf_texture *texture;
    EW_NEW(texture, document->arena, 1);
    *texture = (ew_3mf_texture){NULL,
                                part->file,
                                {ew_xml_choice(given->tilestyleu, styles, EW_3MF_WRAP),
                                 ew_xml_choice(given->tilestylev, styles, EW_3MF_WRAP)},
                                ew_xml_choice(given->filter, "nearest", -1) == 0};
    EW_TRY(ew_3mf_keep(&texture->path, document, given->path));
    if (!texture->path)
        return EW_OK;
    return ew_3mf_add_resource(document, part, EW_XML_TEXTURE2D, ew_xml_index(given->id), texture);
}

static ew_status read_layers(ew_3mf_group *group, ew_3mf_document *document,
                             const ew_xml_attributes *given)
{
    const char *ids = given->pids, *methods = given->blendmethods;
    for (ew_bytes id; (id = ew_xml_next_word(&ids)).size;) {
        if (group->ids.count == EW_3MF_MAX_LAYERS)
            return EW_SOURCE_FAIL(document->source, EW_OVER_LIMIT,
                                  "has multi-properties of more than %d layers", EW_3MF_MAX_LAYERS);
        if (group->ids.count && ew_token_is_nocase(ew_xml_next_word(&methods), "multiply"))
            group->multiplying |= 1u << group->ids.count;
        EW_PUSH(group->ids, document->arena, ew_xml_index(id.data));
    }
    return EW_OK;
}

static ew_status read_constituents(ew_3mf_group *group, ew_3mf_document *document,
                                   const ew_3mf_part *part, const ew_xml_attributes *given)
{
    const ew_3mf_group *bases =
        ew_3mf_resource(document, part, EW_XML_OTHER, ew_xml_index(given->matid));
    const char *indices = given->matindices;
    for (ew_bytes word; (word = ew_xml_next_word(&indices)).size;) {
        uint32_t index = ew_xml_index(word.data);
        if (!bases || index >= bases->colors.count ||
            group->constituents.count == MAX_CONSTITUENTS) {
            group->constituents.count = 0;
            break;
        }
        group->has_bad_color = bases->has_bad_color;
        EW_PUSH(group->constituents, document->arena, bases->colors.items[index]);
    }
    return EW_OK;
}

static ew_status open_group(ew_3mf_group **result, ew_3mf_document *document,
                            const ew_3mf_part *part, const ew_xml_element *element)
{
    const ew_xml_attributes *given = &element->given;
    ew_3mf_group *group;
    EW_NEW(group, document->arena, 1);
    *group = (ew_3mf_group){element->tag, .texture = ew_xml_index(given->texid)};
    *result = group;
    if (element->tag == EW_XML_MULTIPROPERTIES)
        EW_TRY(read_layers(group, document, given));
    if (element->tag == EW_XML_COMPOSITEMATERIALS)
        EW_TRY(read_constituents(group, document, part, given));
    return ew_3mf_add_resource(document, part, EW_XML_OTHER, ew_3mf_group_id(given->id), group);
}

/* Some writers give every material an alpha of 0, and none means it. */
static ew_status read_color(ew_3mf_group *group, ew_3mf_document *document, const char *text)
{
    ew_rgba color = ew_color_default().face;
    ew_bytes word = ew_xml_next_word(&text);
    group->has_bad_color |= word.size && !ew_3mf_parse_color(&color, word);
    if (group->kind == EW_XML_BASEMATERIALS && !color.a)
        color.a = 255;
    EW_PUSH(group->colors, document->arena, color);
    group->count++;
    return EW_OK;
}

/* In linear light. If all shares are 0, they are equal. */
static ew_status read_composite(ew_3mf_group *group, ew_arena *arena, const char *values)
{
    size_t count = group->constituents.count;
    if (!count)
        return EW_OK;
    float shares[MAX_CONSTITUENTS], total = 0;
    for (size_t i = 0; i < count; i++) {
        double share = ew_xml_next_number(&values);
        total += shares[i] = share > 0 ? (float)d_min(share, EW_MAX_COORDINATE) : 0;
    }
    ew_linear_rgba sum = {0};
    for (size_t i = 0; i < count; i++)
        ew_3mf_add_light(&sum, ew_srgb_decode(ew_srgb_table(), group->constituents.items[i]),
                         total > 0 ? shares[i] / total : 1 / (float)count);
    EW_PUSH(group->colors, arena, ew_rgba_of_light(sum));
    group->count++;
    return EW_OK;
}

static ew_status read_coordinates(ew_3mf_group *group, ew_arena *arena,
                                  const ew_xml_attributes *given)
{
    double u = ew_xml_number(given->u), v = 1 - ew_xml_number(given->v);
    bool is_valid = fabs(u) <= EW_MAX_COORDINATE && fabs(v) <= EW_MAX_COORDINATE;
    EW_PUSH(group->uvs, arena, is_valid ? (ew_uv){(float)u, (float)v} : (ew_uv){0});
    group->count++;
    return EW_OK;
}

static ew_status read_multi(ew_3mf_group *group, ew_arena *arena, const char *indices)
{
    for (size_t layer = 0; layer < group->ids.count; layer++) {
        ew_bytes word = ew_xml_next_word(&indices);
        EW_PUSH(group->indices, arena, word.size ? ew_xml_index(word.data) : 0);
    }
    group->count += group->ids.count > 0;
    return EW_OK;
}

ew_status ew_3mf_read_property(ew_3mf_group **group, ew_3mf_document *document,
                               const ew_3mf_part *part, const ew_xml_element *element)
{
    const ew_xml_attributes *given = &element->given;
    switch (element->tag) {
    case EW_XML_TEXTURE2D:
        return read_texture(document, part, given);
    case EW_XML_BASEMATERIALS:
    case EW_XML_COLORGROUP:
    case EW_XML_TEXTURE2DGROUP:
    case EW_XML_COMPOSITEMATERIALS:
    case EW_XML_MULTIPROPERTIES:
        return open_group(group, document, part, element);
    case EW_XML_BASE:
        return read_color(*group, document, given->displaycolor);
    case EW_XML_COLOR:
        return read_color(*group, document, given->color);
    case EW_XML_TEX2COORD:
        return read_coordinates(*group, document->arena, given);
    case EW_XML_COMPOSITE:
        return read_composite(*group, document->arena, given->values);
    case EW_XML_MULTI:
        return read_multi(*group, document->arena, given->pindices);
    default:
        return EW_OK;
    }
}
