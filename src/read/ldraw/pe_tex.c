/* Parses the prints of BrickLink Studio and its Part Designer, which print.c places:
 *
 *     0 PE_TEX_PATH -1 | INDEX...
 *     0 PE_TEX_INFO [X Y Z A B C D E F G H I MIN_U MIN_V MAX_U MAX_V] BASE64
 *     3 | 4 COLOUR POINT... UV...
 *
 * PE_TEX_NEXT_SHEAR says that the next box allows for the shear of its target. Studio has to be
 * told, since it keeps shears apart from placements; we keep whole matrices, and need not. */
#include "base/text.h"
#include "read/ldraw/parser.h"

#define BOX_NUMBERS 16

ew_status ew_parse_print_path(ew_parser *parser, const char *at)
{
    uint32_t steps[EW_MAX_NESTING], length = 0;
    for (ew_bytes token; (token = ew_next_token(&at)).size && !ew_token_is(token, "-1"); length++)
        if (length == EW_COUNT(steps) || !ew_token_unsigned(&steps[length], token, 10)) {
            steps[0] = EW_NONE; /* which leads nowhere */
            length = 1;
            break;
        }
    parser->now.next_print.path_length = length;
    EW_NEW_COPY(parser->now.next_print.path, parser->arena, steps, length);
    return EW_OK;
}

static int read_some_numbers(float *numbers, int most, const char **at)
{
    int count = 0;
    for (const char *next = *at; count < most && ew_next_number(&numbers[count], &next); count++)
        *at = next;
    return count;
}

ew_status ew_parse_print(ew_parser *parser, const char *at)
{
    float n[BOX_NUMBERS] = {0};
    int count = read_some_numbers(n, BOX_NUMBERS, &at);
    ew_bytes text = ew_rest_of_line(&at);
    if (!text.size || (count && (count < BOX_NUMBERS || n[12] == n[14] || n[13] == n[15])))
        return EW_PARSER_LOSE(parser, "this PE_TEX_INFO is not understood; its print is left out");
    ew_print print = parser->now.next_print;
    print.has_box = count;
    print.box = ew_affine_of_ldraw(n);
    print.min = (ew_uv){n[12], n[13]};
    print.max = (ew_uv){n[14], n[15]};
    print.line = parser->line;
    if (!parser->names_only) {
        char *image;
        EW_ALLOCATED(image, ew_padded_alloc(parser->arena, text.size));
        print.image = (ew_bytes){image, ew_base64_decode(image, text)};
    }
    EW_PUSH(parser->prints, parser->scratch, print);
    return EW_OK;
}

/* Studio's v runs upwards. It may fill the places of a face that has no coordinates with zeros. */
ew_status ew_parse_uvs(ew_parser *parser, uint32_t *points, int count, const char *at)
{
    float numbers[8] = {0};
    if (read_some_numbers(numbers, 2 * count, &at) < 2 * count || ew_next_token(&at).size)
        return EW_PARSER_WARN(parser, "what follows the last point is ignored");
    for (int i = 0; i < 2 * count; i++)
        parser->now.has_uvs |= numbers[i] != 0;
    for (size_t k = 0; parser->now.has_uvs && k < (size_t)count; k++) {
        while (parser->uvs.count < parser->points.count)
            EW_PUSH(parser->uvs, parser->scratch, (ew_uv){0});
        EW_PUSH(parser->uvs, parser->scratch, (ew_uv){numbers[2 * k], 1 - numbers[2 * k + 1]});
        ew_vec3 point = parser->points.items[points[k]];
        points[k] = (uint32_t)parser->points.count;
        EW_PUSH(parser->points, parser->scratch, point);
    }
    return EW_OK;
}
