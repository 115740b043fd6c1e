#include "cli/batch/feedback.h"

#include "cli/paths.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_WIDTH 24
#define SECONDS_BEFORE_BAR 0.3
#define SECONDS_BETWEEN_LINES 2 /* of progress that goes to a log */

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

static void hide_bar(feedback *to)
{
    if (to->bar_is_shown)
        fputs("\r\033[K", stderr);
    to->bar_is_shown = false;
}

static void describe_progress(feedback *to, char text[static 128], double elapsed)
{
    int length = snprintf(text, 128, "%zu/%zu", to->done, to->tasks->count);
    if (!to->done)
        return;
    double rate = (double)to->done / elapsed;
    long left = (long)((double)(to->tasks->count - to->done) / rate + 0.5);
    snprintf(text + length, 128 - (size_t)length, "  %.*f/s  %ld:%02ld left", rate < 10, rate,
             left / 60, left % 60);
}

static void draw_bar(feedback *to, const char *progress)
{
    char bar[BAR_WIDTH + 1] = "", line[160];
    memset(bar, '.', BAR_WIDTH);
    memset(bar, '#', BAR_WIDTH * to->done / to->tasks->count);
    snprintf(line, sizeof line, "[%s] %s", bar, progress);
    struct winsize window;
    int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) || !window.ws_col ? 80 : window.ws_col;
    fprintf(stderr, "\r%.*s\033[K", columns - 1, (int)strlen(line) < columns ? line : progress);
    fflush(stderr);
    to->bar_is_shown = true;
}

void feedback_show_progress(feedback *to)
{
    double now = seconds_now();
    char progress[128];
    describe_progress(to, progress, now - to->started);
    if (to->on_terminal && now - to->started > SECONDS_BEFORE_BAR) {
        draw_bar(to, progress);
    } else if (!to->on_terminal && to->settings->progress &&
               now - to->last_shown > SECONDS_BETWEEN_LINES) {
        fprintf(stderr, "edgewise: %s\n", progress);
        to->last_shown = now;
    }
}

/* ---- Results ---- */

void feedback_error(feedback *to, ew_status status, const ew_error *error)
{
    hide_bar(to);
    print_error(stderr, "edgewise", status, error);
    to->other_failure = true;
}

