/* Finds what a mistyped word was meant to be. */
#ifndef EW_CLI_SUGGEST_H
#define EW_CLI_SUGGEST_H

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *best; /* NULL while no word is close enough */
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *guess, const char *word);

/* "; did you mean '<prefix><best>'?" or "". Valid until the next call. */
const char *suggestion_text(const suggestion *guess, const char *prefix);

#endif
