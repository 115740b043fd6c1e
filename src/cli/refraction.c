#include "cli/refraction.h"

#include "cli/backend_options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static ew_optics optics;
static int bounces, bands, beam_budget;
static const char *environment_path;
static ew_environment *environment;

/* A number, or the value that a substance has for it. */
static void parse_property(const option_spec *option, const char *text)
{
    char names[256] = "";
    for (const ew_substance *at = ew_substances(); at->name; at++) {
        if (!strcasecmp(text, at->name)) {
            *(float *)option->value = option->value == &optics.ior ? at->ior : at->dispersion;
            return;
        }
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "", at->name);
    }
    if (!*text || !strchr("0123456789.+-", *text))
        usage_error("--%s takes a number or one of %s, not '%s'", option->name, names, text);
    parse_float(option, text);
}

const option_group refraction_options = {
    "Refraction",
    (const option_spec[]){
        {"ior", "N", "make transparent solids refract: an index, or diamond, glass, water, ...",
         parse_property, &optics.ior, 1, EW_MAX_IOR},
        {"bounces", "N", "the most facets that light may meet (default 31)", parse_int, &bounces, 1,
         EW_MAX_BOUNCES},
        {"dispersion", "N", "part light into colours: 20 / Abbe number, or diamond, glass, ...",
         parse_property, &optics.dispersion, 0, EW_MAX_DISPERSION},
        {"bands", "N", "parts of the spectrum, for dispersion (default 3)", parse_int, &bands, 3,
         EW_MAX_BANDS},
        {"absorption", "N", "how deeply glass tints light; 0 is clear (default 1)", parse_float,
         &optics.absorption, 0, EW_MAX_ABSORPTION},
        {"no-fresnel", NULL, "a facet that lets light through reflects none", parse_flag,
         &optics.no_fresnel},
        {"environment", "FILE", "a PNG or JPEG panorama for glass to show, in place of the studio",
         parse_string, &environment_path},
        {"beam-budget", "N",
         "beams for each 4 samples, past which reflections are left out (default 32)", parse_int,
         &beam_budget, 1, EW_MAX_BEAM_BUDGET},
        {"show-bounces", NULL, "colour glass by how many facets its light met", parse_flag,
         &optics.show_bounces},
        {0},
    },
};

static void free_environment(void)
{
    ew_environment_free(environment);
}

static void read_environment(void)
{
    ew_error error;
    ew_status status = ew_environment_load(&environment, environment_path, &error);
    if (status != EW_OK) {
        print_error(stderr, environment_path, status, &error);
        exit(EXIT_FAILED);
    }
    atexit(free_environment);
    options_depend_on_file(environment_path);
    optics.environment = environment;
}

/* The first of these options that was given, not counting --ior, or NULL. */
static const char *first_given(void)
{
    for (const option_spec *option = refraction_options.options + 1; option->name; option++)
        if (option_was_given(option->name))
            return option->name;
    return NULL;
}

void refraction_options_check(void)
{
    ew_optics usual = ew_optics_default();
    optics.dispersion = option_was_given("dispersion") ? optics.dispersion : usual.dispersion;
    optics.absorption = option_was_given("absorption") ? optics.absorption : usual.absorption;
    optics.bounces = bounces ? (uint32_t)bounces : usual.bounces;
    optics.bands = bands ? (uint32_t)bands : usual.bands;
    optics.beam_budget = beam_budget ? (uint32_t)beam_budget : usual.beam_budget;
    if (bands && !(optics.dispersion > 0))
        usage_error("--bands needs --dispersion");
    if (environment_path)
        read_environment();
}

static void add_solids(ew_solid_list *all, const ew_solid_list *more)
{
    for (uint32_t m = 0; m < more->count && m < EW_REPORTED_SOLIDS; m++) {
        uint32_t i = 0;
        while (i < all->count && strcmp(all->names[i], more->names[m]) != 0)
            i++;
        if (i == all->count && i < EW_REPORTED_SOLIDS)
            all->names[all->count++] = more->names[m];
    }
}

ew_status refraction_render(ew_image *image, refraction *state, job *job, const view_frame *frame,
                            const ew_render_style *style, ew_error *error)
{
    if (!state->refractor)
        TRY(ew_refractor_new(&state->refractor, worker_renderer(), &optics, error));
    ew_refraction_report report;
    TRY(ew_render_refracted(image, &report, state->refractor, &frame->camera, &frame->selection,
                            style, error));
    state->has_frames = true;
    if (!report.solids)
        return EW_OK;
    state->has_solids = true;
    add_solids(&state->open, &report.open);
    add_solids(&state->over_budget, &report.over_budget);
    job_tell(job,
             "beams: %" PRIu64 " visited, %" PRIu64 " culled as too dim, %" PRIu64
             " cut short, %" PRIu64 " redrawn; the deepest met %" PRIu32 " facets",
             report.visited, report.culled, report.cut_short, report.redrawn, report.deepest);
    return EW_OK;
}

void refraction_finish(refraction *state, job *job)
{
    for (uint32_t i = 0; i < state->open.count; i++)
        job_warn(job,
                 "%s is not closed, or is cut by another solid or the near plane: "
                 "where light finds no way through it, it is drawn as a thin sheet",
                 state->open.names[i]);
    for (uint32_t i = 0; i < state->over_budget.count; i++)
        job_warn(job,
                 "%s is too complex for --beam-budget %" PRIu32
                 ": some of its reflections and lines are left out",
                 state->over_budget.names[i], optics.beam_budget);
    if (state->has_frames && !state->has_solids && optics.ior > 1)
        job_warn(
            job,
            "nothing is transparent, so --ior has no effect; --color 47 makes a lone part clear");
    else if (state->has_frames && !state->has_solids && !optics.ior && first_given())
        job_warn(job, "nothing refracts, so --%s has no effect; give --ior", first_given());
    ew_refractor_free(state->refractor);
}
