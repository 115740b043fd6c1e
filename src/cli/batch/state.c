/* An append-only log of lines with checksums, which is compacted when a run ends. */
#include "cli/batch/state.h"

#include "cli/batch/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER "edgewise-state 1\n"
#define DIGEST_DIGITS 32
#define FIELD_BYTES (DIGEST_DIGITS + 1)

/* A line starts with its checksum, which its recipe and name follow. */
#define RECIPE_OFFSET FIELD_BYTES
#define NAME_OFFSET (2 * FIELD_BYTES)

struct state {
    char *prefix, *path;
    ew_digest recipe;
    buffer text;      /* the file as it was, as a list of strings */
    digest_map lines; /* of this recipe, by the escaped name */
    digest_map files; /* the lines of all recipes, by each output's path; made at first use */
    buffer pending;
    bool changed;
};

/* ---- Lines ---- */

static void format_digest(char digits[static DIGEST_DIGITS], ew_digest digest)
{
    for (int i = 0; i < DIGEST_DIGITS; i++)
        digits[i] =
            "0123456789abcdef"[(i < 16 ? digest.high : digest.low) >> (60 - i % 16 * 4) & 15];
}

static void add_digest(buffer *line, ew_digest digest)
{
    char field[FIELD_BYTES] = {'\t'};
    format_digest(field + 1, digest);
    buffer_add(line, field, sizeof field);
}

static void add_escaped(buffer *line, const char *text)
{
    while (*text) {
        size_t plain = strcspn(text, "\t\n\\");
        buffer_add(line, text, plain);
        text += plain;
        if (*text) {
            buffer_add(line, *text == '\t' ? "\\t" : *text == '\n' ? "\\n" : "\\\\", 2);
            text++;
        }
    }
}

static void add_field(buffer *line, const char *text)
{
    buffer_add(line, "\t", 1);
    add_escaped(line, text);
}

static void add_line(buffer *to, const state *state, const char *input_name, const result *result)
{
    size_t start = to->size;
    buffer_add(to, (char[DIGEST_DIGITS]){0}, DIGEST_DIGITS);
    add_digest(to, state->recipe);
    add_field(to, input_name);
    add_digest(to, result->fingerprint);
    add_escaped(to, result_assets(result));
    add_field(to, outcome_name(result->outcome));
    add_field(to, result_title(result));
    add_field(to, result_category(result));
    add_field(to, "");
    FOR_EACH_STRING (message, result->parts[PART_MESSAGES])
        if (*message == MESSAGE_WARNING) {
            add_escaped(to, message + 1);
            add_escaped(to, "\n");
        }
    const ew_digest *digest = (const ew_digest *)result->parts[PART_DIGESTS].data;
    size_t caption = 0;
    FOR_EACH_STRING (path, result->parts[PART_OUTPUTS]) {
        add_digest(to, *digest++);
        add_escaped(to, result_next_caption(result, &caption));
        add_field(to, path + strlen(state->prefix));
    }
    buffer_add_string(to, "");
    format_digest(to->data + start, ew_digest_string(to->data + start + RECIPE_OFFSET));
    to->data[to->size - 1] = '\n';
}

static bool has_valid_checksum(const char *line)
{
    if (strlen(line) < NAME_OFFSET)
        return false;
    char digits[DIGEST_DIGITS];
    format_digest(digits, ew_digest_string(line + RECIPE_OFFSET));
    return !memcmp(digits, line, sizeof digits);
}

static const char *after_field(const char *at)
{
    at += strcspn(at, "\t");
    return *at ? at + 1 : at;
}

static ew_digest read_digest(const char **at)
{
    uint64_t halves[2] = {0};
    const char *digits = *at;
    for (int i = 0; i < DIGEST_DIGITS && digits[i]; i++)
        halves[i / 16] = halves[i / 16] << 4 | ((digits[i] + (digits[i] >> 6) * 9U) & 15);
    *at = after_field(digits);
    return (ew_digest){halves[1], halves[0]};
}

static void read_field(buffer *to, const char **at)
{
    for (const char *text = *at;; text += 2) {
        size_t plain = strcspn(text, "\t\\");
        buffer_add(to, text, plain);
        text += plain;
        if (*text != '\\' || !text[1])
            break;
        buffer_add(to, text[1] == 't' ? "\t" : text[1] == 'n' ? "\n" : "\\", 1);
    }
    buffer_add_string(to, "");
    *at = after_field(*at);
}

/* The rest of a field that starts with a digest. */
static void read_after_digest(buffer *to, const char *field)
{
    const char *rest = field + strnlen(field, DIGEST_DIGITS);
    read_field(to, &rest);
}

static void read_warnings(result *to, const char **at)
{
    buffer lines = {0};
    read_field(&lines, at);
    for (char *rest = lines.data, *line; (line = strsep(&rest, "\n"));) {
        if (!*line)
            continue;
        FILE *stream = buffer_stream(&to->parts[PART_MESSAGES]);
        fputc(MESSAGE_WARNING, stream);
        print_safely(stream, line);
        fputc('\0', stream);
        fclose(stream);
    }
    free(lines.data);
}

