/* Tells STEP (ISO 10303-21) and IGES by their first and last records. Open CASCADE would take a
 * file that is cut short for a whole one, or fail with no cause. */
#include "read/brep/exchange_text.h"

#include "base/text.h"
#include "base/token.h"

#define BLANKS " \t\r\n"
#define STEP_START "ISO-10303-21"
#define STEP_END "END-ISO-10303-21"

#define IGES_SECTION_COLUMN 72
#define IGES_SEQUENCE_DIGITS 7

static const char *skip_blanks_and_comments(const char *at)
{
    for (;;) {
        at += strspn(at, BLANKS);
        const char *end = strncmp(at, "/*", 2) ? NULL : strstr(at + 2, "*/");
        if (!end)
            return at;
        at = end + 2;
    }
}

ew_status ew_step_text(ew_bytes *text, ew_arena *arena, const char *path, ew_error *error)
{
    EW_TRY(ew_text_decode(text, arena, path, error));
    const char *start = skip_blanks_and_comments(text->data);
    if (!ew_starts_with_nocase(start, ew_token_of(STEP_START)))
        return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0, "is not a STEP file: %s",
                          *start == '<' ? "it is XML, and only the text form of STEP is read"
                                        : "it does not start with " STEP_START);
    const char *end = NULL;
    for (const char *at = text->data + text->size; !end && at > start; at--)
        if (ew_starts_with_nocase(at, ew_token_of(STEP_END)))
            end = at + strlen(STEP_END);
    if (!end)
        return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0, "is cut short: it has no " STEP_END);
    *text = (ew_bytes){start, (size_t)(end - start)};
    if (ew_text_is_utf8(text->data, text->size))
        return EW_OK;
    EW_ALLOCATED(text->data, ew_text_utf8(arena, text->data, text->size));
    text->size = strlen(text->data);
    return EW_OK;
}

bool ew_step_may_name_files(ew_bytes text)
{
    return strcasestr(text.data, "DOCUMENT");
}

/* Whether a text ends with the terminate record's letter and its number. */
static bool ends_iges(ew_bytes text)
{
    size_t end = text.size;
    while (end && (unsigned char)text.data[end - 1] <= ' ')
        end--;
    for (int digits = 0; end && digits < IGES_SEQUENCE_DIGITS; digits++)
        end -= strchr(" 01", text.data[end - 1]) != NULL;
    return end && text.data[end - 1] == 'T';
}

ew_status ew_iges_text(ew_bytes *text, ew_arena *arena, const char *path, ew_error *error)
{
    EW_TRY(ew_text_decode(text, arena, path, error));
    bool is_long = strcspn(text->data, "\r\n") > IGES_SECTION_COLUMN;
    const char *section = is_long ? text->data + IGES_SECTION_COLUMN : "";
    if (*section == 'B' || *section == 'C')
        return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0, "is %s IGES, which is not supported",
                          *section == 'B' ? "binary" : "compressed");
    /* Text that is not ASCII pushes the letter to the right. */
    if (strcspn(section, "SG") >= strcspn(section, "\r\n"))
        return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0,
                          "is not an IGES file: its first line has no S in column 73");
    if (!ends_iges(*text))
        return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0, "is cut short: it has no terminate line");
    return EW_OK;
}
