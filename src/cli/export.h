/* Writing a model in one of the export formats, for the commands that do. */
#ifndef EW_CLI_EXPORT_H
#define EW_CLI_EXPORT_H

#include "cli/command.h"

/* In the order of ew_format. */
#define EXPORT_FORMATS "glb|obj|ply|stl|json"

extern const option_group coordinate_options;

/* Writes the job's output in the format that the user chose, which must be one of these. */
ew_status export_model(job *job, const ew_model *model, ew_error *error);

#endif
