#include "scene/color.h"

#include "base/status.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_EDGE_RGB 0x333333
#define HALF_ALPHA 128

ew_color ew_color_in_shade(ew_color color)
{
    if (color.source != EW_COLOR_FIXED) {
        color.in_shade = 1;
        return color;
    }
    ew_rgba face = color.face;
    unsigned share = face.a == 255 ? 24 : 140; /* of 255 */
    face = (ew_rgba){(uint8_t)(face.r * share / 255), (uint8_t)(face.g * share / 255),
                     (uint8_t)(face.b * share / 255), face.a};
    return (ew_color){face, color.edge, ew_color_direct(face).code, .finish = EW_FINISH_RUBBER};
}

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

/* ---- The common colours under their LDraw codes and names, for use without an LDConfig.ldr ----
 */

#define RGBA(rgb, alpha)                                                                           \
    {                                                                                              \
        (rgb) >> 16, ((rgb) >> 8) & 255, (rgb)&255, alpha                                          \
    }
#define COLOR(code, name, face, alpha, edge, finish, luminance)                                    \
    {                                                                                              \
        {RGBA(face, alpha), RGBA(edge, 255), code, EW_COLOR_FIXED, finish, luminance, 0}, name     \
    }
#define FINISHED(code, name, face, finish) COLOR(code, name, face, 255, 0x333333, finish, 0)
#define SOLID(code, name, face) FINISHED(code, name, face, EW_FINISH_PLAIN)
#define CLEAR(code, name, face, edge) COLOR(code, name, face, 128, edge, EW_FINISH_PLAIN, 0)

