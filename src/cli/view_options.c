#include "cli/view_options.h"

#include "cli/names.h"
#include "cli/submodels.h"
#include "cli/suggest.h"
#include "cli/warp_options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MARGIN_OF_SHORTER_SIDE 0.01f

/* Bytes of a submodel's name that go into a file's. */
#define LONGEST_SUBMODEL_LABEL 96

typedef struct {
    const char *label;
    double first, second; /* width and height, or latitude and longitude */
} labelled_pair;

typedef struct {
    labelled_pair *items;
    size_t count;
} pair_list;

static pair_list sizes, directions;
static string_list colors;
static const char *background, *submodel;
static ew_view given;
static ew_double3 eye, target; /* in the source's coordinates */
static int turntable, only_step;
static bool all_steps, all_submodels;

/* ---- Parsing ---- */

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

static void add_pair(const option_spec *option, labelled_pair pair)
{
    pair_list *list = option->value;
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->items[i].label, pair.label))
            usage_error("--%s has %s twice", option->name, pair.label);
    list->items = must(realloc(list->items, (list->count + 1) * sizeof *list->items));
    list->items[list->count++] = pair;
}

static void free_pieces(string_list pieces)
{
    for (size_t i = 0; i < pieces.count; i++)
        free((char *)pieces.items[i]);
    free(pieces.items);
}

static void parse_sizes(const option_spec *option, const char *text)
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
        add_pair(option, (labelled_pair){label, width, height});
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
        {"front", 0, 0}, {"back", 0, 180},   {"left", 0, -90},       {"right", 0, 90},
        {"top", 90, 0},  {"bottom", -90, 0}, {"iso", 35.264390, 45}, {"default", 30, 45},
    };
    for (size_t i = 0; i < sizeof named / sizeof *named; i++)
        if (!strcasecmp(name, named[i].label))
            return &named[i];
    return NULL;
}

static void parse_views(const option_spec *option, const char *text)
{
    string_list pieces = split_list(option, text);
    for (size_t i = 0; i < pieces.count; i++) {
        const labelled_pair *named = find_named_view(pieces.items[i]);
        double latitude, longitude;
        if (named)
            add_pair(option, *named);
        else if (read_angle(&latitude, pieces.items[i]) && ++i < pieces.count &&
                 read_angle(&longitude, pieces.items[i]))
            add_pair(option, (labelled_pair){format_string("%g_%g", latitude, longitude), latitude,
                                             longitude});
        else
            usage_error("--view wants LAT,LON or one of front, back, left, right, top, bottom, iso "
                        "and default, not '%s'",
                        text);
    }
    free_pieces(pieces);
}

/* Names and codes wait for a model's palette; the rest can be refused at once. */
void check_color(const option_spec *option, const char *text)
{
    ew_color color;
    ew_error error;
    if (*text == '#' && ew_color_parse(&color, text, NULL, &error) != EW_OK)
        usage_error("--%s: %s", option->name, error.text);
}

static void parse_colors(const option_spec *option, const char *text)
{
    string_list pieces = split_list(option, text);
    for (size_t i = 0; i < pieces.count; i++) {
        check_color(option, pieces.items[i]);
        for (size_t before = 0; before < colors.count; before++)
            if (!strcasecmp(colors.items[before], pieces.items[i]))
                usage_error("--color has %s twice", pieces.items[i]);
        string_list_add(&colors, pieces.items[i]);
    }
    free(pieces.items);
}

static void parse_background(const option_spec *option, const char *text)
{
    check_color(option, text);
    background =
        strcasecmp(text, "transparent") != 0 && strcasecmp(text, "none") != 0 ? text : NULL;
}

