/* The options that say how a model is seen: its views, colours, lines and warps. */
#include "cli/options/groups.h"
#include "cli/paths.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* Cuts a copy of the text at its commas, and trims the pieces. */
static string_list split_list(const option_spec *option, const char *text)
{
    string_list items = {0};
    for (const char *at = text;; at++) {
        at += strspn(at, " \t");
        size_t length = strcspn(at, ",");
        const char *start = at;
        at += length;
        while (length && isspace((unsigned char)start[length - 1]))
            length--;
        if (!length)
            usage_error("--%s wants %s, not '%s'", option->name, option->argument, text);
        string_list_add(&items, format_string("%.*s", (int)length, start));
        if (!*at)
            return items;
    }
}

static void add_pair(pair_list *list, const char *option, labelled_pair pair)
{
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->items[i].label, pair.label))
            usage_error("--%s has %s twice", option, pair.label);
    list->items = must(realloc(list->items, (list->count + 1) * sizeof *list->items));
    list->items[list->count++] = pair;
}

static void free_pieces(string_list pieces)
{
    for (size_t i = 0; i < pieces.count; i++)
        free((char *)pieces.items[i]);
    free(pieces.items);
}

static void parse_sizes(void *list, const option_spec *option, const char *text)
{
    string_list pieces = split_list(option, text);
    for (size_t i = 0; i < pieces.count; i++) {
        char *end;
        long width = strtol(pieces.items[i], &end, 10);
        bool square = tolower((unsigned char)*end) != 'x';
        long height = square ? width : strtol(end + 1, &end, 10);
        if (*end || width < 1 || height < 1 || width > EW_MAX_IMAGE_SIDE ||
            height > EW_MAX_IMAGE_SIDE)
            usage_error("--size wants N or WxH, from 1 to %d pixels, not '%s'", EW_MAX_IMAGE_SIDE,
                        pieces.items[i]);
        char *label =
            square ? format_string("%ld", width) : format_string("%ldx%ld", width, height);
        add_pair(list, option->name, (labelled_pair){label, width, height});
    }
    free_pieces(pieces);
}

static bool read_angle(double *degrees, const char *text)
{
    char *end;
    *degrees = strtod(text, &end);
    return !*end && isfinite(*degrees) && fabs(*degrees) <= 1e6;
}

static const labelled_pair *find_named_view(const char *name)
{
    static const labelled_pair named[] = {
        {"front", 0, 0},        {"back", 0, 180},    {"left", 0, -90},
        {"right", 0, 90},       {"top", 90, 0},      {"bottom", -90, 0},
        {"iso", 35.264390, 45}, {"default", 30, 45}, {"auto", 30, 45, true},
    };
    for (size_t i = 0; i < EW_COUNT(named); i++)
        if (!strcasecmp(name, named[i].label))
            return &named[i];
    return NULL;
}

static void parse_views(void *list, const option_spec *option, const char *text)
{
    string_list pieces = split_list(option, text);
    for (size_t i = 0; i < pieces.count; i++) {
        const labelled_pair *named = find_named_view(pieces.items[i]);
        double latitude, longitude;
        if (named)
            add_pair(list, option->name, *named);
        else if (read_angle(&latitude, pieces.items[i]) && ++i < pieces.count &&
                 read_angle(&longitude, pieces.items[i]))
            add_pair(
                list, option->name,
                (labelled_pair){format_string("%g_%g", latitude, longitude), latitude, longitude});
        else
            usage_error(
                "--view wants LAT,LON or one of front, back, left, right, top, bottom, iso, "
                "default and auto, not '%s'",
                text);
    }
    free_pieces(pieces);
}

/* A bad #RRGGBB is refused at once. Names and codes wait for a model's palette. */
static void parse_color(void *value, const option_spec *option, const char *text)
{
    ew_color color;
    ew_error error;
    if (*text == '#' && ew_color_parse(&color, text, NULL, &error) != EW_OK)
        usage_error("--%s: %s", option->name, error.text);
    *(const char **)value = text;
}

