/* Exports in tests. */
#ifndef EW_TESTS_EXPORTS_H
#define EW_TESTS_EXPORTS_H

#include "tests/support/support.h"

/* Writes the whole model, with any companions, to the scratch folder, and gives its path. */
const char *export_scratch(const ew_model *model, ew_format format);

#endif
