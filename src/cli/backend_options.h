/* The choice of OpenGL, and the one renderer of a worker. */
#ifndef EW_CLI_BACKEND_OPTIONS_H
#define EW_CLI_BACKEND_OPTIONS_H

#include "cli/command.h"

extern const option_group backend_options;

ew_backend chosen_backend(void);

/* For a command's start_worker. */
void start_renderer(int threads);

/* Starts it, with one thread, if that has not been done. */
ew_renderer *worker_renderer(void);

/* Before the program ends: OpenGL must not be unloaded while it is still starting. */
void stop_renderer(void);

#endif
