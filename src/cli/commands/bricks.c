#include "cli/commands/bricks.h"

#include "cli/options/groups.h"

const option_group brick_options = {
    "Bricks",
    (const option_spec[]){
        {"studs", "plain|logo|contrast",
         "give LDraw's studs raised letters or dark sides (default plain; contrast in the "
         "instructions look, and logo in the studio)",
         parse_choice, SETTING(shape.studs)},
        {"seams", "WIDTH",
         "the gap between LDraw's parts, in LDU (default 0, and 0.4 in the studio look)",
         parse_float, SETTING(shape.seam), 0, EW_WIDEST_SEAM},
        {0},
    },
};

void check_brick_options(settings *settings)
{
    ew_look look = settings->style.look;
    /* Letters would open the solid that light is followed through. */
    bool refracts = settings->optics.ior > 1;
    if (!was_given(settings, "studs"))
        settings->shape.studs = look == EW_LOOK_INSTRUCTIONS          ? EW_STUDS_CONTRAST
                                : look == EW_LOOK_STUDIO && !refracts ? EW_STUDS_LOGO
                                                                      : EW_STUDS_PLAIN;
    if (!was_given(settings, "seams") && look == EW_LOOK_STUDIO)
        settings->shape.seam = EW_USUAL_SEAM;
}

ew_status restyle_bricks(const ew_model **model, job *job, ew_error *error)
{
    const settings *settings = job->settings;
    ew_brick_options options = {(ew_studs)settings->shape.studs, settings->shape.seam};
    if (!options.studs && !options.seam_width)
        return EW_OK;
    if (!((*model)->flags & EW_FROM_LDRAW)) {
        if (options.studs && was_given(settings, "studs"))
            job_warn(job, "is not LDraw, so --studs has no effect");
        if (options.seam_width && was_given(settings, "seams"))
            job_warn(job, "is not LDraw, so --seams has no effect");
        return EW_OK;
    }
    ew_model *restyled;
    EW_TRY(ew_model_restyle(&restyled, *model, &options, error));
    *model = job_own(job, restyled);
    return EW_OK;
}
