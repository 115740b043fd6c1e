/* The options of inputs, outputs and batches, which all commands have. */
#include "base/text.h"
#include "cli/options/cpus.h"
#include "cli/options/groups.h"
#include "cli/paths.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

void settings_start(settings *settings)
{
    settings->load = ew_load_default();
    settings->input = ew_input_default();
    settings->shard.count = 1;
    settings->timeout_seconds = 300;
    settings->view.base = ew_view_default();
    settings->view.frames = ew_frame_default();
    settings->lines.layout = ew_layout_default();
    settings->export.options = ew_export_default();
    settings->style = ew_style_default();
    settings->optics = ew_optics_default();
}

const char *first_given(const settings *settings, const option_spec *options)
{
    while (options->name && !was_given(settings, options->name))
        options++;
    return options->name;
}

void refuse_together(const settings *settings, const char *first, const char *second)
{
    if (was_given(settings, first) && was_given(settings, second))
        usage_error("--%s and --%s do not go together", first, second);
}

void refuse_any(const settings *settings, const char *reason, const char *const *names)
{
    for (; *names; names++)
        if (was_given(settings, *names))
            usage_error("--%s %s", *names, reason);
}

static void parse_unit(void *value, const option_spec *option, const char *text)
{
    static const float metres[] = {1e-6f, 1e-3f, 0.01f, 1, 1000, 0.0254f, 0.3048f, 0.0004f};
    int place;
    parse_choice(&place, option, text);
    *(float *)value = metres[place];
}

static void parse_tolerance(void *value, const option_spec *option, const char *text)
{
    warp_settings *warps = value;
    char *end;
    warps->tolerance = strtod(text, &end);
    warps->in_pixels = !strcasecmp(end, "px");
    if (!(warps->tolerance > 0 && isfinite(warps->tolerance)) || (*end && !warps->in_pixels))
        usage_error("--%s needs a number above 0, such as 0.05 or 0.5px, not '%s'", option->name,
                    text);
}

static void parse_shard(void *value, const option_spec *option, const char *text)
{
    shard *share = value;
    char *slash, *end = NULL;
    share->index = strtoul(text, &slash, 10);
    if (isdigit((unsigned char)*text) && *slash == '/' && isdigit((unsigned char)slash[1]))
        share->count = strtoul(slash + 1, &end, 10);
    if (!end || *end || share->index >= share->count)
        usage_error("--%s wants K/N, with K from 0 to N-1, not '%s'", option->name, text);
}

/* Paths, and which inputs are chosen, stay out of the digest: each input's content is in its
 * fingerprint. */
#define NO_EFFECT .no_effect_on_output = true

const option_group input_options = {
    "Input",
    (const option_spec[]){
        {"library", "PATH",
         "an LDraw folder, zip or cache; may repeat, and the first to hold a name wins (default "
         "$LDRAWDIR, else the usual places)",
         parse_strings, SETTING(libraries), .letter = 'L', NO_EFFECT},
        {"prefer-unofficial", NULL, "look among a library's unofficial parts first", parse_flag,
         SETTING(load.prefer_unofficial)},
        {"ldconfig", "FILE",
         "take LDraw's colours from this file, in place of the library's LDConfig.ldr",
         parse_string, SETTING(load.ldconfig), NO_EFFECT},
        {"recursive", NULL, "take the models in the folders within a folder too", parse_flag,
         SETTING(input.recursive), .letter = 'r', NO_EFFECT},
        {"select", "GLOB", "keep only the models whose names match; may repeat", parse_strings,
         SETTING(select), NO_EFFECT},
        {"files-from", "FILE", "read inputs from a list, one a line; - is standard input",
         parse_strings, SETTING(lists), NO_EFFECT},
        {"null", NULL, "the names in that list end with NUL", parse_flag, SETTING(null_separated),
         .letter = '0', NO_EFFECT},
        {"stdin-name", "NAME", "the name, and so the format, of the model on standard input",
         parse_string, SETTING(input.stdin_name)},
        {"crease-angle", "DEG",
         "every edge that bends by more than this is a crease (default 30, less a mesh's noise)",
         parse_float, SETTING(load.crease_degrees), 0.1, 180},
        {"up", "auto|-y|y|z|-z|x|-x", "the model's up axis (default: as is usual for its format)",
         parse_choice, SETTING(load.up)},
        {"unit", "um|mm|cm|m|km|in|ft|ldu",
         "the model's unit, in place of what it states or is assumed to have", parse_unit,
         SETTING(load.metres_per_unit)},
        {"asset-root", "DIR",
         "a mesh may name materials and textures anywhere within this folder (default: the folder "
         "given as input, or else its own)",
         parse_string, SETTING(load.asset_root), NO_EFFECT},
        {"password-file", "FILE",
         "its first line is the password of encrypted zips and Studio files", parse_string,
         SETTING(password_file), NO_EFFECT},
        {"tolerance", "T[px]",
         "how far faces may stray from a STEP or IGES solid, a smooth curve or the true warp, in "
         "model units; for curves and warps also in pixels of the view, which is the default one "
         "where there are no view options (default: suits the picture or the model's size)",
         parse_tolerance, SETTING(warp)},
        {0},
    },
};

