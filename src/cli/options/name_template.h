/* The templates of --name, such as "{name}-{view}.png". */
#ifndef EW_CLI_OPTIONS_NAME_TEMPLATE_H
#define EW_CLI_OPTIONS_NAME_TEMPLATE_H

#include <stdbool.h>

bool starts_with_field(const char *text, const char *field);

/* Refuses unknown fields, and a template that leads out of its folder. */
void name_template_check(const char *template, const char *fields);

#endif
