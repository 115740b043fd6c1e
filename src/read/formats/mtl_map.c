/* Parses the options and the name of a map. Names are not quoted, and may look like numbers or
 * options, so each option takes only its own arguments. Some programs put options last. */
#include "read/formats/mtl_map.h"

enum {
    SCALE,
    OFFSET,
    TURBULENCE,
    RANGE,
    CLAMP,
    CHANNEL
};

/* The rest have one argument, and change nothing that we draw. */
#define OPTIONS                                                                                    \
    "-s|-o|-t|-mm|-clamp|-imfchan|-blendu|-blendv|-bm|-boost|-cc|-colorspace|-texres|-type"

static bool is_number(double *value, ew_bytes token)
{
    return token.size && ew_number_parse(value, token.data) == token.data + token.size &&
           isfinite((float)*value);
}

/* Those that are not given keep their values. Until there is a name, the last token is that. */
static void read_numbers(float *values, int most, ew_scanner *line, bool has_name)
{
    for (int i = 0; i < most; i++) {
        ew_scanner next = *line;
        double value;
        if (!is_number(&value, ew_scan_token(&next)) || (!has_name && !ew_scan_has_more(&next)))
            return;
        values[i] = (float)value;
        *line = next;
    }
}

static void read_option(ew_mtl_map *map, int option, ew_scanner *line, bool has_name)
{
    float values[3] = {option == SCALE, option == SCALE || option == RANGE};
    if (option <= RANGE)
        read_numbers(values, option == RANGE ? 2 : 3, line, has_name);
    if (option == SCALE || option == OFFSET)
        memcpy(option == SCALE ? map->frame.scale : map->frame.offset, values, 2 * sizeof *values);
    if (option == RANGE) {
        map->base = values[0];
        map->gain = values[1];
    }
    ew_scanner next = *line;
    ew_bytes word = ew_scan_token(&next);
    if (option <= RANGE || (!has_name && !ew_scan_has_more(&next)))
        return;
    *line = next;
    if (option == CLAMP)
        map->is_clamped = ew_token_in_nocase(word, "on|1");
    if (option == CHANNEL && ew_token_in_nocase(word, "r|g|b|l|m"))
        map->channel = ew_ascii_lower(*word.data);
}

/* An option that we do not know is told from a name by its number or its switch. */
static bool skip_unknown_option(ew_bytes token, ew_scanner *line)
{
    ew_scanner next = *line;
    ew_bytes argument = ew_scan_token(&next);
    if (*token.data != '-' || !ew_scan_has_more(&next) ||
        !(is_number(&(double){0}, argument) || ew_token_in_nocase(argument, "on|off")))
        return false;
    *line = next;
    read_numbers((float[2]){0}, 2, line, false);
    return true;
}

static bool ends_in_extension(ew_bytes name)
{
    size_t length = name.size < sizeof ".jpeg" ? name.size : sizeof ".jpeg"; /* and a quote */
    return memchr(name.data + name.size - length, '.', length);
}

ew_status ew_mtl_map_read(ew_mtl_map *map, ew_scanner *line, ew_arena *arena)
{
    *map = (ew_mtl_map){.frame = EW_MTL_UNIT_FRAME, .gain = 1};
    ew_bytes name = {0};
    bool name_has_ended = false;
    for (ew_bytes token; (token = ew_scan_token(line)).size;) {
        int option = ew_token_index(token, OPTIONS, EW_ANY_CASE);
        if (option >= 0 && (!name.size || ends_in_extension(name))) {
            read_option(map, option, line, name.size);
            name_has_ended = name.size;
        } else if (!name.size) {
            name = skip_unknown_option(token, line) ? name : token;
        } else if (*token.data == '#' && ends_in_extension(name)) {
            break;
        } else if (!name_has_ended) {
            name.size = (size_t)(token.data + token.size - name.data);
        }
    }
    name = ew_token_unquoted(name);
    if (name.size)
        EW_ALLOCATED(map->name, ew_arena_string(arena, name.data, name.size));
    return EW_OK;
}