static void parse_colors(void *list, const option_spec *option, const char *text)
{
    string_list pieces = split_list(option, text);
    string_list *colors = list;
    for (size_t i = 0; i < pieces.count; i++) {
        parse_color(&pieces.items[i], option, pieces.items[i]);
        for (size_t before = 0; before < colors->count; before++)
            if (!strcasecmp(colors->items[before], pieces.items[i]))
                usage_error("--color has %s twice", pieces.items[i]);
        string_list_add(colors, pieces.items[i]);
    }
    free(pieces.items);
}

static void parse_background(void *value, const option_spec *option, const char *text)
{
    parse_color(value, option, text);
    if (find_choice("transparent|none", text) >= 0)
        *(const char **)value = NULL;
}

const option_group view_options = {
    "View",
    (const option_spec[]){
        {"size", "N|WxH,...", "pixels; each size of a list gets a picture (default 512)",
         parse_sizes, SETTING(view.sizes)},
        {"view", "LAT,LON|NAME,...",
         "degrees, or front, back, left, right, top, bottom, iso, or auto, which turns a print to "
         "the eye; each view of a list gets a picture (default 30,45)",
         parse_views, SETTING(view.directions)},
        {"ortho", NULL, "use a parallel projection", parse_flag, SETTING(view.base.ortho)},
        {"fov", "DEG", "field of view across the shorter side (default 30)", parse_float,
         SETTING(view.base.fov_degrees), 0.01, 179},
        {"scale", "PX",
         "pixels for each model unit, in place of fitting; without --size, the picture grows to "
         "hold the model",
         parse_float, SETTING(view.base.scale), 1e-9, 1e9},
        {"margin", "PX",
         "room left round a fitted model (default 1% and a line's width; more in render's studio "
         "look), or round a --crop (default 0)",
         parse_float, SETTING(view.base.margin), 0, EW_MAX_IMAGE_SIDE},
        {"eye", "X,Y,Z", "where a free camera stands, in the model's coordinates", parse_point,
         SETTING(view.frames.eye)},
        {"target", "X,Y,Z", "what a free camera looks at (default 0,0,0)", parse_point,
         SETTING(view.frames.target)},
        {"near", "D", "cut off what is nearer than this", parse_float, SETTING(view.base.near),
         1e-9, 1e12},
        {"far", "D", "cut off what is further than this", parse_float, SETTING(view.base.far), 1e-9,
         1e12},
        {"turntable", "N", "N views round the up axis, numbered from 000", parse_int,
         SETTING(view.base.turntable), 1, 100000},
        {"submodel", "NAME", "show this submodel alone", parse_string,
         SETTING(view.frames.submodel)},
        {"submodels", NULL, "show each submodel in building order, and then the model", parse_flag,
         SETTING(view.frames.all_submodels)},
        {"step", "N", "show the model as built by step N, from 1", parse_int, SETTING(view.step), 1,
         1e9, .is_single = true},
        {"steps", NULL, "a picture of each building step, numbered from 001", parse_flag,
         SETTING(view.all_steps)},
        {0},
    },
};

const option_group color_options = {
    "Colour",
    (const option_spec[]){
        {"color", "COLOR,...",
         "code, name or #RRGGBB of a lone part; each colour of a list gets a picture", parse_colors,
         SETTING(view.colors)},
        {"background", "COLOR", "code, name, #RRGGBB or #RRGGBBAA (default transparent)",
         parse_background, SETTING(view.background)},
        {0},
    },
};