const option_group output_options = {
    "Output",
    (const option_spec[]){
        {"output", "FILE", "write to this file; - is standard output", parse_string,
         SETTING(output), .letter = 'o', NO_EFFECT},
        {"out-dir", "DIR", "write each input's files here, and redo only what has changed",
         parse_string, SETTING(out_dir), NO_EFFECT},
        {"format", "FORMAT", "the format, where no file name gives it", parse_string,
         SETTING(format), NO_EFFECT},
        {"name", "TEMPLATE", "how files under --out-dir are named, with {FIELD} for each field",
         parse_string, SETTING(name_template)},
        {"force", NULL, "redo what is up to date too", parse_flag, SETTING(force), NO_EFFECT},
        {"depfile", "FILE", "write Make rules that say what each output is made from", parse_string,
         SETTING(depfile), NO_EFFECT},
        {"gallery", NULL, "write a searchable index.html of the pictures under --out-dir",
         parse_flag, SETTING(gallery), NO_EFFECT},
        {0},
    },
};

const option_group run_options = {
    "Running",
    (const option_spec[]){
        {"jobs", "N", "how many workers (default: the CPUs that may be used)", parse_int,
         SETTING(jobs), 1, MOST_JOBS, 'j', NO_EFFECT},
        {"shard", "K/N", "do only share K of N, counting from 0", parse_shard, SETTING(shard),
         NO_EFFECT},
        {"timeout", "SECONDS",
         "give up on an input that spends this long on one output; 0 is never (default 300 among "
         "several inputs)",
         parse_float, SETTING(timeout_seconds), 0, 1e9, NO_EFFECT},
        {"allow-incomplete", NULL, "exit with 0, not 3, when something could not be drawn",
         parse_flag, SETTING(allow_incomplete), NO_EFFECT},
        {"strict", NULL, "count an input with any warning as incomplete", parse_flag,
         SETTING(strict)},
        {"report", "FILE", "write a line of JSON for each input; - is standard output",
         parse_string, SETTING(report), NO_EFFECT},
        {"progress", NULL, "show progress and a summary even where there is no terminal",
         parse_flag, SETTING(progress), NO_EFFECT},
        {"quiet", NULL, "print errors only", parse_flag, SETTING(quiet), .letter = 'q', NO_EFFECT},
        {"verbose", NULL, "print details, and each fault in a library file", parse_flag,
         SETTING(verbose), .letter = 'v', NO_EFFECT},
        {0},
    },
};

static void parse_backend(void *value, const option_spec *option, const char *text)
{
    static const ew_backend backends[] = {EW_BACKEND_AUTO, EW_BACKEND_CPU, EW_BACKEND_OSMESA,
                                          EW_BACKEND_EGL};
    int place;
    parse_choice(&place, option, text);
    *(ew_backend *)value = backends[place];
}

const option_group backend_options = {
    "Back end",
    (const option_spec[]){
        {"backend", "auto|cpu|osmesa|egl",
         "what finds the visible faces: auto (the default) is cpu, which needs no OpenGL; egl uses "
         "a GPU if there is one",
         parse_backend, SETTING(backend)},
        {0},
    },
};

const option_group help_options = {
    "Help",
    (const option_spec[]){
        {"help", NULL, "print this help", parse_flag, SETTING(help), .letter = 'h',
         .ends_parsing = true},
        {"version", NULL, "print the version, and what this build lacks", parse_flag,
         SETTING(version), .ends_parsing = true},
        {0},
    },
};

static void check_fields(const char *template, const char *fields)
{
    char known[128], field[64];
    snprintf(known, sizeof known, INPUT_NAME_FIELDS "%s%s", fields ? "|" : "",
             fields ? fields : "");
    for (const char *at = template; (at = strpbrk(at, "{}"));) {
        size_t length = strcspn(at + 1, "{}");
        if (*at == '}' || at[length + 1] != '}')
            usage_error("--name has a brace with no partner in '%s'", template);
        snprintf(field, sizeof field, "%.*s", (int)length, at + 1);
        if (find_choice(known, field) < 0 || !strstr(known, field))
            usage_error("--name has no field {%s}: the fields are %s", field, known);
        at += length + 2;
    }
}

/* Whether a piece of a path is empty, "." or "..", or would be where {dir} and {source} are empty.
 * A {dir} that is a whole folder may be: it takes its slash along. */
static bool is_only_dots(const char *piece, size_t length)
{
    size_t dots = 0;
    for (const char *at = piece; at < piece + length; at++)
        if (starts_with_field(at, "dir") || starts_with_field(at, "source"))
            at = strchr(at, '}');
        else if (*at != '.' || ++dots > 2)
            return false;
    return dots || !length || !piece[length];
}

/* Refuses unknown fields, and a template that leads out of its folder. */
static void check_name_template(const char *template, const char *fields)
{
    check_fields(template, fields);
    for (const char *at = template;; at++) {
        size_t length = strcspn(at, "/");
        if (is_only_dots(at, length))
            usage_error("--name must be a file's path within --out-dir, not '%s'", template);
        at += length;
        if (!*at)
            return;
    }
}

