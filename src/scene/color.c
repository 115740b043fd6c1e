#include "scene/color.h"

#include "base/status.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_EDGE_RGB 0x333333
#define HALF_ALPHA 128

ew_color ew_color_direct(ew_rgba face)
{
    return (ew_color){.face = face,
                      .edge = ew_rgba_opaque(DEFAULT_EDGE_RGB),
                      .code = EW_CODE_DIRECT | (uint32_t)(face.r << 16 | face.g << 8 | face.b)};
}

ew_color ew_color_default(void)
{
    ew_color grey = ew_color_direct(ew_rgba_opaque(0xB4B8BC));
    grey.code = EW_CODE_MAIN;
    return grey;
}

static int compare_code(const void *code, const void *entry)
{
    uint32_t a = *(const uint32_t *)code;
    uint32_t b = ((const ew_named_color *)entry)->color.code;
    return (a > b) - (a < b);
}

const ew_named_color *ew_palette_find(ew_palette palette, uint32_t code)
{
    if (!palette.count)
        return NULL;
    return bsearch(&code, palette.colors, palette.count, sizeof *palette.colors, compare_code);
}

static uint32_t rgb444_to_888(uint32_t rgb)
{
    return ((rgb & 0xF00) << 8 | (rgb & 0xF0) << 4 | (rgb & 0xF)) * 17;
}

static uint32_t mean_rgb(uint32_t a, uint32_t b)
{
    return (a & b) + ((a ^ b) >> 1 & 0x7F7F7F);
}

bool ew_color_from_code(ew_color *color, ew_palette palette, uint32_t code)
{
    /* The sixteen colours of the first LDraw program, from which codes 256 to 511 are blended. */
    static const uint32_t originals[] = {0x333333, 0x0033B2, 0x007F33, 0x00B5A6, 0xCC0000, 0xFF3399,
                                         0x663300, 0x999999, 0x666658, 0x0080FF, 0x33FF66, 0xABFDF9,
                                         0xFF0000, 0xFFB0CC, 0xFFE500, 0xFFFFFF};
    const ew_named_color *named = ew_palette_find(palette, code);
    if (named) {
        *color = named->color;
        return true;
    }
    uint32_t kind = code >> 24;
    uint32_t rgb = code & 0xFFFFFF;
    if (code >= 256 && code < 512)
        rgb = mean_rgb(originals[code >> 4 & 15], originals[code & 15]);
    else if (kind < 2 || kind > 7)
        return false;
    else if (kind == 4)
        rgb = mean_rgb(rgb444_to_888(rgb >> 12), rgb444_to_888(rgb));
    else if (kind == 5 || kind == 6)
        rgb = rgb444_to_888(kind == 5 ? rgb >> 12 : rgb);
    *color = ew_color_direct(ew_rgba_opaque(rgb));
    color->code = code;
    if (kind == 3 || kind >= 5)
        color->face.a = kind == 7 ? 0 : HALF_ALPHA;
    return true;
}

/* Lower-case letters and digits only, so that "Dark Bluish Gray" finds Dark_Bluish_Grey. */
static void simplify_name(char simple[static 64], const char *name)
{
    size_t length = 0;
    for (; *name && length < 63; name++)
        if (!strchr(" _-", *name))
            simple[length++] = (char)tolower((unsigned char)*name);
    simple[length] = '\0';
    char *gray = strstr(simple, "gray");
    if (gray)
        gray[2] = 'e';
}

static const ew_named_color *find_name(ew_palette palette, const char *name)
{
    char wanted[64];
    char known[64];
    simplify_name(wanted, name);
    for (uint32_t i = 0; i < palette.count; i++) {
        simplify_name(known, palette.colors[i].name);
        if (!strcmp(wanted, known))
            return &palette.colors[i];
    }
    return NULL;
}

static ew_status parse_hex(ew_color *color, const char *text, ew_error *error)
{
    size_t digits = strspn(text + 1, "0123456789abcdefABCDEF");
    if (text[1 + digits] || (digits != 6 && digits != 8))
        return EW_FAIL(error, EW_BAD_ARGUMENT, "'%s' is not #RRGGBB or #RRGGBBAA", text);
    uint32_t value = (uint32_t)strtoul(text + 1, NULL, 16);
    *color = ew_color_direct(ew_rgba_opaque(digits == 8 ? value >> 8 : value));
    if (digits == 8)
        color->face.a = (uint8_t)value;
    return EW_OK;
}

ew_palette ew_model_palette(const ew_model *model)
{
    return model && model->palette.count ? model->palette : ew_palette_builtin();
}

ew_status ew_color_parse(ew_color *color, const char *text, const ew_model *model, ew_error *error)
{
    if (*text == '#')
        return parse_hex(color, text, error);
    ew_palette palette = ew_model_palette(model);
    char *end;
    unsigned long code = strtoul(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    if (isdigit((unsigned char)*text) && !*end) {
        if (code == EW_CODE_MAIN)
            *color = ew_color_default();
        else if (code > UINT32_MAX || !ew_color_from_code(color, palette, (uint32_t)code))
            return EW_FAIL(error, EW_BAD_ARGUMENT, "no colour has the code %s", text);
        return EW_OK;
    }
    const ew_named_color *named = find_name(palette, text);
    if (!named)
        return EW_FAIL(error, EW_BAD_ARGUMENT, "no colour is named '%s'", text);
    *color = named->color;
    return EW_OK;
}