void check_view_options(settings *settings)
{
    static const char *const conflicts[][2] = {{"eye", "view"},
                                               {"ortho", "fov"},
                                               {"step", "steps"},
                                               {"submodel", "submodels"},
                                               {"step", "submodels"}};
    for (size_t i = 0; i < EW_COUNT(conflicts); i++)
        refuse_together(settings, conflicts[i][0], conflicts[i][1]);
    if (!settings->picture.crop)
        refuse_together(settings, "scale", "margin");
    view_settings *view = &settings->view;
    ew_view *base = &view->base;
    ew_double3 eye = view->frames.eye, target = view->frames.target;
    base->free_camera = was_given(settings, "eye");
    if (!base->free_camera)
        REFUSE_ANY(settings, "needs --eye", "target");
    if (base->free_camera && eye.x == target.x && eye.y == target.y && eye.z == target.z)
        usage_error("--eye and --target are the same point");
    if (base->free_camera && base->scale && was_given(settings, "fov"))
        usage_error("with --eye, --scale and --fov both set the zoom: give one of them");
    if (base->free_camera && !base->ortho && !settings->picture.crop)
        REFUSE_ANY(settings, "is for fitted views, and --eye fits nothing without --ortho",
                   "margin");
    if (base->far && base->far <= base->near)
        usage_error("--far must be greater than --near");

    base->follow_steps = view->all_steps || view->step;
    view->frames.step = view->step ? view->step - 1 : EW_NONE;
    view->frames.grow = !view->sizes.count && !settings->lines.layout.sheet;
    view->frames.colors_submodel = view->frames.submodel && view->colors.count;
    if (!view->sizes.count)
        add_pair(&view->sizes, "size", (labelled_pair){"512", base->width, base->height});
    if (!view->directions.count)
        add_pair(&view->directions, "view", *find_named_view("default"));
    if (!view->colors.count)
        string_list_add(&view->colors, "16");
}

/* ---- Files of cameras ---- */

const option_group camera_options = {
    "Cameras",
    (const option_spec[]){
        {"camera", "FILE",
         "make a picture through each camera of this JSON Lines file; - is standard input",
         parse_string, SETTING(view.camera_file), .no_effect_on_output = true},
        {"save-camera", "FILE", "write the camera of each picture as a line; - is standard output",
         parse_string, SETTING(view.saved_camera_file), .no_effect_on_output = true},
        {0},
    },
};

static ew_status read_cameras(settings *settings, ew_arena *arena, ew_error *error)
{
    view_settings *view = &settings->view;
    const char *path = view->camera_file, *name = is_dash(path) ? "standard input" : path;
    ew_bytes text;
    EW_TRY(is_dash(path) ? ew_read_all(&text, arena, STDIN_FILENO, name, error)
                         : ew_file_read(&text, arena, path, error));
    settings->line.digest = ew_digest_chain(settings->line.digest, text.data, text.size);
    if (!is_stream(path))
        string_list_add(&settings->option_files, path);
    ew_view size = {(uint32_t)view->sizes.items->first, (uint32_t)view->sizes.items->second};
    return ew_saved_cameras_parse(&view->cameras, &view->camera_count, text.data, text.size, name,
                                  &size, error);
}

void check_camera_options(settings *settings)
{
    const view_settings *view = &settings->view;
    if (!view->camera_file)
        return;
    REFUSE_ANY(settings, "does not go with --camera, whose file says how the model is seen", "view",
               "eye", "ortho", "fov", "scale", "near", "far", "turntable");
    if (!settings->picture.crop)
        REFUSE_ANY(settings, "does not go with --camera, unless it is for --crop", "margin");
    if (is_dash(view->camera_file) &&
        count_dashes(settings->line.operands) + count_dashes(settings->lists))
        usage_error("standard input can be read only once");
    ew_arena arena = {0};
    ew_error error;
    ew_status status = read_cameras(settings, &arena, &error);
    ew_arena_free(&arena);
    if (status != EW_OK) {
        print_error(stderr, view->camera_file, status, &error);
        exit(EXIT_FAILED);
    }
}

/* ---- Arbitrary output variables ---- */

static void parse_aovs(void *kinds, const option_spec *option, const char *text)
{
    string_list pieces = split_list(option, text);
    for (size_t i = 0; i < pieces.count; i++) {
        int place = find_choice("depth|normal|id", pieces.items[i]);
        if (place < 0)
            usage_error("--aov wants any of depth, normal and id, not '%s'", pieces.items[i]);
        *(uint32_t *)kinds |= 1u << place;
    }
    free_pieces(pieces);
}

