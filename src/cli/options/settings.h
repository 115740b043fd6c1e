/* All that a command line can say. It does not change once the command has prepared it. */
#ifndef EW_CLI_OPTIONS_SETTINGS_H
#define EW_CLI_OPTIONS_SETTINGS_H

#include "cli/options/parse.h"

typedef struct {
    const char *label;
    double first, second; /* width and height, or latitude and longitude */
    bool is_auto;         /* of a direction */
} labelled_pair;

typedef struct {
    labelled_pair *items;
    size_t count;
} pair_list;

typedef struct {
    pair_list sizes, directions; /* at least one of each, once they are checked */
    string_list colors;
    const char *background;
    ew_view base; /* what all views share */
    ew_frame_options frames;
    uint32_t step; /* from 1, or 0 */
    bool all_steps;
    const char *camera_file, *saved_camera_file;
    ew_saved_camera *cameras; /* of that file, in place of the directions */
    size_t camera_count;
} view_settings;

typedef struct {
    string_list specs;
    bool has_lens; /* on the screen */
    double tolerance;
    bool in_pixels;
} warp_settings;

typedef struct {
    ew_layout_options layout;
    const char *color;
    int dash_space, contours, paper; /* places among the choices */
    bool fill, plotter;
} line_settings;

typedef struct {
    const char *color, *submodel;
    uint32_t step; /* from 1, or 0 */
    ew_export_options options;
} export_settings;

typedef struct {
    const char *edge_color, *highlight;
} look_settings;

typedef struct {
    int studs, curves; /* places among the choices */
    float seam;
} shape_settings;

typedef struct {
    int quality, effort;
    float frames_per_second;
    bool crop, lossless;
} picture_settings;

typedef struct {
    size_t index, count;
} shard;

typedef struct {
    command_line line;

    string_list libraries, select, lists;
    const char *password_file;
    ew_load_options load;
    ew_input_options input;
    string_list option_files; /* files that options name, whose content bears on the outputs */

    const char *output, *out_dir, *format, *name_template, *depfile;
    const char *prefix; /* how the path of every output starts: empty, or a folder and a slash */

    shard shard;
    const char *report;
    int jobs;
    float timeout_seconds;

    view_settings view;
    warp_settings warp;
    line_settings lines;
    export_settings export;
    look_settings look;
    shape_settings shape;
    picture_settings picture;
    ew_render_style style;
    ew_optics optics;
    const char *environment;
    ew_backend backend;
    uint32_t aovs; /* a sum of ew_aov */

    bool help, version, null_separated, force, gallery;
    bool allow_incomplete, strict, progress, quiet, verbose;
    bool output_is_stream; /* -o is standard output, a pipe or a device */
    bool uses_opengl;      /* for every input, so a worker starts it before its first load */
    bool no_culling, compress, stores_views, json, no_pairs;
} settings;

/* For an option_spec. */
#define SETTING(member) offsetof(settings, member)

static inline bool was_given(const settings *settings, const char *name)
{
    return option_was_given(&settings->line, name);
}

#endif
