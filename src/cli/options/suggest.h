/* Finds what a mistyped word was meant to be. */
#ifndef EW_CLI_OPTIONS_SUGGEST_H
#define EW_CLI_OPTIONS_SUGGEST_H

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *best; /* NULL while no word is close enough */
    size_t distance;
    char text[72];
} suggestion;

void suggestion_offer(suggestion *guess, const char *word);

/* "; did you mean '<prefix><best>'?" or "". */
const char *suggestion_text(suggestion *guess, const char *prefix);

#endif
