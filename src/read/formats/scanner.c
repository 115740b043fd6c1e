#include "read/formats/scanner.h"

#include "base/text.h"

#include <math.h>

ew_status ew_scan_start(ew_scanner *scanner, ew_bytes bytes, ew_arena *arena, const char *path,
                        ew_error *error)
{
    EW_TRY(ew_text_decode(&bytes, arena, path, error));
    while (bytes.size && !bytes.data[bytes.size - 1])
        bytes.size--;
    if (memchr(bytes.data, 0, bytes.size))
        return EW_FAIL_AT(error, EW_BAD_INPUT, path, 0, "is not text: it holds NUL bytes");
    *scanner = (ew_scanner){bytes.data, 1};
    return EW_OK;
}

void ew_scan_describe(ew_error *error, const ew_scanner *scanner, ew_bytes token, const char *path)
{
    if (!token.size)
        ew_describe(error, path, scanner->line, "%s",
                    *scanner->at ? "a number is missing" : "is cut short");
    else
        ew_describe(error, path, scanner->line, "'%.*s' is not a number%s", EW_SHOWN(token),
                    memchr(token.data, ',', token.size) ? ": it has a decimal comma" : "");
}

ew_bytes ew_scan_rest(ew_scanner *scanner)
{
    ew_scan_blanks(scanner);
    ew_bytes rest = {scanner->at, strcspn(scanner->at, "\r\n")};
    scanner->at += rest.size;
    while (rest.size && ew_ends_token(rest.data[rest.size - 1]))
        rest.size--;
    return rest;
}

ew_status ew_scan_unusual_value(double *value, ew_scanner *scanner, const char *path,
                                ew_error *error)
{
    ew_scan_space(scanner);
    if (ew_scan_number(value, scanner))
        return EW_OK;
    ew_bytes token = ew_scan_token(scanner);
    *value = NAN;
    if (ew_token_in_nocase(token, "nan|-nan|-nan(ind)|inf|-inf"))
        return EW_OK;
    ew_scan_describe(error, scanner, token, path);
    return EW_BAD_INPUT;
}
