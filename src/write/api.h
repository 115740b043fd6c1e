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
} ew_export_options;

/* Writes straight through, so the stream may be a pipe. */
ew_status ew_export(FILE *stream, const ew_model *model, const ew_selection *selection,
                    const ew_export_options *options, ew_error *error);
