#include "tests/support/zips.h"

#include <string.h>
#include <zip.h>

#define MARK ">>> "
#define MARK_SIZE (sizeof MARK - 1)

static const char *find(const char *at, const char *end, const char *text)
{
    const char *found = memmem(at, (size_t)(end - at), text, strlen(text));
    return found ? found : end;
}

/* libzip refuses some names, such as one that has been used, and those files are left out. */
static void add_file(zip_t *zip, const char *start, const char *end)
{
    const char *line_end = find(start, end, "\n"), *content = line_end + (line_end < end);
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)(line_end - start), start);
    zip_source_t *source = zip_source_buffer(zip, content, (size_t)(end - content), false);
    if (zip_file_add(zip, name, source, 0) < 0)
        zip_source_free(source);
}

bool write_zip(const char *path, ew_bytes listing)
{
    zip_t *zip = zip_open(path, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    if (!zip)
        return false;
    const char *start = listing.size ? listing.data : "", *end = start + listing.size;
    for (const char *at = find(start, end, MARK); at < end;) {
        const char *next = find(at, end, "\n" MARK);
        next += next < end;
        add_file(zip, at + MARK_SIZE, next);
        at = next;
    }
    if (!zip_close(zip))
        return true;
    zip_discard(zip);
    return false;
}
