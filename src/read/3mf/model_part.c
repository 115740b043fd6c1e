/* Gathers the objects of a model part, and the build of the root one, as its elements go by. */
#include "read/3mf/document.h"

/* Cura's settings that make an object a modifier, a blocker of supports, or a support. */
#define CURA_HELPERS "infill_mesh|cutting_mesh|anti_overhang_mesh|support_mesh"

typedef struct {
    ew_3mf_document *document;
    ew_3mf_part *part;
    ew_3mf_object *object; /* the last that was opened */
    ew_3mf_group *group;   /* the same */
    bool is_from_bambu, requires_slices;
    enum {
        NOT_NEEDED,
        TITLE,
        HELPER_FLAG
    } text; /* what that of the last metadata is */
} part_reader;

static ew_status refuse_extension(const part_reader *in, ew_bytes name)
{
    return EW_SOURCE_FAIL(in->document->source, EW_BAD_INPUT,
                          "requires the extension %.*s, which is not supported",
                          EW_TOKEN_START(name, 256));
}

static ew_status check_extensions(part_reader *in, const ew_xml_element *element)
{
    const char *list = element->given.requiredextensions;
    for (ew_bytes prefix; (prefix = ew_xml_next_word(&list)).size;) {
        const char *uri = ew_xml_namespace(element, prefix);
        if (uri ? !ew_xml_is_implemented(uri) : !ew_token_in_nocase(prefix, "p|m|b"))
            return refuse_extension(in, uri ? ew_token_of(uri) : prefix);
        in->requires_slices |= ew_token_is_nocase(ew_token_of(uri), EW_XML_SLICE_URI);
    }
    return EW_OK;
}

static ew_status read_model(part_reader *in, const ew_xml_element *element)
{
    static const double metres[] = {0.001, 1e-6, 0.01, 0.0254, 0.3048, 1};
    const char *name = element->given.unit;
    int unit = ew_xml_choice(name, "millimeter|micron|centimeter|inch|foot|meter", -1);
    if (unit < 0 && name && *name)
        EW_TRY(EW_SOURCE_NOTE(in->document->source, EW_NOTE_WARNING,
                              "took the unknown unit '%.40s' for millimetres", name));
    in->part->is_from_cura = ew_xml_namespace(element, ew_token_of("cura")) != NULL;
    in->is_from_bambu = ew_xml_namespace(element, ew_token_of("BambuStudio")) != NULL;
    in->part->metres_per_unit = metres[unit < 0 ? 0 : unit];
    return check_extensions(in, element);
}

/* The slice extension matters only to an object whose mesh does not match its slices. */
static ew_status read_object(part_reader *in, const ew_xml_attributes *given)
{
    if (in->requires_slices && ew_xml_choice(given->meshresolution, "lowres", -1) == 0)
        return refuse_extension(in, ew_token_of(EW_XML_SLICE_URI));
    ew_3mf_object *object;
    EW_NEW(object, in->document->arena, 1);
    *object = (ew_3mf_object){in->part, ew_xml_index(given->id), .node = EW_NONE, .shape = EW_NONE};
    uint32_t index = given->pindex ? ew_xml_index(given->pindex) : 0;
    object->properties = (ew_3mf_properties){ew_3mf_group_id(given->pid), {index, index, index}};
    object->unknown_element = given->slicestackid ? "slicestack" : NULL;
    in->object = object;
    EW_TRY(ew_3mf_keep(&object->name, in->document, given->name));
    return ew_3mf_add_resource(in->document, in->part, EW_XML_OBJECT, object->id, object);
}

static ew_status read_vertex(part_reader *in, const ew_xml_attributes *given)
{
    EW_PUSH(
        in->object->vertices, in->document->arena,
        (ew_double3){ew_xml_number(given->x), ew_xml_number(given->y), ew_xml_number(given->z)});
    return EW_OK;
}

