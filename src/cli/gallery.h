/* A static, searchable page of the pictures of a run. */
#ifndef EW_CLI_GALLERY_H
#define EW_CLI_GALLERY_H

#include "cli/result.h"

#define GALLERY_FILE_NAME "index.html"

/* A glob for the start of every page that Edgewise has written. */
#define GALLERY_START "<!DOCTYPE html>*<title>Gallery</title>\n<link rel=\"icon\" href=\"data:,\">*"

/* These do nothing without --gallery. */
void gallery_add(const char *input_name, const result *result);
ew_status gallery_finish(ew_error *error);

#endif