void feedback_warn(feedback *to, const char *where, const char *format, ...)
{
    char text[4 * sizeof(ew_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hide_bar(to);
    if (!to->settings->quiet)
        print_message(stderr, where, "warning", text);
}

bool feedback_print(feedback *to, buffer text)
{
    if (!text.size)
        return true;
    hide_bar(to);
    return fwrite(text.data, 1, text.size, stdout) == text.size;
}

static bool is_shown(feedback *to, const char *message)
{
    if (*message == MESSAGE_LIBRARY && !set_add(&to->library_faults, message))
        return false;
    if ((*message == MESSAGE_UNAVAILABLE || *message == MESSAGE_RUN) &&
        !set_add(&to->shown_once, message))
        return false;
    return is_error(*message) ||
           (is_warning(*message) ? !to->settings->quiet : to->settings->verbose);
}

/* Names the input wherever the message would leave in doubt which it is about. */
static void print_in_full(feedback *to, FILE *stream, const char *message, const result *result)
{
    const char *path = to->tasks->items[result->task].input.path;
    bool is_own = message[1] == ':';
    if (is_own)
        print_safely(stream, path);
    fputs(message + 1, stream);
    if (!is_own && *message != MESSAGE_LIBRARY && *message != MESSAGE_RUN && to->tasks->count > 1) {
        fputs(" (for ", stream);
        print_safely(stream, path);
        fputc(')', stream);
    }
}

static json_t *message_json(feedback *to, const char *message, const result *result)
{
    buffer text = {0};
    FILE *stream = buffer_stream(&text);
    print_in_full(to, stream, message, result);
    fclose(stream);
    json_t *string = json_stringn(text.data, text.size);
    free(text.data);
    return string;
}

static void print_report_line(feedback *to, const json_t *line)
{
    FILE *stream = to->report ? to->report->stream : stdout;
    if (!to->report)
        hide_bar(to);
    json_dumpf(line, stream, JSON_COMPACT | JSON_REAL_PRECISION(3));
    fputc('\n', stream);
}

static void report_result(feedback *to, const result *result)
{
    json_t *outputs = json_array(), *messages = json_array();
    FOR_EACH_STRING (path, result->parts[PART_OUTPUTS])
        json_array_append_new(outputs, json_text(path));
    FOR_EACH_STRING (message, result->parts[PART_MESSAGES])
        if (is_error(*message) || is_warning(*message) || to->settings->verbose)
            json_array_append_new(messages, message_json(to, message, result));
    const ew_input *input = &to->tasks->items[result->task].input;
    json_t *line = must(json_pack("{so so ss sb so so sf}", "name", json_text(input->name), "input",
                                  json_text(input->path), "status", outcome_name(result->outcome),
                                  "unchanged", result->unchanged, "outputs", outputs, "messages",
                                  messages, "seconds", result->seconds));
    if (!to->held_lines)
        print_report_line(to, line);
    else if (json_array_append(to->held_lines, line))
        must(NULL);
    json_decref(line);
}

void feedback_add(feedback *to, const result *result)
{
    to->outcomes[result->outcome]++;
    to->unchanged += result->unchanged;
    FOR_EACH_STRING (message, result->parts[PART_MESSAGES])
        if (is_shown(to, message)) {
            hide_bar(to);
            print_in_full(to, stderr, message, result);
            fputc('\n', stderr);
        }
    if (to->settings->report)
        report_result(to, result);
}

static void fail_report_line(json_t *line)
{
    json_object_set_new(line, "status", json_string(outcome_name(OUTCOME_FAILED)));
    json_object_set_new(line, "unchanged", json_false());
    json_array_clear(json_object_get(line, "outputs"));
    json_array_append_new(json_object_get(line, "messages"),
                          json_string("error: the file that joins the inputs was not written"));
}

void feedback_end_join(feedback *to, bool written)
{
    for (size_t i = 0; i < json_array_size(to->held_lines); i++) {
        json_t *line = json_array_get(to->held_lines, i);
        if (!written)
            fail_report_line(line);
        print_report_line(to, line);
    }
    json_decref(to->held_lines);
    to->held_lines = NULL;
    if (written)
        return;
    to->outcomes[OUTCOME_FAILED] += to->outcomes[OUTCOME_OK] + to->outcomes[OUTCOME_INCOMPLETE];
    to->outcomes[OUTCOME_OK] = to->outcomes[OUTCOME_INCOMPLETE] = to->unchanged = 0;
}

/* ---- Start and end ---- */

ew_status feedback_start(feedback *to, const task_list *tasks, ew_error *error)
{
    const settings *settings = tasks->settings;
    double now = seconds_now();
    *to = (feedback){tasks, settings, .started = now, .last_shown = now};
    const char *terminal = getenv("TERM");
    to->on_terminal = !settings->quiet && tasks->count > 1 && isatty(STDERR_FILENO) &&
                      !(terminal && !strcmp(terminal, "dumb"));
    if (!settings->report || is_dash(settings->report))
        return EW_OK;
    return output_open(&to->report, settings->report, NAMED_BY_USER, error);
}

static void print_summary(feedback *to)
{
    fprintf(stderr, "edgewise: %zu input%s in %.1f s", to->tasks->count, plural(to->tasks->count),
            seconds_now() - to->started);
    size_t seen =
        to->outcomes[OUTCOME_OK] + to->outcomes[OUTCOME_INCOMPLETE] + to->outcomes[OUTCOME_FAILED];
    fprintf(stderr, ": %zu done", seen - to->unchanged - to->outcomes[OUTCOME_FAILED]);
    if (to->unchanged)
        fprintf(stderr, ", %zu unchanged", to->unchanged);
    if (to->outcomes[OUTCOME_FAILED])
        fprintf(stderr, ", %zu failed", to->outcomes[OUTCOME_FAILED]);
    if (seen < to->tasks->count)
        fprintf(stderr, ", %zu not begun", to->tasks->count - seen);
    if (to->outcomes[OUTCOME_INCOMPLETE])
        fprintf(stderr, "; %zu incomplete", to->outcomes[OUTCOME_INCOMPLETE]);
    fputc('\n', stderr);
}

int feedback_finish(feedback *to)
{
    hide_bar(to);
    ew_error error;
    if (to->report && output_commit(to->report, &error) != EW_OK)
        feedback_error(to, EW_IO_ERROR, &error);
    output_free(to->report);
    to->other_failure |= !finish_stdout();
    size_t faults = to->library_faults.entries.count;
    if (faults && !to->settings->quiet && !to->settings->verbose)
        fprintf(stderr,
                "edgewise: warning: repaired or ignored %zu fault%s in library files; "
                "-v lists %s\n",
                faults, plural(faults), faults == 1 ? "it" : "them");
    bool is_notable =
        to->settings->verbose || (!to->settings->quiet && to->outcomes[OUTCOME_FAILED]);
    if (to->settings->progress || to->on_terminal || (is_notable && to->tasks->count > 1))
        print_summary(to);
    if (to->other_failure || to->outcomes[OUTCOME_FAILED])
        return EXIT_FAILED;
    return to->outcomes[OUTCOME_INCOMPLETE] && !to->settings->allow_incomplete ? EXIT_INCOMPLETE
                                                                               : EXIT_SUCCESS;
}