static ew_status read_triangle(part_reader *in, const ew_xml_attributes *given)
{
    ew_3mf_object *object = in->object;
    ew_arena *arena = in->document->arena;
    if (++in->document->triangle_count > EW_MAX_SOUP_PRIMITIVES)
        return EW_SOURCE_FAIL(in->document->source, EW_OVER_LIMIT, "has more than %d triangles",
                              EW_MAX_SOUP_PRIMITIVES);
    uint32_t index = (uint32_t)object->triangles.count;
    if (!index) /* as many as a closed surface has, unless it has handles */
        EW_RESERVE(object->triangles, arena, 2 * object->vertices.count);
    EW_PUSH(
        object->triangles, arena,
        (ew_triangle){{ew_xml_index(given->v1), ew_xml_index(given->v2), ew_xml_index(given->v3)}});
    if (given->pid || given->p1) {
        while (object->triangle_properties.count < index)
            EW_PUSH(object->triangle_properties, arena, EW_3MF_NO_PROPERTIES);
        EW_PUSH(object->triangle_properties, arena,
                (ew_3mf_properties){
                    ew_3mf_group_id(given->pid),
                    {ew_xml_index(given->p1), ew_xml_index(given->p2), ew_xml_index(given->p3)}});
    }
    const char *paint = given->paint_color ? given->paint_color : given->mmu_segmentation;
    if (!paint || !*paint)
        return EW_OK;
    object->painting.is_from_prusa = !given->paint_color;
    return ew_3mf_add_paint(&object->painting, in->document, index, paint);
}

/* A transform is four rows of three, for row vectors. Any other text spoils the pose. */
static ew_pose parse_pose(const char *text)
{
    ew_pose pose = EW_IDENTITY_POSE;
    if (!text || !*ew_xml_skip_spaces(text))
        return pose;
    for (int i = 0; i < 9; i++) {
        double number = ew_xml_next_number(&text);
        pose.linear.row[i % 3][i / 3] = fabs(number) < FLT_MAX ? (float)number : NAN;
    }
    pose.position.x = ew_xml_next_number(&text);
    pose.position.y = ew_xml_next_number(&text);
    pose.position.z = ew_xml_next_number(&text);
    if (ew_xml_next_word(&text).size)
        pose.position.z = NAN;
    return pose;
}

static ew_status read_reference(part_reader *in, const ew_xml_element *element)
{
    const ew_xml_attributes *given = &element->given;
    ew_3mf_document *document = in->document;
    ew_3mf_reference added = {NULL, ew_xml_index(given->objectid), parse_pose(given->transform)};
    EW_TRY(ew_3mf_keep(&added.path, document, given->path));
    if (element->tag == EW_XML_COMPONENT)
        EW_PUSH(in->object->components, document->arena, added);
    else if (in->part == document->root)
        EW_PUSH(document->items, document->arena, added);
    return EW_OK;
}

static void read_metadata(part_reader *in, const ew_xml_element *element)
{
    const char *name = element->given.name ? element->given.name : element->given.key;
    const char *colon = name ? strchr(name, ':') : NULL;
    in->text = NOT_NEEDED;
    if (element->parent == EW_XML_MODEL) {
        if (in->part == in->document->root && ew_token_is_nocase(ew_token_of(name), "Title"))
            in->text = TITLE;
    } else if (ew_token_in_nocase(ew_token_of(colon ? colon + 1 : name), CURA_HELPERS)) {
        in->text = HELPER_FLAG;
    }
}

/* Bambu Studio escapes its title twice. */
static void unescape(char *text)
{
    for (; (text = strchr(text, '&')); text++) {
        size_t size = strcspn(text, ";");
        int entity =
            ew_token_index((ew_bytes){text, size}, "&amp|&lt|&gt|&quot|&apos", EW_ANY_CASE);
        if (entity < 0 || !text[size])
            continue;
        *text = "&<>\"'"[entity];
        memmove(text + 1, text + size + 1, strlen(text + size));
    }
}

static ew_status read_text(void *context, const char *text)
{
    part_reader *in = context;
    text += strspn(text, " \t\n");
    if (in->text == HELPER_FLAG)
        in->object->is_helper |= ew_starts_with_nocase(text, ew_token_of("true")) || *text == '1';
    if (in->text != TITLE)
        return EW_OK;
    size_t size = strcspn(text, "\n");
    while (size && text[size - 1] == ' ')
        size--;
    ew_builder *builder = in->document->source->builder;
    char *title;
    EW_ALLOCATED(title, ew_arena_string(builder->arena, text, size));
    if (in->is_from_bambu)
        unescape(title);
    builder->model->title = title;
    return EW_OK;
}

