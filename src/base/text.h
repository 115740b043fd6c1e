/* Text encodings: UTF-8, UTF-16, Windows-1252, base64 and URL escapes; and Unicode case folding
 * of names. */
#ifndef EW_BASE_TEXT_H
#define EW_BASE_TEXT_H

#include "base/file.h"

/* Drops a UTF-8 byte-order mark, and turns UTF-16 that has one into padded UTF-8. */
ew_status ew_text_decode(ew_bytes *text, ew_arena *arena, const char *name, ew_error *error);

/* Whether it ends in a disk block of zeros, as a file does if saving it was interrupted. */
bool ew_text_is_unfinished(ew_bytes text);
#define EW_UNFINISHED_TEXT "ends in zero bytes, so it seems to be only partly saved"

bool ew_text_is_utf8(const char *text, size_t length);

/* A string in valid UTF-8: the text itself, else the text read as Windows-1252. NULL when memory
 * runs out. */
char *ew_text_utf8(ew_arena *arena, const char *text, size_t length);

/* The form in which names of files are compared: case folded, composed, with forward slashes and
 * single blanks. NULL when memory runs out. */
char *ew_text_fold(ew_arena *arena, const char *text, size_t length);

/* Decodes base64 (RFC 4648) and returns the size, which is at most that of the text, or 0 if the
 * text is damaged. Spaces and tabs are skipped, and the padding may be missing. */
size_t ew_base64_decode(char *to, ew_bytes text);

/* Decodes URL escapes and returns the size, which is at most that of the text. A '%' that starts no
 * escape stands for itself. */
size_t ew_percent_decode(char *to, ew_bytes text);

#endif
