/* A camera as a JSON object. docs/aovs.md gives its members. */
#ifndef EW_WRITE_CAMERA_JSON_H
#define EW_WRITE_CAMERA_JSON_H

#include "base/status.h"

#include <jansson.h>

/* NULL when memory runs out. */
json_t *ew_camera_json(const ew_saved_camera *camera);

/* Writes a value as one line, and releases it. NULL stands for a lack of memory. */
ew_status ew_write_json_line(FILE *stream, json_t *value, ew_error *error);

#endif
