/* Zips that are written as text, so that tests and fuzzers can reach the files within them. */
#ifndef EW_TESTS_ZIPS_H
#define EW_TESTS_ZIPS_H

#include "base/file.h"

/* Writes a zip of the files in a listing. Each starts with a line ">>> NAME", and runs up to the
 * next such line. Returns false if it cannot. */
bool write_zip(const char *path, ew_bytes listing);

#endif
