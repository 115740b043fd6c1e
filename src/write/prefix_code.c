/* Huffman's algorithm, with two queues. Where a word would be too long, rare symbols are counted as
 * more common until none is. */
#include "write/prefix_code.h"

#include <stdlib.h>

#define LONGEST_WORD 15

/* The lengths of a code's words are themselves coded, with symbols for runs of zeros. */
#define LENGTH_SYMBOLS 19
#define LONGEST_LENGTH_WORD 7
#define FEW_ZEROS 17  /* 3 to 10 */
#define MANY_ZEROS 18 /* 11 to 138 */

static int compare_leaves(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* A leaf has its count above its symbol, and they are sorted. Returns the greatest length. */
static int find_lengths(ew_prefix_code *code, const uint64_t *leaves, size_t count, uint64_t floor)
{
    uint32_t weights[2 * EW_MOST_SYMBOLS] = {0};
    uint16_t parents[2 * EW_MOST_SYMBOLS] = {0};
    for (size_t i = 0; i < count; i++)
        weights[i] = (uint32_t)(leaves[i] >> 16 > floor ? leaves[i] >> 16 : floor);
    size_t root = 2 * count - 2;
    for (size_t leaf = 0, branch = count, made = count; made <= root; made++)
        for (int side = 0; side < 2; side++) {
            bool takes_leaf = leaf < count && (branch == made || weights[leaf] <= weights[branch]);
            size_t child = takes_leaf ? leaf++ : branch++;
            weights[made] += weights[child];
            parents[child] = (uint16_t)made;
        }
    uint8_t depths[2 * EW_MOST_SYMBOLS] = {0};
    for (size_t i = root; i--;)
        depths[i] = depths[parents[i]] + 1;
    for (size_t i = 0; i < count; i++)
        code->lengths[(uint16_t)leaves[i]] = depths[i];
    return depths[0];
}

/* Words are written from their first bit, so they are kept reversed. */
static void assign_words(ew_prefix_code *code, uint32_t symbol_count)
{
    uint32_t of_length[LONGEST_WORD + 1] = {0}, next[LONGEST_WORD + 1] = {0};
    for (uint32_t symbol = 0; symbol < symbol_count; symbol++)
        of_length[code->lengths[symbol]]++;
    for (int length = 2; length <= LONGEST_WORD; length++)
        next[length] = 2 * (next[length - 1] + of_length[length - 1]);
    for (uint32_t symbol = 0; symbol < symbol_count; symbol++) {
        uint32_t word = next[code->lengths[symbol]]++, reversed = 0;
        for (int bit = 0; bit < code->lengths[symbol]; bit++)
            reversed = reversed << 1 | (word >> bit & 1);
        code->words[symbol] = (uint16_t)reversed;
    }
}

/* Unused symbols make up the two that a code needs. */
static void build(ew_prefix_code *code, uint32_t symbol_count, int longest)
{
    uint64_t leaves[EW_MOST_SYMBOLS];
    size_t count = 0;
    for (uint32_t symbol = 0; symbol < symbol_count; symbol++)
        if (code->counts[symbol])
            leaves[count++] = (uint64_t)code->counts[symbol] << 16 | symbol;
    for (uint32_t symbol = 0; count < 2; symbol++)
        if (!code->counts[symbol])
            leaves[count++] = symbol;
    qsort(leaves, count, sizeof *leaves, compare_leaves);
    for (uint64_t floor = 1; find_lengths(code, leaves, count, floor) > longest;)
        floor *= 2;
    assign_words(code, symbol_count);
}

/* The symbol for the lengths from there on, and how many it stands for. */
static uint32_t next_length_symbol(uint32_t *taken, const uint8_t *lengths, uint32_t left)
{
    uint32_t zeros = 0;
    while (zeros < left && zeros < 138 && !lengths[zeros])
        zeros++;
    *taken = zeros < 3 ? 1 : zeros;
    return zeros < 3 ? *lengths : zeros < 11 ? FEW_ZEROS : MANY_ZEROS;
}

static void write_lengths(ew_bit_writer *writer, const uint8_t *lengths, uint32_t count)
{
    static const uint8_t order[LENGTH_SYMBOLS] = {17, 18, 0, 1,  2,  3,  4,  5,  16, 6,
                                                  7,  8,  9, 10, 11, 12, 13, 14, 15};
    ew_prefix_code code = {0};
    for (uint32_t at = 0, taken; at < count; at += taken)
        code.counts[next_length_symbol(&taken, lengths + at, count - at)]++;
    build(&code, LENGTH_SYMBOLS, LONGEST_LENGTH_WORD);
    ew_put_bits(writer, LENGTH_SYMBOLS - 4, 4);
    for (int i = 0; i < LENGTH_SYMBOLS; i++)
        ew_put_bits(writer, code.lengths[order[i]], 3);
    ew_put_bits(writer, false, 1); /* the list does not end early */
    for (uint32_t at = 0, taken; at < count; at += taken) {
        uint32_t symbol = next_length_symbol(&taken, lengths + at, count - at);
        ew_put_symbol(writer, &code, symbol);
        if (symbol == FEW_ZEROS)
            ew_put_bits(writer, taken - 3, 3);
        if (symbol == MANY_ZEROS)
            ew_put_bits(writer, taken - 11, 7);
    }
}

void ew_prefix_code_write(ew_bit_writer *writer, ew_prefix_code *code, uint32_t symbol_count)
{
    uint32_t used = 0, last = 0;
    for (uint32_t symbol = 0; symbol < symbol_count; symbol++)
        if (code->counts[symbol]) {
            used++;
            last = symbol;
        }
    bool is_simple = used <= 1 && last <= UINT8_MAX; /* its one symbol then takes no bits */
    ew_put_bits(writer, is_simple, 1);
    if (is_simple) {
        ew_put_bits(writer, 0, 1);    /* there is no second symbol */
        ew_put_bits(writer, true, 1); /* the first has eight bits */
        ew_put_bits(writer, last, 8);
        return;
    }
    build(code, symbol_count, LONGEST_WORD);
    write_lengths(writer, code->lengths, symbol_count);
}
