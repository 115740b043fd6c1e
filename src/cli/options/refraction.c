/* The options that make glass refract. */
#include "cli/options/groups.h"

#include <stdlib.h>

/* A number, or the value that a substance has for it. */
static void parse_property(void *value, const option_spec *option, const char *text)
{
    char names[256] = "";
    for (const ew_substance *at = ew_substances(); at->name; at++) {
        if (!strcasecmp(text, at->name)) {
            *(float *)value = option->offset == SETTING(optics.ior) ? at->ior : at->dispersion;
            return;
        }
        size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "", at->name);
    }
    if (!*text || !strchr("0123456789.+-", *text))
        usage_error("--%s takes a number or one of %s, not '%s'", option->name, names, text);
    parse_float(value, option, text);
}

const option_group refraction_options = {
    "Refraction",
    (const option_spec[]){
        {"ior", "N", "make transparent solids refract: an index, or diamond, glass, water, ...",
         parse_property, SETTING(optics.ior), 1, EW_MAX_IOR},
        {"bounces", "N", "the most facets that light may meet (default 31)", parse_int,
         SETTING(optics.bounces), 1, EW_MAX_BOUNCES},
        {"dispersion", "N", "part light into colours: 20 / Abbe number, or diamond, glass, ...",
         parse_property, SETTING(optics.dispersion), 0, EW_MAX_DISPERSION},
        {"bands", "N", "parts of the spectrum, for dispersion (default 3)", parse_int,
         SETTING(optics.bands), 3, EW_MAX_BANDS},
        {"absorption", "N", "how deeply glass tints light; 0 is clear (default 1)", parse_float,
         SETTING(optics.absorption), 0, EW_MAX_ABSORPTION},
        {"no-fresnel", NULL, "a facet that lets light through reflects none", parse_flag,
         SETTING(optics.no_fresnel)},
        {"environment", "FILE", "a PNG or JPEG panorama for glass to show, in place of the studio",
         parse_string, SETTING(environment)},
        {"beam-budget", "N",
         "beams for each 4 samples, past which reflections are left out (default 32)", parse_int,
         SETTING(optics.beam_budget), 1, EW_MAX_BEAM_BUDGET},
        {"show-bounces", NULL, "colour glass by how many facets its light met", parse_flag,
         SETTING(optics.show_bounces)},
        {0},
    },
};

void check_refraction_options(settings *settings)
{
    if (!(settings->optics.dispersion > 0))
        REFUSE_ANY(settings, "needs --dispersion", "bands");
    if (!settings->environment)
        return;
    ew_environment *environment; /* it lasts as long as the program */
    ew_error error;
    ew_status status = ew_environment_load(&environment, settings->environment, &error);
    if (status != EW_OK) {
        print_error(stderr, settings->environment, status, &error);
        exit(EXIT_FAILED);
    }
    settings->optics.environment = environment;
    string_list_add(&settings->option_files, settings->environment);
}