/* The file may have come from anywhere, and the outputs that it lists may get removed. */
static bool stays_inside(const char *path)
{
    return *path != '/' && strncmp(path, "../", 3) != 0 && !strstr(path, "/../");
}

static bool read_line(result *to, const char *line, const char *prefix)
{
    const char *at = after_field(line + NAME_OFFSET);
    read_after_digest(&to->parts[PART_ASSETS], at);
    to->fingerprint = read_digest(&at);
    to->outcome = *at == *outcome_name(OUTCOME_OK) ? OUTCOME_OK : OUTCOME_INCOMPLETE;
    at = after_field(at);
    read_field(&to->parts[PART_LABELS], &at);
    read_field(&to->parts[PART_LABELS], &at);
    read_warnings(to, &at);
    buffer *outputs = &to->parts[PART_OUTPUTS];
    while (*at) {
        read_after_digest(&to->parts[PART_CAPTIONS], at);
        ew_digest digest = read_digest(&at);
        buffer_add(&to->parts[PART_DIGESTS], &digest, sizeof digest);
        if (!stays_inside(at))
            return false;
        buffer_add(outputs, prefix, strlen(prefix));
        read_field(outputs, &at);
    }
    return outputs->size;
}

static ew_digest digest_field(const char *at)
{
    return ew_digest_of(at, strcspn(at, "\t"));
}

static ew_digest digest_as_field(const char *text)
{
    buffer field = {0};
    add_escaped(&field, text);
    buffer_add_string(&field, "");
    ew_digest digest = digest_field(field.data);
    free(field.data);
    return digest;
}

static const char *first_output(const char *line)
{
    const char *at = line + NAME_OFFSET;
    for (int field = 0; field < 6; field++)
        at = after_field(at);
    return at;
}

/* ---- The file ---- */

/* As a list of strings, one for each line. */
static buffer read_lines(int descriptor)
{
    buffer text = {0};
    struct stat info;
    if (descriptor < 0 || fstat(descriptor, &info) || !S_ISREG(info.st_mode))
        return text;
    text.data = must(malloc((size_t)info.st_size + 1));
    ssize_t size = pread(descriptor, text.data, (size_t)info.st_size, 0);
    if (size < (ssize_t)strlen(HEADER) || memcmp(text.data, HEADER, strlen(HEADER)) != 0)
        return text;
    text.size = (size_t)size + 1;
    text.data[size] = '\0';
    for (char *end = text.data; (end = memchr(end, '\n', (size_t)(text.data + size - end)));)
        *end = '\0';
    return text;
}

/* Another run may replace the file while this one waits for the lock. Where there are no locks,
 * the worst is that entries are lost. */
static int open_locked(const char *path)
{
    for (;;) {
        int descriptor = open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
        struct stat held, named;
        if (descriptor < 0 || flock(descriptor, LOCK_EX) || fstat(descriptor, &held) ||
            stat(path, &named) || held.st_ino == named.st_ino)
            return descriptor;
        close(descriptor);
    }
}