static const ew_named_color builtin_colors[] = {
    COLOR(0, "Black", 0x1C2228, 255, 0x787878, EW_FINISH_PLAIN, 0),
    SOLID(1, "Blue", 0x1558B0),
    SOLID(2, "Green", 0x14823C),
    SOLID(3, "Dark_Turquoise", 0x0A969B),
    SOLID(4, "Red", 0xC01812),
    SOLID(5, "Dark_Pink", 0xCE4A9B),
    SOLID(6, "Brown", 0x583826),
    SOLID(7, "Light_Grey", 0x969C98),
    SOLID(8, "Dark_Grey", 0x5E625A),
    SOLID(9, "Light_Blue", 0xA2CCDE),
    SOLID(10, "Bright_Green", 0x52A846),
    SOLID(11, "Light_Turquoise", 0x30A8AC),
    SOLID(12, "Salmon", 0xF0705F),
    SOLID(13, "Pink", 0xF8A2B6),
    SOLID(14, "Yellow", 0xF8C81C),
    SOLID(15, "White", 0xF6F6F4),
    SOLID(17, "Light_Green", 0xB4DAB0),
    SOLID(18, "Light_Yellow", 0xFCDE8C),
    SOLID(19, "Tan", 0xDEC492),
    SOLID(20, "Light_Violet", 0xBAC2DC),
    COLOR(21, "Glow_In_Dark_Opaque", 0xDEF8B8, 240, 0x9CC060, EW_FINISH_PLAIN, 15),
    SOLID(22, "Purple", 0x72187E),
    SOLID(23, "Dark_Blue_Violet", 0x1C38A4),
    SOLID(25, "Orange", 0xEE801E),
    SOLID(26, "Magenta", 0x922C78),
    SOLID(27, "Lime", 0xAAD018),
    SOLID(28, "Dark_Tan", 0x8E826A),
    SOLID(29, "Bright_Pink", 0xF4A6CC),
    SOLID(30, "Medium_Lavender", 0xA672BA),
    SOLID(31, "Lavender", 0xD2B2E2),
    CLEAR(33, "Trans_Dark_Blue", 0x0A28A4, 0x08124A),
    CLEAR(34, "Trans_Green", 0x207C44, 0x14462A),
    CLEAR(35, "Trans_Bright_Green", 0x5AE04C, 0x36962E),
    CLEAR(36, "Trans_Red", 0xCC1C0E, 0x6A120A),
    CLEAR(37, "Trans_Dark_Pink", 0xDC6898, 0xA0325E),
    CLEAR(38, "Trans_Neon_Orange", 0xFC8214, 0xB45408),
    CLEAR(40, "Trans_Black", 0x605C52, 0x26241E),
    CLEAR(41, "Trans_Medium_Blue", 0x589CBA, 0x306078),
    CLEAR(42, "Trans_Neon_Green", 0xC4FA0A, 0x80AA06),
    CLEAR(43, "Trans_Light_Blue", 0xB0E6F0, 0x64AEBE),
    CLEAR(46, "Trans_Yellow", 0xF6CE30, 0xAE8C14),
    CLEAR(47, "Trans_Clear", 0xFAFAFA, 0xAAAAAA),
    CLEAR(52, "Trans_Purple", 0x9C8CD2, 0x5E4E96),
    CLEAR(57, "Trans_Orange", 0xF09020, 0x9C5812),
    SOLID(70, "Reddish_Brown", 0x602E14),
    SOLID(71, "Light_Bluish_Grey", 0x9CA0A4),
    SOLID(72, "Dark_Bluish_Grey", 0x66686A),
    SOLID(73, "Medium_Blue", 0x689AD0),
    SOLID(74, "Medium_Green", 0x7CCA8A),
    SOLID(78, "Light_Nougat", 0xFACEA2),
    FINISHED(80, "Metallic_Silver", 0x92969A, EW_FINISH_METAL),
    FINISHED(82, "Metallic_Gold", 0xD8AA38, EW_FINISH_METAL),
    SOLID(84, "Medium_Nougat", 0xB47A48),
    SOLID(85, "Medium_Lilac", 0x46248E),
    SOLID(92, "Nougat", 0xC68662),
    FINISHED(135, "Pearl_Light_Grey", 0x9EA2A6, EW_FINISH_PEARL),
    FINISHED(148, "Pearl_Dark_Grey", 0x4E5250, EW_FINISH_PEARL),
    FINISHED(179, "Flat_Silver", 0x8A888A, EW_FINISH_PEARL),
    SOLID(191, "Bright_Light_Orange", 0xFAB214),
    SOLID(212, "Bright_Light_Blue", 0x98C2F0),
    SOLID(226, "Bright_Light_Yellow", 0xFCEE66),
    COLOR(256, "Rubber_Black", 0x202224, 255, 0x6A6A6A, EW_FINISH_RUBBER, 0),
    SOLID(272, "Dark_Blue", 0x14325E),
    SOLID(288, "Dark_Green", 0x0C4626),
    FINISHED(297, "Pearl_Gold", 0xB88C2E, EW_FINISH_PEARL),
    SOLID(308, "Dark_Brown", 0x38220A),
    SOLID(320, "Dark_Red", 0x740A14),
    SOLID(321, "Dark_Azure", 0x2C96CA),
    SOLID(322, "Medium_Azure", 0x56BEDC),
    SOLID(323, "Light_Aqua", 0xCCEEE6),
    SOLID(326, "Yellowish_Green", 0xE0F49E),
    SOLID(330, "Olive_Green", 0x828252),
    FINISHED(334, "Chrome_Gold", 0xDCBE6E, EW_FINISH_CHROME),
    SOLID(378, "Sand_Green", 0x7C9C86),
    SOLID(379, "Sand_Blue", 0x6A7C98),
    FINISHED(383, "Chrome_Silver", 0xD4D6D8, EW_FINISH_CHROME),
    SOLID(484, "Dark_Orange", 0x9A5216),
    FINISHED(494, "Electric_Contact_Alloy", 0xCED0D2, EW_FINISH_METAL),
};

ew_palette ew_palette_builtin(void)
{
    return (ew_palette){builtin_colors, EW_COUNT(builtin_colors)};
}
