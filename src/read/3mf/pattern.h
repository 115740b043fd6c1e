/* Nearly all of a 3MF is runs of empty elements that differ only in their values. Once Expat has
 * accepted one, its text between the values is a pattern. Whatever follows it directly and matches,
 * with values that need no decoding, is well formed and has the same names. */
#ifndef EW_READ_3MF_PATTERN_H
#define EW_READ_3MF_PATTERN_H

#include "read/3mf/xml.h"

/* The longest text of a pattern. So many zero bytes must follow the text that is matched. */
#define EW_PATTERN_SIZE 256

#define EW_PATTERN_VALUES 12

typedef struct {
    ew_xml_tag tag;
    uint32_t value_count, line_count;
    uint8_t slots[EW_PATTERN_VALUES];     /* of the values; EW_XML_ATTRIBUTE_COUNT if unknown */
    uint8_t sizes[EW_PATTERN_VALUES + 1]; /* of the text before each value, and after the last */
    char text[EW_PATTERN_SIZE + sizeof(uint64_t)];
} ew_pattern;

/* Completes a pattern that has its tag, value count and slots, from the tag's text and the white
 * space before that. False unless it is an empty element in plain ASCII, with just those values. */
bool ew_pattern_learn(ew_pattern *pattern, ew_bytes text);

/* Returns the end of a match at the start of the text, or NULL. A match points `values` at the
 * values, which get a NUL in place of their closing quotes. */
char *ew_pattern_match(const char **values, const ew_pattern *pattern, char *text);

#endif
