/* The C interface of the module that holds Open CASCADE. */
#ifndef EW_READ_BREP_OCCT_H
#define EW_READ_BREP_OCCT_H

#ifdef __cplusplus
extern "C" {
#endif

#include "base/file.h"

/* An element is a face of a body, or a curve that bounds none. */
typedef struct {
    uint32_t point[3], element;
} ew_occt_triangle;

/* These stand for the element of a line that bounds a face. */
#define EW_OCCT_SHARP_EDGE 0xFFFFFFFEu
#define EW_OCCT_TANGENT_EDGE 0xFFFFFFFFu

typedef struct {
    uint32_t point[2], element;
} ew_occt_line;

/* A tessellated body in its colours. Each face has points of its own, with their normals. */
typedef struct {
    const ew_double3 *points;
    const ew_vec3 *normals;
    const ew_occt_triangle *triangles;
    const ew_occt_line *lines;
    size_t point_count, triangle_count, line_count;
    const ew_rgba *colors; /* of each element; an alpha of 0 means that it has none */
} ew_occt_body;

typedef struct {
    uint32_t node;
    double matrix[3][4];
} ew_occt_child;

typedef struct {
    const char *name; /* may be empty, and need not be valid UTF-8 */
    const ew_occt_body *bodies;
    const ew_occt_child *children;
    size_t body_count, child_count;
} ew_occt_node;

/* A node comes after those that it places, and the last is the root. */
typedef struct {
    const ew_occt_node *nodes;
    size_t node_count;
    ew_double3 min, max; /* a box that holds it */
    double
        metres_per_unit; /* of all its coordinates; 0 if the file does not say, and they are mm */
} ew_occt_scene;

typedef struct {
    ew_bytes text;
    bool is_iges;
    bool wants_only_files; /* `read_file` is called as usual, and `take_scene` is not */
    double tolerance;      /* in the file's unit, or 0 */
    int threads;

    /* A failure of one of these ends the reading, with that status and no message. */
    void *context;
    ew_status (*note)(void *context, ew_note_kind kind, const char *text);
    /* Gives a STEP file that another names, or NULL data once it has noted why not. */
    ew_status (*read_file)(ew_bytes *text, void *context, const char *folder, const char *name);
    ew_status (*take_scene)(void *context, const ew_occt_scene *scene);
} ew_occt_request;

/* Fills only the text of the error. It takes over the signals and the locale, and may print, so it
 * is called once, in a process of its own. */
typedef ew_status ew_occt_reader(const ew_occt_request *request, ew_error *error);
ew_occt_reader ew_occt_read;

#ifdef __cplusplus
}
#endif

#endif
