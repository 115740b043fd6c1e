/* Parses the !TEXMAP meta-command, with a stack for nested textures. material.c projects them. */
#include "base/vec.h"
#include "read/ldraw/parser.h"

/* A name in double quotes may hold blanks, and a backslash escapes the next character. */
static ew_status read_image_name(ew_bytes *name, ew_arena *scratch, const char **at)
{
    *at = ew_skip_blanks(*at);
    if (**at != '"') {
        *name = ew_next_token(at);
        return EW_OK;
    }
    char *text;
    EW_NEW(text, scratch, (size_t)(ew_find_line_end(*at) - *at));
    size_t length = 0;
    const char *from = *at + 1;
    for (; !ew_is_line_end(*from) && *from != '"'; from++) {
        from += *from == '\\' && (from[1] == '"' || from[1] == '\\');
        text[length++] = *from;
    }
    *at = from + (*from == '"');
    *name = (ew_bytes){text, length};
    return EW_OK;
}

static bool read_projection(ew_texmap *map, const char **at)
{
    int method = ew_token_index(ew_next_token(at), "PLANAR|CYLINDRICAL|SPHERICAL", EW_EXACT_CASE);
    if (method < 0)
        return false;
    map->method = method;
    for (ew_vec3 *point = map->point; point < map->point + 3; point++)
        if (!ew_next_number(&point->x, at) || !ew_next_number(&point->y, at) ||
            !ew_next_number(&point->z, at))
            return false;
    int angle_count = map->method == EW_SPHERICAL ? 2 : map->method == EW_CYLINDRICAL;
    for (int i = 0; i < angle_count; i++)
        if (!ew_next_number(&map->degrees[i], at) || map->degrees[i] == 0)
            return false;
    return ew_length(ew_area_normal(map->point[0], map->point[1], map->point[2])) > 0;
}

/* A texmap that cannot be read has no image, and so its fallback is drawn. */
static ew_status start_texmap(ew_parser *parser, const char *at)
{
    ew_block_state *now = &parser->now;
    if (now->texmap_depth++ >= EW_MAX_TEXMAP_NESTING)
        return EW_PARSER_LOSE(parser, "textures nest deeper than the limit of %d",
                              EW_MAX_TEXMAP_NESTING);
    ew_texmap map = {.image = EW_NONE, .outer = now->section, .line = parser->line};
    ew_bytes name = {0};
    if (read_projection(&map, &at))
        EW_TRY(read_image_name(&name, parser->scratch, &at));
    if (name.size)
        EW_TRY(ew_parser_name(&map.image, parser, name, true));
    else
        EW_TRY(EW_PARSER_WARN(parser, "this !TEXMAP line is not understood; no image is drawn"));
    if (name.size && ew_token_is(ew_next_token(&at), "GLOSSMAP"))
        EW_TRY(EW_PARSER_WARN(parser, "the gloss map is ignored"));
    now->outer_sections[now->texmap_depth - 1] = now->section;
    now->section = (uint32_t)parser->texmaps.count * EW_SECTION_KINDS + EW_SECTION_TEXTURED;
    EW_PUSH(parser->texmaps, parser->scratch, map);
    return EW_OK;
}

void ew_parser_end_texmap(ew_parser *parser)
{
    ew_block_state *now = &parser->now;
    now->texmap_for_next = false;
    if (now->texmap_depth && --now->texmap_depth < EW_MAX_TEXMAP_NESTING)
        now->section = now->outer_sections[now->texmap_depth];
}

ew_status ew_parse_texmap(ew_parser *parser, const char *at)
{
    ew_block_state *now = &parser->now;
    ew_bytes action = ew_next_token(&at);
    if (ew_token_is(action, "START") || ew_token_is(action, "NEXT")) {
        now->texmap_for_next = ew_token_is(action, "NEXT");
        return start_texmap(parser, at);
    }
    if (ew_token_is(action, "END"))
        ew_parser_end_texmap(parser);
    else if (ew_token_is(action, "FALLBACK") && now->section != EW_NONE)
        now->section += EW_SECTION_FALLBACK - now->section % EW_SECTION_KINDS;
    else
        return EW_PARSER_WARN(parser, "this !TEXMAP line is out of place, and is ignored");
    return EW_OK;
}