/* The list's own spelling of one of its words. */
static const char *choice_at(const char *choices, int place)
{
    while (place--)
        choices = strchr(choices, '|') + 1;
    return must(strndup(choices, strcspn(choices, "|")));
}

static void choose_format(settings *settings, const command *command)
{
    const char *formats = command->formats;
    const char *named = settings->output ? settings->output : settings->name_template;
    const char *extension = named ? ew_extension(named) : "";
    int by_name = *extension ? find_choice(formats, extension + 1) : -1;
    int place = settings->format ? find_choice(formats, settings->format) : by_name;
    if (settings->format && place < 0)
        usage_error("%s writes %s, not '%s'", command->name, formats, settings->format);
    bool are_both_jpeg = by_name >= 0 && settings->format &&
                         find_choice("jpg|jpeg", settings->format) >= 0 &&
                         find_choice("jpg|jpeg", extension + 1) >= 0;
    if (are_both_jpeg)
        place = by_name;
    if (by_name >= 0 && by_name != place)
        usage_error("--format %s does not go with the name '%s'", settings->format, named);
    if (place < 0 && *extension && settings->output)
        usage_error("%s writes %s, not '%s'; to keep that name, give --format", command->name,
                    formats, extension + 1);
    settings->format = choice_at(formats, place < 0 ? 0 : place);
}

static void check_outputs(settings *settings, const command *command)
{
    if (!settings->output && !settings->out_dir)
        usage_error("%s needs -o FILE or --out-dir DIR", command->name);
    if (settings->output && settings->out_dir)
        usage_error("-o and --out-dir do not go together");
    if (!settings->out_dir && (settings->name_template || settings->gallery))
        usage_error("--%s needs --out-dir", settings->gallery ? "gallery" : "name");
    if (settings->output && !is_dash(settings->output) &&
        (!*ew_base_name(settings->output) || is_folder(settings->output)))
        usage_error("'%s' is a folder: use --out-dir", settings->output);
    settings->output_is_stream = settings->output && is_stream(settings->output);
    const char *folder = settings->out_dir, *file = settings->output;
    settings->prefix = folder ? format_string("%s%s", folder, *ew_base_name(folder) ? "/" : "")
                              : format_string("%.*s", (int)(ew_base_name(file) - file), file);
    choose_format(settings, command);
    if (settings->name_template)
        check_name_template(settings->name_template, command->name_fields);
    if (settings->gallery && find_choice("png|webp|jpg|jpeg|svg", settings->format) < 0)
        usage_error("--gallery needs pictures, not %s files", settings->format);
    if (settings->gallery && settings->shard.count > 1)
        usage_error("a shard's gallery would lack the other shards: when they have ended, run once "
                    "more with --gallery in place of --shard");
    if (settings->output_is_stream && settings->depfile)
        usage_error("--depfile needs an output that is a file");
    if (is_dash(settings->output) && find_choice("svg|json|obj", settings->format) < 0 &&
        isatty(STDOUT_FILENO))
        usage_error("will not write %s to a terminal: use a pipe or -o FILE", settings->format);
}

/* The first line of the file, whatever its encoding and its line ends. */
static const char *read_password(const char *path)
{
    ew_arena arena = {0};
    ew_bytes text;
    ew_error error = {.text = "out of memory"};
    if (ew_file_read(&text, &arena, path, &error) != EW_OK ||
        ew_text_decode(&text, &arena, path, &error) != EW_OK)
        usage_error("--password-file %s: %s", path, error.text);
    char *password = must(strndup(text.data, strcspn(text.data, "\r\n")));
    ew_arena_free(&arena);
    if (!*password)
        usage_error("--password-file %s: its first line is empty", path);
    return password;
}

void check_common_options(settings *settings, const command *command)
{
    if (settings->quiet && (settings->verbose || settings->progress))
        usage_error("-q and --%s do not go together", settings->verbose ? "verbose" : "progress");
    if (settings->null_separated && !settings->lists.count)
        usage_error("-0 needs --files-from");
    if (command->formats)
        check_outputs(settings, command);
    if (is_dash(settings->output) + is_dash(settings->report) + is_dash(settings->depfile) > 1)
        usage_error("only one of -o, --report and --depfile can be standard output");
    if (is_dash(settings->view.saved_camera_file) &&
        (is_dash(settings->output) || is_dash(settings->report) || is_dash(settings->depfile)))
        usage_error("--save-camera cannot share standard output with -o, --report or --depfile");
    if (settings->password_file)
        settings->load.password = read_password(settings->password_file);
    if (settings->load.ldconfig && !is_stream(settings->load.ldconfig))
        string_list_add(&settings->option_files, settings->load.ldconfig);
    settings->load.tolerance = settings->warp.in_pixels ? 0 : settings->warp.tolerance;
    settings->uses_opengl =
        settings->backend == EW_BACKEND_OSMESA || settings->backend == EW_BACKEND_EGL;
    if (!settings->jobs)
        settings->jobs = usable_cpus();
}
