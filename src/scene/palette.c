/* The common colours under their LDraw codes and names, for use without an LDConfig.ldr. */
#include "scene/color.h"

#include "base/status.h"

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

static const ew_named_color colors[] = {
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
    return (ew_palette){colors, EW_COUNT(colors)};
}
