/* --warp and --tolerance. */
#include "cli/options/groups.h"

#include <math.h>
#include <stdlib.h>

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

const option_group warp_options = {
    "Warps",
    (const option_spec[]){
        {"warp", "SPEC",
         "bend the model, as in twist:axis=y,rate=2; it may repeat, and the first is applied "
         "first. The kinds are twist, bend, taper, cylinder, sphere, wave, fisheye, "
         "screen-fisheye, move, scale, turn and affine: see edgewise-mesh(5)",
         parse_warp, SETTING(warp)},
        {"tolerance", "T[px]",
         "how far the result may stray from the true warp, in model units or in pixels of the "
         "view, which is the default one where there are no view options (default 1/2000 of the "
         "diagonal)",
         parse_tolerance, SETTING(warp)},
        {0},
    },
};
