#include "cli/feedback.h"

#include "cli/output.h"
#include "cli/settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_WIDTH 24
#define SECONDS_BEFORE_BAR 0.3
#define SECONDS_BETWEEN_LINES 2 /* of progress that goes to a log */

static const task_list *tasks;
static size_t done, outcomes[OUTCOME_COUNT], unchanged;
static digest_map library_faults, unavailable;
static bool other_failure, on_terminal, bar_is_shown;
static double started, last_shown;
static output *report;
static json_t *held_lines; /* of the report, until it is known whether a joined file was written */

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    buffer escaped = {0};
    FILE *stream = buffer_stream(&escaped);
    print_safely(stream, text);
    fclose(stream);
    string = json_stringn(escaped.data, escaped.size);
    free(escaped.data);
    return must(string);
}

/* ---- Progress ---- */

static void hide_bar(void)
{
    if (bar_is_shown)
        fputs("\r\033[K", stderr);
    bar_is_shown = false;
}

static void describe_progress(char text[static 128], double elapsed)
{
    int length = snprintf(text, 128, "%zu/%zu", done, tasks->count);
    if (!done)
        return;
    double rate = (double)done / elapsed;
    long left = (long)((double)(tasks->count - done) / rate + 0.5);
    snprintf(text + length, 128 - (size_t)length, "  %.*f/s  %ld:%02ld left", rate < 10, rate,
             left / 60, left % 60);
}

static void draw_bar(const char *progress)
{
    char bar[BAR_WIDTH + 1] = "", line[160];
    memset(bar, '.', BAR_WIDTH);
    memset(bar, '#', BAR_WIDTH * done / tasks->count);
    snprintf(line, sizeof line, "[%s] %s", bar, progress);
    struct winsize window;
    int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) || !window.ws_col ? 80 : window.ws_col;
    fprintf(stderr, "\r%.*s\033[K", columns - 1, (int)strlen(line) < columns ? line : progress);
    fflush(stderr);
    bar_is_shown = true;
}

void feedback_count_done(void)
{
    done++;
}

void feedback_show_progress(void)
{
    double now = seconds_now();
    char progress[128];
    describe_progress(progress, now - started);
    if (on_terminal && now - started > SECONDS_BEFORE_BAR) {
        draw_bar(progress);
    } else if (!on_terminal && settings.progress && now - last_shown > SECONDS_BETWEEN_LINES) {
        fprintf(stderr, "edgewise: %s\n", progress);
        last_shown = now;
    }
}

/* ---- Results ---- */

void feedback_error(ew_status status, const ew_error *error)
{
    hide_bar();
    print_error(stderr, "edgewise", status, error);
    other_failure = true;
}

void feedback_warn(const char *where, const char *text)
{
    hide_bar();
    if (verbosity > QUIET)
        print_message(stderr, where, "warning", text);
}

bool feedback_print(buffer text)
{
    if (!text.size)
        return true;
    hide_bar();
    return fwrite(text.data, 1, text.size, stdout) == text.size;
}

static bool is_shown(const char *message)
{
    if (*message == MARK_LIBRARY && map_put(&library_faults, digest_string(message), tasks))
        return false;
    if (*message == MARK_UNAVAILABLE && map_put(&unavailable, digest_string(message), tasks))
        return false;
    return is_error(*message) || verbosity >= (is_warning(*message) ? NORMAL : VERBOSE);
}

/* Names the input wherever the message would leave in doubt which it is about. */
static void print_in_full(FILE *stream, const char *message, const result *result)
{
    const char *path = tasks->items[result->task].input.path;
    bool is_own = message[1] == ':';
    if (is_own)
        print_safely(stream, path);
    fputs(message + 1, stream);
    if (!is_own && *message != MARK_LIBRARY && tasks->count > 1) {
        fputs(" (for ", stream);
        print_safely(stream, path);
        fputc(')', stream);
    }
}

static json_t *message_json(const char *message, const result *result)
{
    buffer text = {0};
    FILE *stream = buffer_stream(&text);
    print_in_full(stream, message, result);
    fclose(stream);
    json_t *string = json_stringn(text.data, text.size);
    free(text.data);
    return string;
}

static void print_report_line(const json_t *line)
{
    FILE *stream = report ? report->stream : stdout;
    if (!report)
        hide_bar();
    json_dumpf(line, stream, JSON_COMPACT | JSON_REAL_PRECISION(3));
    fputc('\n', stream);
}