const option_group view_options = {
    "View",
    (const option_spec[]){
        {"size", "N|WxH,...", "pixels; each size of a list gets a picture (default 512)",
         parse_sizes, &sizes},
        {"view", "LAT,LON|NAME,...",
         "degrees, or front, back, left, right, top, bottom or iso; each view of a list gets a "
         "picture (default 30,45)",
         parse_views, &directions},
        {"ortho", NULL, "use a parallel projection", parse_flag, &given.ortho},
        {"fov", "DEG", "field of view across the shorter side (default 30)", parse_float,
         &given.fov_degrees, 0.01, 179},
        {"scale", "PX",
         "pixels for each model unit, in place of fitting; without --size, the picture grows to "
         "hold the model",
         parse_float, &given.scale, 1e-9, 1e9},
        {"margin", "PX", "room left round a fitted model (default 1% and a line's width)",
         parse_float, &given.margin, 0, EW_MAX_IMAGE_SIDE},
        {"eye", "X,Y,Z", "where a free camera stands, in the model's coordinates", parse_point,
         &eye},
        {"target", "X,Y,Z", "what a free camera looks at (default 0,0,0)", parse_point, &target},
        {"near", "D", "cut off what is nearer than this", parse_float, &given.near, 1e-9, 1e12},
        {"far", "D", "cut off what is further than this", parse_float, &given.far, 1e-9, 1e12},
        {"turntable", "N", "N views round the up axis, numbered from 000", parse_int, &turntable, 1,
         100000},
        {"submodel", "NAME", "show this submodel alone", parse_string, &submodel},
        {"submodels", NULL, "show each submodel in building order, and then the model", parse_flag,
         &all_submodels},
        {"step", "N", "show the model as built by step N, from 1", parse_int_once, &only_step, 1,
         1e9},
        {"steps", NULL, "a picture of each building step, numbered from 001", parse_flag,
         &all_steps},
        {0},
    },
};

const option_group color_options = {
    "Colour",
    (const option_spec[]){
        {"color", "COLOR,...",
         "code, name or #RRGGBB of a lone part; each colour of a list gets a picture", parse_colors,
         &colors},
        {"background", "COLOR", "code, name, #RRGGBB or #RRGGBBAA (default transparent)",
         parse_background, &background},
        {0},
    },
};

void view_options_check(void)
{
    static const char *const conflicts[][2] = {{"eye", "view"},           {"ortho", "fov"},
                                               {"step", "steps"},         {"scale", "margin"},
                                               {"submodel", "submodels"}, {"step", "submodels"}};
    for (size_t i = 0; i < sizeof conflicts / sizeof *conflicts; i++)
        if (option_was_given(conflicts[i][0]) && option_was_given(conflicts[i][1]))
            usage_error("--%s and --%s do not go together", conflicts[i][0], conflicts[i][1]);
    bool free_camera = option_was_given("eye");
    if (option_was_given("target") && !free_camera)
        usage_error("--target needs --eye");
    if (free_camera && eye.x == target.x && eye.y == target.y && eye.z == target.z)
        usage_error("--eye and --target are the same point");
    if (free_camera && given.scale && given.fov_degrees)
        usage_error("with --eye, --scale and --fov both set the zoom: give one of them");
    if (free_camera && !given.ortho && option_was_given("margin"))
        usage_error("--margin is for fitted views, and --eye fits nothing without --ortho");
    if (given.far && given.far <= given.near)
        usage_error("--far must be greater than --near");
}

/* ---- Walking the frames ---- */

typedef struct {
    job *job;
    const ew_model *model;
    frame_handler *handle;
    void *context;
    const uint32_t *groups;
    size_t group_count;
    ew_color *colors; /* of the model's groups */
    view_frame frame;
} walk;

enum {
    FIELD_COLOR,
    FIELD_SIZE,
    FIELD_VIEW,
    FIELD_SUBMODEL,
    FIELD_STEP,
    FIELD_FRAME,
    FIELD_COUNT
};

/* With enough zeros for the names to sort. */
static void number_label(char label[static 24], size_t number, size_t largest)
{
    int digits = snprintf(NULL, 0, "%zu", largest);
    snprintf(label, 24, "%0*zu", digits > 3 ? digits : 3, number);
}

