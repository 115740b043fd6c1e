/* The XML parts of a 3MF, as a stream of elements. Names are matched without their prefixes, in
 * the namespaces that we implement; all else is passed over. */
#ifndef EW_READ_3MF_XML_H
#define EW_READ_3MF_XML_H

#include "base/number.h"
#include "read/3mf/package.h"

#include <math.h>

#define EW_XML_SLICE_URI "http://schemas.microsoft.com/3dmanufacturing/slice/2015/07"

/* clang-format off */
#define EW_XML_ELEMENTS(X)                                                                         \
    X(VERTEX) X(TRIANGLE) X(VERTICES) X(TRIANGLES) X(MESH) X(OBJECT) X(COMPONENTS) X(COMPONENT)    \
    X(MODEL) X(RESOURCES) X(BUILD) X(ITEM) X(METADATAGROUP) X(METADATA) X(SETTINGS) X(SETTING)     \
    X(BASEMATERIALS) X(BASE) X(COLORGROUP) X(COLOR) X(TEXTURE2D) X(TEXTURE2DGROUP) X(TEX2COORD)    \
    X(COMPOSITEMATERIALS) X(COMPOSITE) X(MULTIPROPERTIES) X(MULTI)                                 \
    X(BEAMLATTICE) X(BEAMS) X(BEAM) X(BALLS) X(BALL) X(RELATIONSHIPS) X(RELATIONSHIP)              \
    X(CONFIG) X(VOLUME) X(PART) X(PLATE) X(MODEL_INSTANCE)

#define EW_XML_ATTRIBUTES(X)                                                                       \
    X(x) X(y) X(z) X(v1) X(v2) X(v3) X(pid) X(p1) X(p2) X(p3) X(paint_color) X(mmu_segmentation)   \
    X(id) X(name) X(type) X(pindex) X(objectid) X(path) X(transform) X(unit) X(requiredextensions) \
    X(displaycolor) X(color) X(u) X(v) X(texid) X(tilestyleu) X(tilestylev) X(filter)              \
    X(matid) X(matindices) X(values) X(pids) X(blendmethods) X(pindices)                           \
    X(radius) X(minlength) X(cap) X(cap1) X(cap2) X(r1) X(r2) X(clippingmode) X(clipping)          \
    X(ballmode) X(ballradius) X(vindex) X(r) X(p) X(meshresolution) X(slicestackid)                \
    X(target) X(key) X(value) X(subtype) X(firstid) X(lastid)

#define EW_XML_TAG(name) EW_XML_##name,
#define EW_XML_FIELD(name) const char *name;

typedef enum {
    EW_XML_OTHER,    /* unknown, or out of place. Nothing within it is reported */
    EW_XML_DOCUMENT, /* the parent of the root */
    EW_XML_ELEMENTS(EW_XML_TAG)
    EW_XML_TAGS
} ew_xml_tag;

typedef struct {
    EW_XML_ATTRIBUTES(EW_XML_FIELD)
} ew_xml_attributes;
/* clang-format on */

#define EW_XML_ATTRIBUTE_COUNT (sizeof(ew_xml_attributes) / sizeof(const char *))

/* Its strings last until the handler returns. */
typedef struct {
    ew_xml_tag tag, parent;
    const char *other_name; /* of an EW_XML_OTHER */
    const struct ew_xml_parser *parser;
    union {
        ew_xml_attributes given; /* NULL where absent */
        const char *slots[EW_XML_ATTRIBUTE_COUNT];
    };
} ew_xml_element;

#define EW_IN(parent) ((uint64_t)1 << EW_XML_##parent)

typedef struct {
    uint64_t parents[EW_XML_TAGS]; /* where each element belongs, as EW_IN bits */
    ew_status (*start)(void *context, const ew_xml_element *element);
    /* The start of the text of the last <metadata> or <setting>, if it has any. May be NULL. */
    ew_status (*text)(void *context, const char *text);
} ew_xml_handler;

ew_status ew_xml_read(ew_package *package, const ew_dir_entry *part, const ew_xml_handler *handler,
                      void *context);

/* The URI that a prefix stands for at an element, or NULL. */
const char *ew_xml_namespace(const ew_xml_element *element, ew_bytes prefix);
bool ew_xml_is_implemented(const char *uri);

/* ---- Values. Each text may be NULL. ---- */

static inline const char *ew_xml_skip_spaces(const char *text)
{
    while (*text == ' ')
        text++;
    return text;
}

/* Takes the first word of a list, or an empty one at its end. */
static inline ew_bytes ew_xml_next_word(const char **list)
{
    const char *start = ew_xml_skip_spaces(*list ? *list : "");
    size_t size = strcspn(start, " ");
    *list = start + size;
    return (ew_bytes){start, size};
}

/* The place of a keyword in a list such as "a|b|c", or `otherwise`. */
static inline int ew_xml_choice(const char *text, const char *choices, int otherwise)
{
    int index = ew_token_index(ew_xml_next_word(&text), choices, EW_ANY_CASE);
    return index < 0 ? otherwise : index;
}

/* Takes the first number of a list. NaN if there is none. */
static inline double ew_xml_next_number(const char **list)
{
    double value;
    const char *end = *list ? ew_number_parse(&value, ew_xml_skip_spaces(*list)) : NULL;
    *list = end && (!*end || *end == ' ') ? end : NULL;
    return *list ? value : NAN;
}

static inline double ew_xml_number(const char *text)
{
    return ew_xml_next_number(&text);
}

/* EW_NONE if there is none. */
static inline uint32_t ew_xml_index(const char *text)
{
    if (!text)
        return EW_NONE;
    uint64_t value = 0;
    text = ew_xml_skip_spaces(text);
    text += *text == '+';
    const char *end = ew_digits_parse(&value, text);
    bool is_valid = end > text && end - text < 20 && value < EW_NONE && (!*end || *end == ' ');
    return is_valid ? (uint32_t)value : EW_NONE;
}

#endif
