#include "cli/commands/bricks.h"

const option_group brick_options = {"Bricks", (const option_spec[]){{0}}};

void check_brick_options(settings *settings)
{
    (void)settings;
}

ew_status restyle_bricks(const ew_model **model, job *job, ew_error *error)
{
    (void)model, (void)job, (void)error;
    return EW_OK;
}