static ew_status walk_cameras(walk *at, const ew_view *view, ew_error *error)
{
    view_frame frame = at->frame;
    ew_camera *cameras;
    size_t count;
    TRY(ew_cameras_fit(&cameras, &count, at->model, frame.selection.group, view, error));
    size_t turns = turntable ? (size_t)turntable : 1;
    size_t steps = at->model->groups[frame.selection.group].steps.count;
    char step_label[24], frame_label[24];
    frame.fields[FIELD_STEP] = (name_field){"step", step_label, all_steps, ANY_NUMBER};
    frame.fields[FIELD_FRAME] = (name_field){"frame", frame_label, turntable > 0, ANY_NUMBER};
    ew_status status = EW_OK;
    for (size_t i = 0; i < count && status == EW_OK; i++) {
        size_t step = i / turns;
        if (only_step && step + 1 != (size_t)only_step)
            continue;
        frame.view = *view;
        frame.camera = lens_camera() ? *lens_camera() : cameras[i];
        frame.turn = (uint32_t)(i % turns);
        frame.selection.step = view->follow_steps ? (uint32_t)step : EW_NONE;
        number_label(step_label, view->follow_steps ? step + 1 : steps, steps);
        number_label(frame_label, i % turns, turns - 1);
        status = at->handle(at->job, at->model, &frame, at->context, error);
    }
    free(cameras);
    return status;
}

/* The number keeps the files in building order, and apart. The caller frees the label. */
static char *submodel_label(const char *name, size_t index, size_t count)
{
    char number[24], *stem = output_stem(name);
    number_label(number, index + 1, count);
    size_t length = strnlen(stem, LONGEST_SUBMODEL_LABEL);
    while (length && (stem[length] & 0xC0) == 0x80) /* within a character */
        length--;
    char *label = format_string("%s-%.*s", number, (int)length, stem);
    free(stem);
    return label;
}

/* At a given scale, the picture grows. One of a given size stays, and a sheet has its own rule. */
static ew_status hold_model(ew_view *view, const walk *at, ew_error *error)
{
    uint32_t group = at->frame.selection.group;
    if (option_was_given("sheet"))
        return EW_OK;
    if (!sizes.count)
        return ew_view_grow(view, at->model, group, error);
    ew_view grown = *view;
    grown.margin = 0;
    ew_status status = ew_view_grow(&grown, at->model, group, error);
    if (status == EW_OVER_LIMIT || grown.width > view->width || grown.height > view->height)
        job_warn(at->job, "at this --scale, %ux%u pixels cut the model off; leave --size out",
                 view->width, view->height);
    return status == EW_OVER_LIMIT ? EW_OK : status;
}

static ew_vec3 from_origin(ew_double3 point, const walk *at)
{
    ew_double3 origin = ew_model_group_origin(at->model, at->frame.selection.group);
    return (ew_vec3){(float)(point.x - origin.x), (float)(point.y - origin.y),
                     (float)(point.z - origin.z)};
}

static ew_status walk_submodels(walk *at, const ew_view *view, ew_error *error)
{
    ew_status status = EW_OK;
    for (size_t i = 0; i < at->group_count && status == EW_OK; i++) {
        const ew_group *group = &at->model->groups[at->groups[i]];
        if (is_empty_submodel(at->model, at->groups[i])) {
            job_warn(at->job, EW_NOTHING_TO_DRAW " in '%s'", at->model->text + group->name);
            continue;
        }
        char *label = submodel_label(at->model->text + group->name, i, at->group_count);
        at->frame.fields[FIELD_SUBMODEL] =
            (name_field){"submodel", label, all_submodels, ANY_NUMBERED_NAME};
        at->frame.selection.group = at->groups[i];
        at->frame.selection.color = at->colors[at->groups[i]];
        ew_view held = *view;
        held.eye = from_origin(eye, at);
        held.target = from_origin(target, at);
        status = hold_model(&held, at, error);
        if (status == EW_OK)
            status = walk_cameras(at, &held, error);
        free(label);
    }
    return status;
}

