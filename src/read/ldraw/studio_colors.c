/* Studio numbers colours as BrickLink does, with further numbers from 1000 for rubber and the like.
 * For a colour that LDraw did not have at the time, it writes a code above 100000. */
#include "read/ldraw/studio_colors.h"

#include "base/status.h"

#include <stdlib.h>

#define STUDIO_CODES 100000

/* Studio's own codes for the colours from this one on are STUDIO_CODES more than BrickLink's. */
#define FIRST_NEW_COLOR 150

/* BrickLink's code, in order, and LDraw's. */
static const uint32_t codes[][2] = {
    {1, 15},       {2, 19},       {3, 14},        {4, 25},       {5, 4},        {6, 2},
    {7, 1},        {8, 6},        {9, 7},         {10, 8},       {11, 0},       {12, 47},
    {13, 40},      {14, 33},      {15, 43},       {16, 42},      {17, 36},      {18, 38},
    {19, 46},      {20, 34},      {21, 334},      {22, 383},     {23, 13},      {24, 22},
    {25, 12},      {26, 100},     {27, 216},      {28, 92},      {29, 366},     {31, 462},
    {32, 125},     {33, 18},      {34, 27},       {35, 120},     {36, 10},      {37, 74},
    {38, 17},      {39, 3},       {40, 11},       {41, 118},     {42, 73},      {43, 110},
    {44, 20},      {46, 21},      {47, 5},        {48, 378},     {49, 503},     {50, 37},
    {51, 52},      {52, 61},      {54, 373},      {55, 379},     {56, 77},      {57, 60},
    {58, 335},     {59, 320},     {60, 79},       {61, 142},     {62, 9},       {63, 272},
    {64, 62},      {65, 82},      {66, 135},      {67, 80},      {68, 484},     {69, 28},
    {70, 81},      {71, 26},      {72, 313},      {73, 112},     {74, 41},      {76, 115},
    {77, 87},      {78, 137},     {80, 288},      {81, 147},     {82, 63},      {83, 183},
    {84, 134},     {85, 72},      {86, 71},       {87, 232},     {88, 70},      {89, 85},
    {90, 78},      {91, 86},      {93, 69},       {94, 351},     {95, 179},     {96, 68},
    {97, 89},      {98, 57},      {99, 151},      {100, 114},    {101, 117},    {102, 129},
    {103, 226},    {104, 29},     {105, 212},     {106, 450},    {107, 45},     {108, 35},
    {109, 23},     {110, 191},    {111, 132},     {113, 39},     {114, 44},     {115, 297},
    {116, 75},     {117, 76},     {118, 294},     {119, 150},    {120, 308},    {121, 54},
    {122, 64},     {150, 84},     {151, 133},     {152, 323},    {153, 321},    {154, 31},
    {155, 330},    {156, 322},    {157, 30},      {158, 326},    {159, 329},    {160, 509},
    {161, 100003}, {162, 302},    {163, 339},     {164, 231},    {165, 100007}, {166, 100009},
    {167, 402},    {168, 423},    {169, 422},     {170, 376},    {171, 10015},  {172, 225},
    {173, 424},    {174, 431},    {175, 430},     {220, 353},    {221, 285},    {222, 341},
    {223, 362},    {224, 364},    {225, 128},     {226, 227},    {227, 218},    {228, 360},
    {229, 363},    {230, 365},    {231, 123},     {232, 10366},  {233, 367},    {234, 44},
    {235, 189},    {236, 368},    {237, 100273},  {238, 178},    {239, 10179},  {240, 370},
    {241, 371},    {244, 83},     {245, 219},     {246, 220},    {248, 510},    {249, 346},
    {250, 300},    {251, 10375},  {252, 184},     {253, 186},    {254, 185},    {255, 187},
    {422, 422},    {423, 423},    {1000, 511},    {1001, 65},    {1002, 350},   {1003, 324},
    {1004, 273},   {1005, 375},   {1006, 83},     {1007, 256},   {1008, 67},    {1009, 66},
    {1011, 449},   {1012, 490},   {1013, 406},    {1014, 496},   {1015, 504},   {1016, 10002},
    {1017, 10026}, {1018, 10030}, {1019, 10031},  {1020, 10070}, {1021, 10226}, {1022, 10308},
    {1023, 10320}, {1024, 10321}, {1025, 10322},  {1026, 10323}, {1027, 10484}, {1028, 10036},
    {1029, 10043}, {1030, 10351}, {1036, 10010},  {1042, 10073}, {1048, 10378}, {1081, 147},
    {1108, 10035}, {2005, 184},   {2006, 186},    {2013, 10375}, {2029, 507},   {2034, 510},
    {2068, 508},   {2073, 219},   {2074, 293},    {2084, 189},   {2085, 300},   {2095, 10179},
    {2104, 295},   {2121, 234},   {10047, 10047}, {10167, 402},  {10241, 371},  {10255, 187},
    {12013, 10375}};

