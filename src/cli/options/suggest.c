/* Picks the nearest word by Damerau-Levenshtein distance. */
#include "cli/options/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_WORD 40

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours, whatever the case. */
static size_t edit_distance(const char *typed, size_t rows, const char *word, size_t columns)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (!i || !j)
                continue;
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + !same(typed[i - 1], word[j - 1]));
            if (i > 1 && j > 1 && same(typed[i - 1], word[j - 2]) &&
                same(typed[i - 2], word[j - 1]))
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[rows][columns];
}

void suggestion_offer(suggestion *guess, const char *word)
{
    size_t typed_length = strlen(guess->typed), length = strlen(word);
    if (typed_length > LONGEST_WORD || length > LONGEST_WORD)
        return;
    size_t allowed = (length + 2) / 3;
    size_t distance = edit_distance(guess->typed, typed_length, word, length);
    if (typed_length >= 3 && (strstr(word, guess->typed) || strstr(guess->typed, word)))
        distance = smaller(distance, allowed);
    if (distance <= allowed && (!guess->best || distance < guess->distance)) {
        guess->best = word;
        guess->distance = distance;
    }
}

const char *suggestion_text(suggestion *guess, const char *prefix)
{
    if (!guess->best)
        return "";
    snprintf(guess->text, sizeof guess->text, "; did you mean '%s%s'?", prefix, guess->best);
    return guess->text;
}
