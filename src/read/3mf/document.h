/* What is kept of a 3MF while it is read. model_part.c, properties.c and lattice.c fill it from the
 * model parts, and project.c from a slicer's own. graph.c makes a scene graph of it, whose shapes
 * triangles.c, paint.c and lattice.c hand to the importer, coloured by surface.c and layers.c. */
#ifndef EW_READ_3MF_DOCUMENT_H
#define EW_READ_3MF_DOCUMENT_H

#include "base/sort.h"
#include "read/3mf/xml.h"
#include "read/formats/scene_graph.h"

/* ---- Properties ---- */

#define EW_3MF_MAX_LAYERS 16

typedef enum {
    EW_3MF_WRAP,
    EW_3MF_MIRROR,
    EW_3MF_CLAMP,
    EW_3MF_NO_TILES
} ew_3mf_tile_style;

typedef struct {
    const char *path;
    const ew_dir_entry *named_in;
    ew_3mf_tile_style tiles[2];
    bool is_nearest;
    bool is_read;     /* it is read at its first use */
    ew_texture image; /* with NULL bytes if it could not be */
    ew_image *pixels; /* shared by the textures of one file, and empty until it is needed */
} ew_3mf_texture;

/* A resource that triangles take their properties from. Its items are in the list of its kind. */
typedef struct {
    ew_xml_tag kind;
    uint32_t count;
    bool has_bad_color;
    EW_LIST(ew_rgba) colors;       /* of base materials, colours and composites */
    EW_LIST(ew_uv) uvs;            /* with v running down */
    uint32_t texture;              /* the id of what those lie on */
    EW_LIST(ew_rgba) constituents; /* of composites; none if one is missing */
    EW_LIST(uint32_t) ids;         /* of the groups that are the layers of multi-properties */
    uint32_t multiplying;          /* a bit for each layer that multiplies those below it */
    EW_LIST(uint32_t) indices;     /* for each item, its index in each layer */
} ew_3mf_group;

/* A group's id, and an index in it for each corner. Any may be EW_NONE. */
typedef struct {
    uint32_t group, index[3];
} ew_3mf_properties;

#define EW_3MF_NO_PROPERTIES ((ew_3mf_properties){EW_NONE, {EW_NONE, EW_NONE, EW_NONE}})

/* ---- Objects ---- */

typedef struct {
    const ew_dir_entry *file;
    double metres_per_unit;
    bool is_from_cura;
} ew_3mf_part;

/* A component, or an item of the build. */
typedef struct {
    const char *path; /* of the object's part, or NULL for the same one */
    uint32_t id;
    ew_pose pose;
} ew_3mf_reference;

/* The triangles that a slicer's user has painted. */
typedef struct {
    EW_LIST(ew_keyed) triangles; /* in order, each with the place of its string in `codes` */
    EW_LIST(char) codes;
    bool is_from_prusa; /* which numbers filaments past 16 in another way */
} ew_3mf_painting;

typedef struct ew_3mf_lattice ew_3mf_lattice;

typedef struct {
    const ew_3mf_part *part;
    uint32_t id;
    const char *name;
    ew_3mf_properties properties; /* the default */
    EW_LIST(ew_double3) vertices;
    EW_LIST(ew_triangle) triangles;
    EW_LIST(ew_3mf_properties) triangle_properties; /* it may stop short */
    ew_3mf_painting painting;
    ew_3mf_lattice *lattice; /* or NULL */
    EW_LIST(ew_3mf_reference) components;
    const char *unknown_element; /* the first, which may have been its shape */
    bool is_helper;              /* it steers Cura, and is not itself printed */

    uint32_t item_count;  /* of those in the build that have been placed */
    uint32_t node, shape; /* EW_NONE until they are made */
    uint32_t *point_of;   /* for each vertex of the shape being read, its point; else EW_NONE */
} ew_3mf_object;

/* What is baked as one mesh. */
typedef struct {
    ew_3mf_object *object;
    ew_range triangles;
    const ew_3mf_painting *painting;
} ew_3mf_shape;

/* ---- A slicer's project. Filaments count from 1, and 0 leaves the choice to what is above. ----
 */

typedef enum {
    EW_3MF_SOLID,
    EW_3MF_CUTTER,
    EW_3MF_HELPER /* a modifier, or a blocker or enforcer of supports */
} ew_3mf_role;

/* A piece of an object: the component with that id, or else a range of its triangles. */
typedef struct {
    uint32_t id;
    ew_range triangles;
    ew_3mf_role role;
    const char *name;
    uint32_t filament;
} ew_3mf_volume;

typedef struct {
    const char *name;
    uint32_t filament;
    EW_LIST(ew_3mf_volume) volumes;
    bool is_from_bambu;
} ew_3mf_settings;