/* The values are those of LDConfig.ldr of 2026, but the neon ones are BrickLink's. */
static const struct {
    uint32_t code, rgb;
    uint8_t alpha, finish;
} missing_colors[] = {
    {123, 0xEE5434, 255},                     /* dark salmon */
    {147, 0x83724F, 255, EW_FINISH_PEARL},    /* flat dark gold */
    {187, 0x57392C, 255, EW_FINISH_PEARL},    /* pearl brown */
    {220, 0x9195CA, 255},                     /* light lilac */
    {225, 0xFAA964, 255},                     /* warm yellowish orange */
    {346, 0x803D07, 255, EW_FINISH_PEARL},    /* reddish copper */
    {371, 0xCCA373, 255},                     /* medium tan */
    {376, 0xF5CD2F, 200},                     /* satin trans-yellow */
    {402, 0xCA4C0B, 255},                     /* reddish orange */
    {422, 0x915C3C, 255},                     /* sienna */
    {423, 0x543F33, 255},                     /* umber */
    {424, 0xDD9E47, 255},                     /* ochre yellow */
    {430, 0xF79B9B, 255},                     /* warm pink */
    {431, 0x665EA7, 255},                     /* blue violet */
    {10015, 0xFFF230, 255},                   /* lemon */
    {10179, 0x898788, 255, EW_FINISH_PEARL},  /* Bionicle silver, LDraw's 179 */
    {10375, 0x212121, 128},                   /* trans-black */
    {100003, 0xDD982E, 255},                  /* dark yellow, LDraw's 180 */
    {100007, 0xFA5947, 255},                  /* neon orange */
    {100009, 0xBCEF66, 255},                  /* neon green */
    {100040, 0x212121, 128},                  /* trans-black */
    {100273, 0x945148, 255, EW_FINISH_PEARL}, /* Bionicle copper, LDraw's 176 */
};

static int compare_codes(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

uint32_t ew_code_from_bricklink(uint32_t code)
{
    const uint32_t *pair = bsearch(&code, codes, EW_COUNT(codes), sizeof *codes, compare_codes);
    return pair ? pair[1] : code < STUDIO_CODES ? STUDIO_CODES + code : code;
}

static bool find_missing_color(ew_color *color, uint32_t code)
{
    for (size_t i = 0; i < EW_COUNT(missing_colors); i++)
        if (missing_colors[i].code == code) {
            *color = ew_color_direct(ew_rgba_opaque(missing_colors[i].rgb));
            color->face.a = missing_colors[i].alpha;
            color->finish = missing_colors[i].finish;
            color->code = code;
            return true;
        }
    return false;
}

bool ew_studio_color(ew_color *color, ew_palette palette, uint32_t code)
{
    if (code >= STUDIO_CODES + FIRST_NEW_COLOR && code < 2 * STUDIO_CODES)
        code = ew_code_from_bricklink(code - STUDIO_CODES);
    const ew_named_color *named = ew_palette_find(palette, code);
    if (named)
        *color = named->color;
    return named || find_missing_color(color, code);
}
