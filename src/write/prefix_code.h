/* Canonical Huffman codes, as WebP's lossless format stores them. */
#ifndef EW_WRITE_PREFIX_CODE_H
#define EW_WRITE_PREFIX_CODE_H

#include "base/status.h"

#include <string.h>

#define EW_MOST_SYMBOLS 1304 /* of green, with a cache of 1,024 colours */

/* Bytes are filled from their lowest bit. There must be room for 8 more than are written. */
typedef struct {
    char *at;
    uint64_t bits;
    int bit_count; /* below 8 */
} ew_bit_writer;

/* At most 32. The byte at `at` always holds those that do not fill one yet. */
static inline void ew_put_bits(ew_bit_writer *writer, uint32_t value, int count)
{
    writer->bits |= (uint64_t)value << writer->bit_count;
    count += writer->bit_count;
    memcpy(writer->at, &writer->bits, sizeof writer->bits);
    writer->at += count / 8;
    writer->bits >>= count & ~7;
    writer->bit_count = count % 8;
}

/* Zero it, and count the symbols; write the code; then put them. */
typedef struct {
    uint32_t counts[EW_MOST_SYMBOLS];
    uint16_t words[EW_MOST_SYMBOLS];
    uint8_t lengths[EW_MOST_SYMBOLS];
} ew_prefix_code;

/* Builds the code for an alphabet of that size, and writes it in at most this many bytes. */
#define EW_MOST_CODE_BYTES EW_MOST_SYMBOLS
void ew_prefix_code_write(ew_bit_writer *writer, ew_prefix_code *code, uint32_t symbol_count);

static inline void ew_put_symbol(ew_bit_writer *writer, const ew_prefix_code *code, uint32_t symbol)
{
    ew_put_bits(writer, code->words[symbol], code->lengths[symbol]);
}

#endif
