/* The tokeniser of OBJ, MTL, PLY and STL, over padded text. Unlike LDraw's, it takes any control
 * character as a blank, and has "#" comments and lines continued by a backslash. */
#ifndef EW_READ_FORMATS_SCANNER_H
#define EW_READ_FORMATS_SCANNER_H

#include "base/number.h"
#include "base/token.h"

typedef struct {
    const char *at; /* never moves past a NUL */
    size_t line;    /* from 1 */
} ew_scanner;

/* Decodes the text, and refuses one that holds a NUL anywhere but at its end. */
ew_status ew_scan_start(ew_scanner *scanner, ew_bytes bytes, ew_arena *arena, const char *path,
                        ew_error *error);

/* Says why a token, which may be empty, is not the number that should stand there. */
void ew_scan_describe(ew_error *error, const ew_scanner *scanner, ew_bytes token, const char *path);

/* The rest of the line without blanks at either end. */
ew_bytes ew_scan_rest(ew_scanner *scanner);

static inline bool ew_ends_line(char c)
{
    return c == '\n' || c == '\r' || c == '\0';
}

static inline bool ew_ends_token(char c)
{
    return (unsigned char)c <= ' ';
}

/* Moves past the next LF, CRLF or CR. False at the end of the text. */
static inline bool ew_scan_next_line(ew_scanner *scanner)
{
    const char *at = scanner->at;
    if (!ew_ends_line(*at))
        at += strcspn(at, "\r\n");
    scanner->at = at;
    if (!*at)
        return false;
    scanner->at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    scanner->line++;
    return true;
}

/* Skips blanks, and a backslash that joins two lines. Returns the character that follows. */
static inline char ew_scan_blanks(ew_scanner *scanner)
{
    for (;;) {
        const char *at = scanner->at;
        while (*at == ' ' || (ew_ends_token(*at) && !ew_ends_line(*at)))
            at++;
        scanner->at = at;
        if (*at != '\\' || !ew_ends_line(at[1]) || !ew_scan_next_line(scanner))
            return *scanner->at;
    }
}

/* Skips line ends too. False at the end of the text. */
static inline bool ew_scan_space(ew_scanner *scanner)
{
    while (ew_ends_line(ew_scan_blanks(scanner)))
        if (!ew_scan_next_line(scanner))
            return false;
    return true;
}

/* Whether anything but a comment is left on the line. */
static inline bool ew_scan_has_more(ew_scanner *scanner)
{
    char c = ew_scan_blanks(scanner);
    return !ew_ends_line(c) && c != '#';
}

/* Empty at the end of the line. */
static inline ew_bytes ew_scan_token(ew_scanner *scanner)
{
    ew_scan_blanks(scanner);
    ew_bytes token = {scanner->at, 0};
    while (!ew_ends_token(token.data[token.size]))
        token.size++;
    scanner->at += token.size;
    return token;
}

/* Reads the next token if all of it is a number. */
static inline bool ew_scan_number(double *value, ew_scanner *scanner)
{
    ew_scan_blanks(scanner);
    const char *end = ew_number_parse(value, scanner->at);
    if (!end || !(ew_ends_token(*end) || *end == '#' || *end == '\\'))
        return false;
    scanner->at = end;
    return true;
}

/* The rare path of ew_scan_value. */
ew_status ew_scan_unusual_value(double *value, ew_scanner *scanner, const char *path,
                                ew_error *error);

/* Reads a number that must come next, on this line or a later one. "nan" and "inf" give NaN. */
static inline ew_status ew_scan_value(double *value, ew_scanner *scanner, const char *path,
                                      ew_error *error)
{
    const char *end = ew_number_parse(value, scanner->at + (*scanner->at == ' '));
    if (!end || !ew_ends_token(*end))
        return ew_scan_unusual_value(value, scanner, path, error);
    scanner->at = end;
    return EW_OK;
}

/* These read as many numbers as there are, up to `most`, and return their count. */
static inline int ew_scan_doubles(double *values, int most, ew_scanner *scanner)
{
    int count = 0;
    while (count < most && ew_scan_has_more(scanner) && ew_scan_number(&values[count], scanner))
        count++;
    return count;
}

static inline int ew_scan_floats(float *values, int most, ew_scanner *scanner)
{
    int count = 0;
    for (double value; count < most && ew_scan_doubles(&value, 1, scanner);)
        values[count++] = (float)value;
    return count;
}

#endif
