/* What every test program shares, main included. */
#ifndef EW_TESTS_SUPPORT_H
#define EW_TESTS_SUPPORT_H

#include "edgewise.h"

#include <check.h>

/* Each program defines this. */
Suite *make_suite(void);

extern ew_error test_error;

/* The call passes &test_error, if it takes an error. */
#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        ew_status status_ = (call);                                                                \
        ck_assert_msg(status_ == EW_OK, "status %d: %s: %s", status_, test_error.where,            \
                      test_error.text);                                                            \
    } while (0)

/* The paths and models that these return last until the test ends. */
const char *source_path(const char *relative);
const char *scratch_path(const char *name);
const char *write_scratch(const char *name, const void *bytes, size_t size);
const char *write_text(const char *name, const char *text);

/* Loads with the sample library. */
const ew_model *load_model(const char *path);
const ew_model *load_text(const char *name, const char *text);

/* A seeded generator, uniform from low to high. */
float random_between(uint64_t *seed, float low, float high);

/* The formulas of sRGB, with levels from 0 to 255. level_of rounds. */
double srgb_of(double light);
double light_of(double srgb);
uint32_t level_of(double light);

/* An OpenGL back end, if the build has one. */
#if defined HAVE_GL_OSMESA_H
#define TEST_OPENGL EW_BACKEND_OSMESA
#elif defined HAVE_EGL_EGL_H
#define TEST_OPENGL EW_BACKEND_EGL
#endif

#endif
