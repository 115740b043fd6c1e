#include "base/text.h"

#include "base/token.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* No character of the source encodings takes more than three bytes of UTF-8 for each of its own. */
#define MAX_GROWTH 3

/* A byte that the encoding lacks becomes a question mark. */
static ew_status convert(ew_bytes *text, ew_arena *arena, const char *encoding)
{
    size_t room = MAX_GROWTH * text->size;
    char *converted;
    EW_ALLOCATED(converted, ew_padded_alloc(arena, room));
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return errno == ENOMEM ? EW_NO_MEMORY : EW_UNAVAILABLE;
    char *from = (char *)text->data;
    char *to = converted;
    size_t left = text->size;
    size_t unit = strcmp(encoding, "UTF-16") ? 1 : 2;
    while (iconv(converter, &from, &left, &to, &room) == (size_t)-1 && left >= unit) {
        from += unit;
        left -= unit;
        *to++ = '?';
        room--;
    }
    iconv_close(converter);
    memset(to, 0, EW_PADDING);
    *text = (ew_bytes){converted, (size_t)(to - converted)};
    return EW_OK;
}

ew_status ew_text_decode(ew_bytes *text, ew_arena *arena, const char *name, ew_error *error)
{
    if (text->size >= 3 && !memcmp(text->data, "\xEF\xBB\xBF", 3))
        *text = (ew_bytes){text->data + 3, text->size - 3};
    if (text->size < 2 ||
        (memcmp(text->data, "\xFF\xFE", 2) != 0 && memcmp(text->data, "\xFE\xFF", 2) != 0))
        return EW_OK;
    ew_status status = convert(text, arena, "UTF-16");
    if (status == EW_UNAVAILABLE)
        return EW_FAIL_AT(error, status, name, 0, "is UTF-16, which this system's iconv lacks");
    return status;
}

bool ew_text_is_unfinished(ew_bytes text)
{
    return ew_ends_in_zeros(text, 512);
}

static bool is_ascii(const char *text, size_t length)
{
    unsigned char all = 0;
    for (size_t i = 0; i < length; i++)
        all |= (unsigned char)text[i];
    return all < 0x80;
}

bool ew_text_is_utf8(const char *text, size_t length)
{
    if (is_ascii(text, length))
        return true;
    for (size_t i = 0; i < length;) {
        utf8proc_int32_t character;
        utf8proc_ssize_t step = utf8proc_iterate((const utf8proc_uint8_t *)text + i,
                                                 (utf8proc_ssize_t)(length - i), &character);
        if (step < 0)
            return false;
        i += (size_t)step;
    }
    return true;
}

char *ew_text_utf8(ew_arena *arena, const char *text, size_t length)
{
    if (ew_text_is_utf8(text, length))
        return ew_arena_string(arena, text, length);
    ew_bytes bytes = {text, length};
    return convert(&bytes, arena, "WINDOWS-1252") == EW_OK ? (char *)bytes.data : NULL;
}

static char *fold_unicode(ew_arena *arena, const char *text)
{
    utf8proc_uint8_t *mapped;
    utf8proc_ssize_t length =
        utf8proc_map((const utf8proc_uint8_t *)text, 0, &mapped,
                     UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
    if (length < 0)
        return NULL;
    char *folded = ew_arena_string(arena, (const char *)mapped, (size_t)length);
    free(mapped);
    return folded;
}

char *ew_text_fold(ew_arena *arena, const char *text, size_t length)
{
    char *folded = ew_text_utf8(arena, text, length);
    if (folded && !is_ascii(text, length))
        folded = fold_unicode(arena, folded);
    if (!folded)
        return NULL;
    char *to = folded;
    for (const char *from = folded; *from; from++) {
        char c = ew_ascii_lower(*from);
        if (c == '\\')
            c = '/';
        else if (c == '\t')
            c = ' ';
        if (c != ' ' || to == folded || to[-1] != ' ')
            *to++ = c;
    }
    *to = '\0';
    return folded;
}

/* No library that we link has a decoder, and libresolv's would cost every run a library to load. */
size_t ew_base64_decode(char *to, ew_bytes text)
{
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    int8_t digits[256];
    memset(digits, -1, sizeof digits);
    for (int8_t digit = 0; digit < 64; digit++)
        digits[(uint8_t)alphabet[digit]] = digit;
    size_t size = 0, padding = 0;
    unsigned bits = 0, bit_count = 0; /* read, and not yet written */
    for (const char *at = text.data; at < text.data + text.size; at++) {
        if (digits[(uint8_t)*at] < 0 || padding) {
            padding += *at == '=';
            if (*at == '=' || *at == ' ' || *at == '\t')
                continue;
            return 0;
        }
        bits = bits << 6 | (unsigned)digits[(uint8_t)*at];
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            to[size++] = (char)(bits >> bit_count);
        }
    }
    /* A short last group leaves two zero bits for each '=' that it may have. */
    return bit_count < 6 && !(bits & ((1u << bit_count) - 1)) && padding <= bit_count / 2 ? size
                                                                                          : 0;
}

size_t ew_percent_decode(char *to, ew_bytes text)
{
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint32_t byte;
        bool is_escape = text.data[i] == '%' && i + 2 < text.size &&
                         ew_token_unsigned(&byte, (ew_bytes){text.data + i + 1, 2}, 16);
        to[size++] = is_escape ? (char)byte : text.data[i];
        i += is_escape ? 2 : 0;
    }
    return size;
}
