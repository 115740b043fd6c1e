/* What the header of a PLY file says of its body. */
#ifndef EW_FORMATS_PLY_HEADER_H
#define EW_FORMATS_PLY_HEADER_H

#include "read/formats/scan.h"
#include "read/formats/surface.h"

typedef enum {
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_FLOAT,
    PLY_DOUBLE,
    PLY_NO_TYPE
} ply_type;

/* What a property means. */
typedef enum {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NX,
    PLY_NY,
    PLY_NZ,
    PLY_U,
    PLY_V,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_ALPHA,
    PLY_FROM,
    PLY_TO,
    PLY_INDICES, /* this and the next are lists */
    PLY_UVS,
    PLY_UNUSED
} ply_role;

typedef enum {
    PLY_VERTEX,
    PLY_FACE,
    PLY_STRIPS,
    PLY_EDGE,
    PLY_OTHER
} ply_kind;

typedef struct {
    ply_type type, count_type; /* the latter is PLY_NO_TYPE unless it is a list */
    ply_role role;
} ply_property;

typedef struct {
    ply_kind kind;
    size_t count; /* of rows; the body is large enough to hold them */
    EW_LIST(ply_property) properties;
    unsigned roles;    /* a bit for each that it has */
    double full_color; /* the value of a channel at its brightest */
} ply_element;

typedef enum {
    PLY_TEXT,
    PLY_LITTLE_ENDIAN,
    PLY_BIG_ENDIAN,
    PLY_NO_ENCODING
} ply_encoding;

typedef struct {
    ply_encoding encoding;
    EW_LIST(ply_element) elements;
    const char *texture_name; /* or NULL */
    ew_scanner body;
    const char *end;
} ply_header;

static inline size_t ply_size_of(ply_type type)
{
    return type == PLY_DOUBLE ? 8 : type == PLY_FLOAT ? 4 : (size_t)1 << type / 2;
}

/* Whether the element has all the roles from first to last. */
static inline bool ply_has(const ply_element *element, ply_role first, ply_role last)
{
    unsigned wanted = (2u << last) - (1u << first);
    return (element->roles & wanted) == wanted;
}

ew_status ew_ply_read_header(ply_header *header, ew_surface *surface);

#endif