static ew_status read_element(void *context, const ew_xml_element *element)
{
    part_reader *in = context;
    switch (element->tag) {
    case EW_XML_VERTEX:
        return read_vertex(in, &element->given);
    case EW_XML_TRIANGLE:
        return read_triangle(in, &element->given);
    case EW_XML_MODEL:
        return read_model(in, element);
    case EW_XML_OBJECT:
        return read_object(in, &element->given);
    case EW_XML_COMPONENT:
    case EW_XML_ITEM:
        return read_reference(in, element);
    case EW_XML_METADATA:
    case EW_XML_SETTING:
        read_metadata(in, element);
        return EW_OK;
    case EW_XML_BEAMLATTICE:
    case EW_XML_BEAM:
    case EW_XML_BALL:
        return ew_3mf_read_lattice(in->document, in->object, element);
    case EW_XML_OTHER:
        if ((element->parent != EW_XML_OBJECT && element->parent != EW_XML_MESH) ||
            in->object->unknown_element)
            return EW_OK;
        return ew_3mf_keep(&in->object->unknown_element, in->document, element->other_name);
    default:
        return ew_3mf_read_property(&in->group, in->document, in->part, element);
    }
}

static const ew_xml_handler handler = {{
                                           [EW_XML_MODEL] = EW_IN(DOCUMENT),
                                           [EW_XML_METADATA] = EW_IN(MODEL) | EW_IN(METADATAGROUP),
                                           [EW_XML_BUILD] = EW_IN(MODEL),
                                           [EW_XML_ITEM] = EW_IN(BUILD),
                                           [EW_XML_RESOURCES] = EW_IN(MODEL),
                                           [EW_XML_OBJECT] = EW_IN(RESOURCES),
                                           [EW_XML_METADATAGROUP] = EW_IN(OBJECT),
                                           [EW_XML_SETTINGS] = EW_IN(OBJECT),
                                           [EW_XML_SETTING] = EW_IN(SETTINGS),
                                           [EW_XML_COMPONENTS] = EW_IN(OBJECT),
                                           [EW_XML_COMPONENT] = EW_IN(COMPONENTS),
                                           [EW_XML_MESH] = EW_IN(OBJECT),
                                           [EW_XML_VERTICES] = EW_IN(MESH),
                                           [EW_XML_VERTEX] = EW_IN(VERTICES),
                                           [EW_XML_TRIANGLES] = EW_IN(MESH),
                                           [EW_XML_TRIANGLE] = EW_IN(TRIANGLES),
                                           [EW_XML_BEAMLATTICE] = EW_IN(MESH),
                                           [EW_XML_BEAMS] = EW_IN(BEAMLATTICE),
                                           [EW_XML_BEAM] = EW_IN(BEAMS),
                                           [EW_XML_BALLS] = EW_IN(BEAMLATTICE),
                                           [EW_XML_BALL] = EW_IN(BALLS),
                                           [EW_XML_BASEMATERIALS] = EW_IN(RESOURCES),
                                           [EW_XML_BASE] = EW_IN(BASEMATERIALS),
                                           [EW_XML_COLORGROUP] = EW_IN(RESOURCES),
                                           [EW_XML_COLOR] = EW_IN(COLORGROUP),
                                           [EW_XML_TEXTURE2D] = EW_IN(RESOURCES),
                                           [EW_XML_TEXTURE2DGROUP] = EW_IN(RESOURCES),
                                           [EW_XML_TEX2COORD] = EW_IN(TEXTURE2DGROUP),
                                           [EW_XML_COMPOSITEMATERIALS] = EW_IN(RESOURCES),
                                           [EW_XML_COMPOSITE] = EW_IN(COMPOSITEMATERIALS),
                                           [EW_XML_MULTIPROPERTIES] = EW_IN(RESOURCES),
                                           [EW_XML_MULTI] = EW_IN(MULTIPROPERTIES),
                                       },
                                       read_element,
                                       read_text};

ew_status ew_3mf_read_part(const ew_3mf_part **part, ew_3mf_document *document,
                           const ew_dir_entry *file)
{
    ew_digest key = ew_digest_of(&file->zip_index, sizeof file->zip_index);
    *part = ew_map_get(&document->parts, key);
    if (*part)
        return EW_OK;
    part_reader in = {document};
    EW_NEW_COPY(in.part, document->arena, &(ew_3mf_part){file}, 1);
    *part = in.part;
    document->root = document->root ? document->root : in.part;
    EW_TRY(ew_map_set(&document->parts, document->arena, key, in.part));
    return ew_xml_read(&document->package, file, &handler, &in);
}
