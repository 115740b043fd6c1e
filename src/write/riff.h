/* The RIFF container of WebP files. These functions return the end of what they put. */
#ifndef EW_WRITE_RIFF_H
#define EW_WRITE_RIFF_H

#include <string.h>

/* Little-endian. */
static inline char *ew_riff_number(char *to, size_t value, int bytes)
{
    for (int i = 0; i < bytes; i++)
        *to++ = (char)(value >> 8 * i);
    return to;
}

#define EW_RIFF_CHUNK_HEAD 8
#define EW_WEBP_HEAD 12

static inline char *ew_riff_chunk_head(char *to, const char *type, size_t size)
{
    return ew_riff_number(mempcpy(to, type, 4), size, 4);
}

static inline char *ew_webp_head(char *to, size_t file_bytes)
{
    return mempcpy(ew_riff_chunk_head(to, "RIFF", file_bytes - EW_RIFF_CHUNK_HEAD), "WEBP", 4);
}

#endif
