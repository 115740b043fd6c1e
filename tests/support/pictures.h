/* Rendering in tests. The pictures last until the test ends. */
#ifndef EW_TESTS_PICTURES_H
#define EW_TESTS_PICTURES_H

#include "tests/support/support.h"

/* Every test case that renders is made with this. */
TCase *picture_case(const char *name);

/* Replaces the renderer, which at first is automatic and has two threads. */
ew_renderer *restart_renderer(ew_backend backend, uint32_t threads);

/* A part of the sample library, in an LDraw colour. */
const ew_model *one_part(const char *name, const char *color);

ew_camera fit_camera(const ew_model *model, ew_view view);

/* From the front, in parallel projection, with the origin in the middle. LDraw's x and y then run
 * like a picture's, and z runs into it. */
ew_camera front_camera(const ew_model *model, uint32_t side, float scale);

ew_image render_selection(const ew_model *model, ew_camera camera, ew_selection selection,
                          ew_render_style style);
ew_image render_picture(const ew_model *model, ew_camera camera, ew_render_style style);

/* As 0xRRGGBBAA. */
uint32_t pixel_at(ew_image image, uint32_t x, uint32_t y);

/* The mean of its red, green and blue. */
int brightness(uint32_t pixel);

/* The most by which a channel differs. */
int color_distance(uint32_t a, uint32_t b);

size_t count_differences(ew_image a, ew_image b, int tolerance);
size_t count_color(ew_image image, uint32_t color);

/* The sum of alpha, in pixels. */
double covered_area(ew_image image);

#endif