const option_group aov_options = {
    "Further outputs",
    (const option_spec[]){
        {"aov", "KIND,...",
         "any of depth, normal and id: beside a.png, write a.depth.pfm, a.normal.png and a.id.png, "
         "and their key a.json",
         parse_aovs, SETTING(aovs)},
        {0},
    },
};

/* ---- Contours and hidden lines ---- */

#define LONGEST_DASH 10000
#define SHORTEST_DASH 0.25

static void parse_dash(void *value, const option_spec *option, const char *text)
{
    char *end;
    float dash = strtof(text, &end), gap = dash;
    if (*end == ',')
        gap = strtof(end + 1, &end);
    if (*end || !(dash >= SHORTEST_DASH && dash <= LONGEST_DASH) ||
        !(gap >= SHORTEST_DASH && gap <= LONGEST_DASH))
        usage_error("--%s wants DASH or DASH,GAP, from %g to %d pixels, not '%s'", option->name,
                    SHORTEST_DASH, LONGEST_DASH, text);
    ew_draw_options *options = value;
    options->dash = dash;
    options->gap = gap;
}

const option_group contour_options = {
    "Contours",
    (const option_spec[]){
        {"contours", "mesh|smooth",
         "outline curved faces along their edges (the default), or where their normals turn away",
         parse_choice, SETTING(lines.contours)},
        {0},
    },
};

const option_group hidden_options = {
    "Hidden lines",
    (const option_spec[]){
        {"hidden", "none|dotted|solid", "how to draw hidden lines (default none; JSON lists them)",
         parse_choice, SETTING(lines.layout.draw.hidden)},
        {"dash", "DASH[,GAP]", "pixels (default 3 line widths each)", parse_dash,
         SETTING(lines.layout.draw)},
        {"dash-space", "screen|world",
         "measure dashes in the picture or on the model (default screen, and world in a turntable)",
         parse_choice, SETTING(lines.dash_space)},
        {"opaque", NULL, "let transparent faces hide lines too", parse_flag,
         SETTING(lines.layout.draw.opaque)},
        {"line-color", "COLOR",
         "code, name or #RRGGBB (default black, or white on a dark background)", parse_color,
         SETTING(lines.color)},
        {0},
    },
};

void check_hidden_options(settings *settings, ew_hidden usual, bool only_hidden)
{
    ew_draw_options *draw = &settings->lines.layout.draw;
    if (!was_given(settings, "hidden"))
        draw->hidden = usual;
    if (draw->hidden != EW_HIDDEN_DOTTED)
        REFUSE_ANY(settings, "needs --hidden dotted", "dash", "dash-space");
    if (only_hidden && draw->hidden == EW_HIDDEN_NONE)
        REFUSE_ANY(settings, "needs --hidden dotted or --hidden solid", "opaque", "line-color");
    draw->smooth = settings->lines.contours;
    draw->world_dashes = was_given(settings, "dash-space") ? settings->lines.dash_space
                                                           : was_given(settings, "turntable");
}

/* ---- Warps ---- */

#define MAX_WARPS 32

static void parse_warp(void *value, const option_spec *option, const char *text)
{
    warp_settings *warps = value;
    if (warps->specs.count == MAX_WARPS)
        usage_error("--%s is given more than the limit of %d times", option->name, MAX_WARPS);
    ew_warp warp;
    ew_error error;
    if (ew_warp_parse(&warp, text, NULL, &error) != EW_OK)
        usage_error("--%s: %s", option->name, error.text);
    if (warps->has_lens && !warp.on_screen)
        usage_error("--%s: a lens on the screen comes after the warps of the model", option->name);
    warps->has_lens = warp.on_screen;
    string_list_add(&warps->specs, text);
}

const option_group warp_options = {
    "Warps",
    (const option_spec[]){
        {"warp", "SPEC",
         "bend the model, as in twist:axis=y,rate=2; it may repeat, and the first is applied "
         "first. The kinds are twist, bend, taper, cylinder, sphere, wave, fisheye, "
         "screen-fisheye, move, scale, turn and affine: see edgewise-mesh(5)",
         parse_warp, SETTING(warp)},
        {0},
    },
};