typedef struct {
    uint32_t number;
    const char *name; /* or NULL */
} ew_3mf_plate;

/* The nth item of the build that has some object. */
typedef struct {
    uint32_t object, nth, plate;
} ew_3mf_instance;

typedef struct {
    EW_LIST(ew_rgba) filaments; /* one that is not known has an alpha of 0 */
    ew_map settings;            /* by the ids of objects */
    EW_LIST(ew_3mf_plate) plates;
    EW_LIST(ew_3mf_instance) instances;
} ew_3mf_project;

/* ---- The document ---- */

/* Faults that may come with every triangle, and are noted once. */
typedef enum {
    EW_3MF_BAD_VERTEX,
    EW_3MF_BAD_PROPERTY,
    EW_3MF_BAD_COLOR,
    EW_3MF_BAD_PAINT,
    EW_3MF_CURA_PAINT,
    EW_3MF_BAD_BEAM,
    EW_3MF_BAD_VOLUME,
    EW_3MF_UNKNOWN_FILAMENT,
    EW_3MF_TOO_MANY_LAYERS,
    EW_3MF_NOT_CUT,
    EW_3MF_NOT_CLIPPED
} ew_3mf_fault;

typedef struct {
    ew_source *source;
    ew_arena *arena;    /* the source's scratch */
    ew_arena temporary; /* for one shape, or one file of settings */
    ew_package package;
    ew_importer importer;

    const ew_3mf_part *root;
    ew_map parts;     /* by file */
    ew_map resources; /* by part, element and id */
    EW_LIST(ew_3mf_reference) items;
    ew_3mf_project project;
    EW_LIST(ew_3mf_shape) shapes;

    ew_map images;    /* the first texture of each file */
    ew_map materials; /* those with textures, by what they are made of */
    ew_map blends;    /* textures that were made from layers, by those */
    size_t blended_samples;
    size_t triangle_count, beam_count; /* balls count as beams */
    size_t paint_digits;
    unsigned noted; /* a bit for each ew_3mf_fault */
} ew_3mf_document;

/* ---- document.c ---- */

ew_status ew_3mf_note(ew_3mf_document *document, ew_3mf_fault fault);

/* The kind is EW_XML_OBJECT, EW_XML_TEXTURE2D, or EW_XML_OTHER for any group of properties. */
ew_status ew_3mf_add_resource(ew_3mf_document *document, const ew_3mf_part *part, ew_xml_tag kind,
                              uint32_t id, void *resource);
void *ew_3mf_resource(const ew_3mf_document *document, const ew_3mf_part *part, ew_xml_tag kind,
                      uint32_t id);

/* Copies a string that may be NULL. An empty one becomes NULL. */
ew_status ew_3mf_keep(const char **kept, ew_3mf_document *document, const char *text);

/* The id of a group of properties, or EW_NONE. Some programs write a word for it. */
uint32_t ew_3mf_group_id(const char *text);

/* From #RRGGBB or #RRGGBBAA. JSCAD's alpha may have one digit, and a fraction. */
bool ew_3mf_parse_color(ew_rgba *color, ew_bytes text);

ew_status ew_3mf_add_paint(ew_3mf_painting *painting, ew_3mf_document *document, uint32_t triangle,
                           const char *code);

/* ---- Reading ---- */

/* Reads a model part, unless that has been done. The first is the root. */
ew_status ew_3mf_read_part(const ew_3mf_part **part, ew_3mf_document *document,
                           const ew_dir_entry *file);

/* An element of a texture or of a group. `group` is the one that was last opened. */
ew_status ew_3mf_read_property(ew_3mf_group **group, ew_3mf_document *document,
                               const ew_3mf_part *part, const ew_xml_element *element);

/* A <beamlattice>, or an element within it. */
ew_status ew_3mf_read_lattice(ew_3mf_document *document, ew_3mf_object *object,
                              const ew_xml_element *element);

/* ---- Drawing ---- */

ew_status ew_3mf_import(ew_3mf_document *document);

/* What the importer needs to colour a triangle. The corners' points are left to the caller. */
typedef struct {
    uint32_t material;
    ew_face_vertex corners[3];
} ew_3mf_surface;

ew_status ew_3mf_surface_of(ew_3mf_surface *surface, ew_3mf_document *document,
                            const ew_3mf_object *object, ew_3mf_properties properties);

/* The colour of the object's default property, with an alpha of 0 if that is not a colour. */
ew_rgba ew_3mf_default_color(const ew_3mf_document *document, const ew_3mf_object *object);

ew_status ew_3mf_add_triangles(ew_3mf_document *document, const ew_3mf_shape *shape);
ew_status ew_3mf_add_lattice(ew_3mf_document *document, const ew_3mf_object *object);

#endif