static void report_result(const result *result)
{
    json_t *outputs = json_array(), *messages = json_array();
    FOR_EACH_STRING (path, result->parts[PART_OUTPUTS])
        json_array_append_new(outputs, json_text(path));
    FOR_EACH_STRING (message, result->parts[PART_MESSAGES])
        if (is_error(*message) || is_warning(*message) || verbosity == VERBOSE)
            json_array_append_new(messages, message_json(message, result));
    const ew_input *input = &tasks->items[result->task].input;
    json_t *line = must(json_pack("{so so ss sb so so sf}", "name", json_text(input->name), "input",
                                  json_text(input->path), "status", outcome_name(result->outcome),
                                  "unchanged", result->unchanged, "outputs", outputs, "messages",
                                  messages, "seconds", result->seconds));
    if (!held_lines)
        print_report_line(line);
    else if (json_array_append(held_lines, line))
        must(NULL);
    json_decref(line);
}

void feedback_add(const result *result)
{
    outcomes[result->outcome]++;
    unchanged += result->unchanged;
    FOR_EACH_STRING (message, result->parts[PART_MESSAGES])
        if (is_shown(message)) {
            hide_bar();
            print_in_full(stderr, message, result);
            fputc('\n', stderr);
        }
    if (settings.report)
        report_result(result);
}

void feedback_begin_join(void)
{
    held_lines = must(json_array());
}

static void fail_report_line(json_t *line)
{
    json_object_set_new(line, "status", json_string(outcome_name(OUTCOME_FAILED)));
    json_object_set_new(line, "unchanged", json_false());
    json_array_clear(json_object_get(line, "outputs"));
    json_array_append_new(json_object_get(line, "messages"),
                          json_string("error: the file that joins the inputs was not written"));
}

void feedback_end_join(bool written)
{
    for (size_t i = 0; i < json_array_size(held_lines); i++) {
        json_t *line = json_array_get(held_lines, i);
        if (!written)
            fail_report_line(line);
        print_report_line(line);
    }
    json_decref(held_lines);
    held_lines = NULL;
    if (written)
        return;
    outcomes[OUTCOME_FAILED] += outcomes[OUTCOME_OK] + outcomes[OUTCOME_INCOMPLETE];
    outcomes[OUTCOME_OK] = outcomes[OUTCOME_INCOMPLETE] = unchanged = 0;
}

/* ---- Start and end ---- */

static void open_report(void)
{
    ew_error error;
    ew_status status = output_open(&report, settings.report, NAMED_BY_USER, &error);
    if (status != EW_OK) {
        feedback_error(status, &error);
        exit(EXIT_FAILED);
    }
}

void feedback_start(const task_list *of_run)
{
    tasks = of_run;
    started = last_shown = seconds_now();
    const char *terminal = getenv("TERM");
    on_terminal = verbosity > QUIET && tasks->count > 1 && isatty(STDERR_FILENO) &&
                  !(terminal && !strcmp(terminal, "dumb"));
    if (settings.report && strcmp(settings.report, "-") != 0)
        open_report();
}

static void print_summary(void)
{
    fprintf(stderr, "edgewise: %zu input%s in %.1f s", tasks->count, tasks->count == 1 ? "" : "s",
            seconds_now() - started);
    size_t seen = outcomes[OUTCOME_OK] + outcomes[OUTCOME_INCOMPLETE] + outcomes[OUTCOME_FAILED];
    fprintf(stderr, ": %zu done", seen - unchanged - outcomes[OUTCOME_FAILED]);
    if (unchanged)
        fprintf(stderr, ", %zu unchanged", unchanged);
    if (outcomes[OUTCOME_FAILED])
        fprintf(stderr, ", %zu failed", outcomes[OUTCOME_FAILED]);
    if (seen < tasks->count)
        fprintf(stderr, ", %zu not begun", tasks->count - seen);
    if (outcomes[OUTCOME_INCOMPLETE])
        fprintf(stderr, "; %zu incomplete", outcomes[OUTCOME_INCOMPLETE]);
    fputc('\n', stderr);
}

static void close_streams(void)
{
    ew_error error;
    if (report && output_commit(report, &error) != EW_OK)
        feedback_error(EW_IO_ERROR, &error);
    output_free(report);
    other_failure |= !finish_stdout();
}

int feedback_finish(void)
{
    hide_bar();
    close_streams();
    size_t faults = library_faults.count;
    if (faults && verbosity == NORMAL)
        fprintf(stderr,
                "edgewise: warning: repaired or ignored %zu fault%s in library files; "
                "-v lists %s\n",
                faults, faults == 1 ? "" : "s", faults == 1 ? "it" : "them");
    map_free(&library_faults);
    map_free(&unavailable);
    bool is_news = verbosity == VERBOSE || (verbosity == NORMAL && outcomes[OUTCOME_FAILED]);
    if (settings.progress || on_terminal || (is_news && tasks->count > 1))
        print_summary();
    if (other_failure || outcomes[OUTCOME_FAILED])
        return EXIT_FAILED;
    return outcomes[OUTCOME_INCOMPLETE] && !settings.allow_incomplete ? EXIT_INCOMPLETE
                                                                      : EXIT_SUCCESS;
}