static ew_view make_view(labelled_pair size, labelled_pair direction, float line_width)
{
    ew_view view = given;
    view.width = (uint32_t)size.first;
    view.height = (uint32_t)size.second;
    view.latitude = (float)direction.first;
    view.longitude = (float)direction.second;
    if (!view.fov_degrees)
        view.fov_degrees = ew_view_default().fov_degrees;
    if (!option_was_given("margin"))
        view.margin = MARGIN_OF_SHORTER_SIDE * (float)fmin(size.first, size.second) + line_width;
    view.free_camera = option_was_given("eye");
    view.follow_steps = all_steps || only_step;
    view.turntable = (uint32_t)turntable;
    return view;
}

static ew_status walk_views(walk *at, float line_width, ew_error *error)
{
    ew_view usual = ew_view_default();
    for (size_t s = 0; s == 0 || s < sizes.count; s++)
        for (size_t d = 0; d == 0 || d < directions.count; d++) {
            labelled_pair size =
                sizes.count ? sizes.items[s] : (labelled_pair){"512", usual.width, usual.height};
            labelled_pair direction =
                directions.count ? directions.items[d] : *find_named_view("default");
            at->frame.fields[FIELD_SIZE] = (name_field){"size", size.label, sizes.count > 1};
            at->frame.fields[FIELD_VIEW] =
                (name_field){"view", direction.label, directions.count > 1};
            ew_view view = make_view(size, direction, line_width);
            TRY(walk_submodels(at, &view, error));
        }
    return EW_OK;
}

ew_status choose_color(ew_color *chosen, const char *text, const ew_model *model, ew_error *error)
{
    ew_status status = ew_color_parse(chosen, text, model, error);
    if (status != EW_BAD_ARGUMENT)
        return status;
    suggestion guess = {text};
    ew_palette palette = ew_model_palette(model);
    for (uint32_t i = 0; i < palette.count; i++)
        suggestion_offer(&guess, palette.colors[i].name);
    ew_error cause = *error;
    return fail(error, status, "%s%s", cause.text, suggestion_text(&guess, ""));
}

ew_status choose_ink(ew_rgba *chosen, const char *text, const ew_model *model, ew_error *error)
{
    ew_color color;
    text = !strcasecmp(text, "white") ? "#FFFFFF" : !strcasecmp(text, "black") ? "#000000" : text;
    TRY(choose_color(&color, text, model, error));
    *chosen = color.face;
    return EW_OK;
}

static ew_status walk_colors(walk *at, float line_width, ew_error *error)
{
    if (background)
        TRY(choose_ink(&at->frame.background, background, at->model, error));
    for (size_t c = 0; c == 0 || c < colors.count; c++) {
        const char *color = colors.count ? colors.items[c] : "16";
        ew_color chosen;
        TRY(choose_color(&chosen, color, at->model, error));
        at->frame.fields[FIELD_COLOR] =
            (name_field){"color", color + (*color == '#'), colors.count > 1};
        at->colors = group_colors(at->model, chosen);
        ew_status status = walk_views(at, line_width, error);
        free(at->colors);
        TRY(status);
    }
    return EW_OK;
}

ew_status for_each_frame(job *job, const ew_model *model, float line_width, frame_handler *handle,
                         void *context, ew_error *error)
{
    uint32_t chosen;
    TRY(choose_submodel(&chosen, model, submodel, only_step, error));
    size_t count = 1;
    uint32_t *all = all_submodels ? list_submodels(&count, model) : NULL;
    walk at = {job,
               model,
               handle,
               context,
               all ? all : &chosen,
               count,
               .frame = {.selection = ew_select_all(model), .field_count = FIELD_COUNT}};
    ew_status status = walk_colors(&at, line_width, error);
    free(all);
    return status;
}
