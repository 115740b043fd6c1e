/* A static, searchable page of the pictures of a run. */
#ifndef EW_CLI_BATCH_GALLERY_H
#define EW_CLI_BATCH_GALLERY_H

#include "cli/batch/feedback.h"

#define GALLERY_FILE_NAME "index.html"

/* A glob for the start of every page that Edgewise has written. */
#define GALLERY_START "<!DOCTYPE html>*<title>Gallery</title>\n<link rel=\"icon\" href=\"data:,\">*"

/* `pictures` is an array. The prefix is that of the outputs' paths. */
void gallery_add(json_t *pictures, const char *prefix, const char *input_name,
                 const result *result);
ew_status gallery_write(const json_t *pictures, const char *prefix, ew_error *error);

#endif
