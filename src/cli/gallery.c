#include "cli/gallery.h"

#include "cli/feedback.h"
#include "cli/names.h"
#include "cli/output.h"
#include "cli/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PLACEHOLDER "@PICTURES@"

static const char page[] =
#include "src/cli/gallery.inc"
    ;

static json_t *pictures;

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

void gallery_add(const char *input_name, const result *result)
{
    if (!settings.gallery)
        return;
    if (!pictures)
        pictures = must(json_array());
    char *prefix = output_prefix();
    FOR_EACH_STRING (path, result->parts[PART_OUTPUTS])
        json_array_append_new(
            pictures,
            must(json_pack("[oooo]", url_of(path + strlen(prefix)), json_text(input_name),
                           json_text(result_title(result)), json_text(result_category(result)))));
    free(prefix);
}

/* With no "<" in it, no title can end the script element that holds the list. */
static int add_escaped(const char *json, size_t size, void *html)
{
    for (size_t i = 0; i < size; i++)
        buffer_add(html, json[i] == '<' ? "\\u003c" : &json[i], json[i] == '<' ? 6 : 1);
    return 0;
}

static buffer make_page(void)
{
    buffer html = {0};
    const char *place = strstr(page, PLACEHOLDER), *rest = place + strlen(PLACEHOLDER);
    buffer_add(&html, page, (size_t)(place - page));
    if (pictures)
        json_dump_callback(pictures, add_escaped, &html, JSON_COMPACT);
    else
        buffer_add(&html, "[]", 2);
    buffer_add(&html, rest, strlen(rest));
    return html;
}

static ew_status write_if_changed(const char *path, buffer html, ew_error *error)
{
    ew_digest before;
    if (digest_file(&before, path) && /* a run with no pictures leaves a page as it is */
        (!json_array_size(pictures) || digest_equal(before, digest_bytes(html.data, html.size))))
        return EW_OK;
    output *file;
    TRY(output_open(&file, path, NAMED_BY_PROGRAM, error));
    fwrite(html.data, 1, html.size, file->stream);
    ew_status status = output_commit(file, error);
    output_free(file);
    return status;
}

ew_status gallery_finish(ew_error *error)
{
    if (!settings.gallery)
        return EW_OK;
    char *prefix = output_prefix(), *path = format_string("%s" GALLERY_FILE_NAME, prefix);
    buffer html = make_page();
    ew_status status = write_if_changed(path, html, error);
    json_decref(pictures);
    free(html.data);
    free(path);
    free(prefix);
    return status;
}