state *state_open(const char *prefix, ew_digest recipe)
{
    state *opened = must(calloc(1, sizeof *opened));
    opened->prefix = must(strdup(prefix));
    opened->path = format_string("%s" STATE_FILE_NAME, prefix);
    opened->recipe = recipe;
    int descriptor = open(opened->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    opened->text = read_lines(descriptor);
    if (descriptor >= 0)
        close(descriptor);
    char digits[DIGEST_DIGITS];
    format_digest(digits, recipe);
    FOR_EACH_STRING (line, opened->text)
        if (has_valid_checksum(line) && !memcmp(line + RECIPE_OFFSET, digits, sizeof digits))
            map_put(&opened->lines, digest_field(line + NAME_OFFSET), line);
    return opened;
}

bool state_knows_recipe(const state *state)
{
    return state->lines.entries.count;
}

bool state_lookup(result *earlier, const state *state, const char *input_name)
{
    if (!state->lines.entries.count)
        return false;
    const char *line = map_get(&state->lines, digest_as_field(input_name));
    return line && read_line(earlier, line, state->prefix);
}

static void index_files(state *state)
{
    map_put(&state->files, ew_digest_string(""), state);
    FOR_EACH_STRING (line, state->text)
        for (const char *at = has_valid_checksum(line) ? first_output(line) : ""; *at;
             at = after_field(after_field(at)))
            map_put(&state->files, digest_field(after_field(at)), at);
}

/* Where the last line that lists the file has its digest, or NULL. */
static const char *find_output(state *state, const char *path)
{
    if (!state->text.size)
        return NULL;
    if (!state->files.entries.count)
        index_files(state);
    return map_get(&state->files, digest_as_field(path + strlen(state->prefix)));
}

bool state_lists(state *state, const char *path)
{
    return find_output(state, path);
}

bool state_is_unmodified(state *state, const char *path)
{
    const char *field = find_output(state, path);
    return field && file_has_digest(path, read_digest(&field));
}

bool state_lookup_by_output(result *earlier, state *state, const char *path, const char *input_name)
{
    const char *field = find_output(state, path);
    if (!field)
        return false;
    const char *before = memrchr(state->text.data, '\0', (size_t)(field - state->text.data));
    const char *line = before + 1; /* the header comes first */
    return ew_digest_equal(digest_field(line + NAME_OFFSET), digest_as_field(input_name)) &&
           read_line(earlier, line, state->prefix);
}

void state_record(state *state, const char *input_name, const result *result)
{
    add_line(&state->pending, state, input_name, result);
}

static bool write_whole(int descriptor, const char *bytes, size_t size)
{
    ssize_t count = write(descriptor, bytes, size);
    if (count >= 0 && (size_t)count < size)
        errno = ENOSPC;
    return count == (ssize_t)size;
}

/* A line's end goes first, in case a killed run left half a line. */
static bool append(int descriptor, buffer lines)
{
    char header[sizeof HEADER] = "";
    bool has_header = pread(descriptor, header, strlen(HEADER), 0) > 0 && !strcmp(header, HEADER);
    if (!has_header &&
        (ftruncate(descriptor, 0) || !write_whole(descriptor, HEADER, strlen(HEADER))))
        return false;
    return write_whole(descriptor, "\n", 1) && write_whole(descriptor, lines.data, lines.size);
}

bool state_flush(state *state)
{
    if (!state->pending.size)
        return true;
    int descriptor = open_locked(state->path);
    if (descriptor < 0)
        return false;
    bool written = append(descriptor, state->pending);
    int cause = errno;
    close(descriptor);
    errno = cause;
    state->changed = true;
    if (written)
        state->pending.size = 0;
    return written;
}

/* ---- Dropping old entries ---- */

static bool is_missing(const state *state, const char *field)
{
    buffer path = {0};
    buffer_add(&path, state->prefix, strlen(state->prefix));
    read_field(&path, &field);
    bool missing = access(path.data, F_OK) && errno == ENOENT;
    free(path.data);
    return missing;
}

/* Called from the last line to the first. `later` holds the inputs seen so far, and the digest
 * that each output has last been given. */
static bool is_obsolete(const state *state, const char *line, digest_map *later)
{
    const char *name = line + NAME_OFFSET;
    ew_digest input = ew_digest_chain(digest_field(name), line + RECIPE_OFFSET, DIGEST_DIGITS);
    bool replaced = map_put(later, input, line);
    const char *first = first_output(line);
    for (const char *at = first; *at; at = after_field(after_field(at))) {
        ew_digest path = digest_field(after_field(at));
        const char *newer = map_get(later, path);
        if (!newer) {
            newer = at == first && is_missing(state, after_field(at)) ? "none" : at;
            map_put(later, path, newer);
        }
        replaced |= strncmp(newer, at, DIGEST_DIGITS) != 0;
    }
    return replaced;
}

static int compare_lines(const void *left, const void *right)
{
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    int order = strcmp(a + NAME_OFFSET, b + NAME_OFFSET);
    return order ? order : strcmp(a + RECIPE_OFFSET, b + RECIPE_OFFSET);
}

static string_list current_lines(const state *state, buffer text)
{
    string_list all = {0}, current = {0};
    FOR_EACH_STRING (line, text)
        if (has_valid_checksum(line))
            string_list_add(&all, line);
    digest_map later = {0};
    for (size_t i = all.count; i--;)
        if (!is_obsolete(state, all.items[i], &later))
            string_list_add(&current, all.items[i]);
    if (current.count)
        qsort(current.items, current.count, sizeof *current.items, compare_lines);
    map_free(&later);
    free(all.items);
    return current;
}

/* If this fails, the file is only longer than it need be. */
static void compact(const state *state)
{
    int descriptor = open_locked(state->path);
    buffer text = read_lines(descriptor);
    string_list lines = current_lines(state, text);
    output *file = NULL;
    ew_error error;
    if (lines.count && output_open(&file, state->path, NAMED_BY_PROGRAM, &error) == EW_OK) {
        fputs(HEADER, file->stream);
        for (size_t i = 0; i < lines.count; i++)
            fprintf(file->stream, "%s\n", lines.items[i]);
        output_commit(file, &error);
    }
    output_free(file);
    free(lines.items);
    free(text.data);
    if (descriptor >= 0)
        close(descriptor);
}

void state_close(state *state, bool is_quiet)
{
    if (!state)
        return;
    if (!state_flush(state) && !is_quiet) {
        char *text = format_string("%s; the next run will redo this one's work", strerror(errno));
        print_message(stderr, state->path, "warning", text);
        free(text);
    }
    if (state->changed)
        compact(state);
    map_free(&state->lines);
    map_free(&state->files);
    free(state->pending.data);
    free(state->text.data);
    free(state->path);
    free(state->prefix);
    free(state);
}
