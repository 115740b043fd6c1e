#include "cli/batch/gallery.h"

#include "cli/batch/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PLACEHOLDER "@PICTURES@"

static const char page[] =
#include "src/cli/batch/gallery.inc"
    ;

static json_t *url_of(const char *path)
{
    buffer url = {0};
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        char escape[4];
        snprintf(escape, sizeof escape, "%%%02X", *at);
        if (isalnum(*at) || strchr("/-_.~", *at))
            buffer_add(&url, at, 1);
        else
            buffer_add(&url, escape, 3);
    }
    json_t *string = json_stringn(url.data, url.size);
    free(url.data);
    return string;
}

void gallery_add(json_t *pictures, const char *prefix, const char *input_name, const result *result)
{
    const char *picture = NULL;
    size_t offset = 0;
    FOR_EACH_STRING (path, result->parts[PART_OUTPUTS]) {
        const char *caption = result_next_caption(result, &offset);
        if (is_aov_of(picture, path))
            continue;
        picture = path;
        json_array_append_new(
            pictures, must(json_pack("[ooooo]", url_of(path + strlen(prefix)),
                                     json_text(input_name), json_text(result_title(result)),
                                     json_text(result_category(result)), json_text(caption))));
    }
}

/* With no "<" in it, no title can end the script element that holds the list. */
static int add_escaped(const char *json, size_t size, void *html)
{
    for (size_t i = 0; i < size; i++)
        buffer_add(html, json[i] == '<' ? "\\u003c" : &json[i], json[i] == '<' ? 6 : 1);
    return 0;
}

static ew_status write_if_changed(const char *path, buffer html, bool is_empty, ew_error *error)
{
    ew_digest before;
    if (ew_digest_file(&before, path) && /* a run with no pictures leaves a page as it is */
        (is_empty || ew_digest_equal(before, ew_digest_of(html.data, html.size))))
        return EW_OK;
    output *file;
    EW_TRY(output_open(&file, path, NAMED_BY_PROGRAM, error));
    fwrite(html.data, 1, html.size, file->stream);
    ew_status status = output_commit(file, error);
    output_free(file);
    return status;
}

ew_status gallery_write(const json_t *pictures, const char *prefix, ew_error *error)
{
    char *path = format_string("%s" GALLERY_FILE_NAME, prefix);
    buffer html = {0};
    const char *place = strstr(page, PLACEHOLDER), *rest = place + strlen(PLACEHOLDER);
    buffer_add(&html, page, (size_t)(place - page));
    json_dump_callback(pictures, add_escaped, &html, JSON_COMPACT);
    buffer_add(&html, rest, strlen(rest));
    ew_status status = write_if_changed(path, html, !json_array_size(pictures), error);
    free(html.data);
    free(path);
    return status;
}
