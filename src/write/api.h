/* ---- Export ---- */

typedef enum {
    EW_FORMAT_GLB,
    EW_FORMAT_OBJ,
    EW_FORMAT_PLY,
    EW_FORMAT_STL,
    EW_FORMAT_JSON, /* edges, creases, pairs and stored contours */
} ew_format;

typedef struct {
    ew_format format;
    bool no_lines; /* leaves out of a GLB or an OBJ all but the faces */

    /* Opens a file that goes with an OBJ, such as ".mtl" or "-0.png", and gives the name that leads
     * to it from there. The stream is used only until the next call, and the caller closes it.
     * Without this, an OBJ has no materials. */
    ew_status (*open_companion)(void *context, FILE **stream, const char **name, const char *suffix,
                                ew_error *error);
    void *context;

    /* Leaves the numbers of an STL, an OBJ or a PLY as the model has them. Otherwise they follow
     * the format's unit and up axis, unless the model's own are only assumed. */
    bool keep_coordinates;
} ew_export_options;

/* The first line of an OBJ and of its MTL. */
#define EW_OBJ_SIGNATURE "# Written by Edgewise\n"

/* Writes straight through, so the stream may be a pipe. */
ew_status ew_export(FILE *stream, const ew_model *model, const ew_selection *selection,
                    const ew_export_options *options, ew_error *error);
