/* One input from start to end, as a worker does it. */
#ifndef EW_CLI_BATCH_JOB_H
#define EW_CLI_BATCH_JOB_H

#include "cli/batch/names.h"
#include "cli/batch/stale_outputs.h"

/* The loaded model, and those made from it: recoloured, with other studs, smoothed, warped, and
 * with stored contours. */
#define MOST_JOB_MODELS 6

/* What the jobs of a run share. Each worker has a copy of its own, from when it is forked. */
typedef struct {
    const command *command;
    const settings *settings;
    task_list tasks;
    guard guard;
    state *state; /* NULL where none is kept */
    int threads;  /* for each worker */
    bool joins;   /* outputs go to the parent as payloads */
    ew_renderer *renderer;
    digest_map listings; /* for clear_stale_outputs */
} job_plan;

/* How far the saving of pictures has come. */
typedef struct {
    size_t frames_done;
    ew_region drawn;         /* by the rehearsals of the series at hand */
    ew_animation *animation; /* of that series; the job frees one that is unfinished */
} series_progress;

struct job {
    /* For commands. */
    const settings *settings;
    int threads;
    ew_arena arena;
    ew_frames frames;         /* the job frees them */
    const bool *is_rehearsal; /* for each frame, or NULL: it is drawn only to find a crop */
    ew_smoother *smoother;    /* of the frames' curves, or NULL; the job frees it */
    series_progress series;
    bool has_lens; /* on the screen, which must not move: so all frames keep its camera */
    ew_camera lens_camera;
    bool is_up_to_date; /* so list the frames, for --save-camera, and write nothing */

    job_plan *plan;
    const task *task;
    result *result;
    FILE *payload;
    output **outputs;
    size_t output_count;
    size_t last_main_output; /* the last that is no companion */
    buffer captions;         /* strings: one for each output */
    written_files written;
    digest_map warnings;
    ew_model *models[MOST_JOB_MODELS];
    size_t model_count;
};

/* ---- For commands ---- */

/* Opens an output. It is closed and put in place when the job succeeds, and dropped otherwise.
 * The stream is valid until the next call of this function. */
ew_status job_open_output(FILE **stream, job *job, const name_field *fields, size_t field_count,
                          ew_error *error);

/* Opens a file that goes with the last output: its name without its extension, then the suffix.
 * `name` is what that output should call it, and lasts as long as the job. The stream is valid
 * until another is opened. Fails unless the output is a file. */
ew_status job_open_companion(FILE **stream, const char **name, job *job, const char *suffix,
                             ew_error *error);

/* False if the last output is standard output, a pipe or a device. */
bool job_output_is_file(const job *job);

/* Writes the job's one output as a cache. */
ew_status job_write_cache(job *job, const ew_model *model, ew_error *error);

/* For commands that print: this goes to standard output, in the order of the inputs. */
FILE *job_stdout(job *job);

/* Returns the model, which is freed at the job's end, before those that it owns already. */
const ew_model *job_own(job *job, ew_model *model);

/* The worker's one renderer. */
ew_renderer *job_renderer(job *job);

/* Under -v, says which back end draws. */
ew_status job_name_renderer(job *job, ew_error *error);

void job_message(job *job, char kind, const char *format, ...) EW_PRINTF(3);
#define job_warn(job, ...) job_message(job, MESSAGE_WARNING, __VA_ARGS__) /* once for each text */
#define job_note(job, ...) job_message(job, MESSAGE_DETAIL, __VA_ARGS__)  /* shown under -v */

/* ---- For the batch ---- */

/* Loads the result's task and runs the command on it, unless its outputs are up to date. */
void job_run(job_plan *plan, result *result);

/* Fills the result from the state, if the input's fingerprint matches. It checks no output. */
bool job_lookup(const job_plan *plan, result *result);

/* Gives an unchanged result its payload, from a model of the earlier cache. */
void job_copy(job_plan *plan, result *result, ew_inputs *earlier, size_t index);

#endif
