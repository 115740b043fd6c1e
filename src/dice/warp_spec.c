/* Reads specs such as "fisheye:centre=1,2,3,radius=5,magnification=3". */
#include "base/number.h"
#include "base/token.h"
#include "dice/warp.h"

#define MAX_NUMBERS 12
#define MAX_MAGNITUDE 1e12

typedef struct {
    const char *name;
    ew_warp_maker *make;
    const char *required, *optional; /* keys, with a blank after each */
    ew_double3 axis;                 /* the default */
} warp_kind;

static const warp_kind kinds[] = {
    {"twist", ew_make_twist, "rate ", "axis centre ", {0, 1, 0}},
    {"bend", ew_make_bend, "rate ", "axis toward centre ", {0, 1, 0}},
    {"taper", ew_make_taper, "rate ", "axis centre ", {0, 1, 0}},
    {"cylinder", ew_make_cylinder, "radius ", "axis centre ", {0, 1, 0}},
    {"sphere", ew_make_sphere, "radius ", "axis centre ", {0, 1, 0}},
    {"wave", ew_make_wave, "amplitude length ", "axis toward phase centre ", {1, 0, 0}},
    {"fisheye", ew_make_fisheye, "radius magnification ", "centre axis "},
    {"screen-fisheye", ew_make_screen_fisheye, "centre radius magnification ", ""},
    {"move", ew_make_move, "by ", ""},
    {"scale", ew_make_scale, "by ", "centre "},
    {"turn", ew_make_turn, "angle ", "axis centre ", {0, 1, 0}},
    {"affine", ew_make_affine, "matrix ", ""},
};

typedef enum {
    NUMBER,
    POINT,
    FACTORS,
    DIRECTION,
    MATRIX,
} value_type;

static const struct {
    const char *description;
    unsigned counts; /* a bit for each count of numbers that will do */
} types[] = {
    [NUMBER] = {"a number", 1 << 1},
    [POINT] = {"X,Y or X,Y,Z", 1 << 2 | 1 << 3},
    [FACTORS] = {"X,Y,Z, or for scale one number", 1 << 1 | 1 << 3},
    [DIRECTION] = {"x, y, z, -x, -y, -z or a direction X,Y,Z", 1 << 3},
    [MATRIX] = {"three rows of four numbers", 1 << 12},
};

typedef struct {
    const char *name;
    value_type type;
    size_t offset;
} spec_key;

#define FIELD(name) offsetof(ew_warp_spec, name)

static const spec_key keys[] = {
    {"centre", POINT, FIELD(centre)},
    {"center", POINT, FIELD(centre)},
    {"axis", DIRECTION, FIELD(axis)},
    {"toward", DIRECTION, FIELD(toward)},
    {"by", FACTORS, FIELD(by)},
    {"rate", NUMBER, FIELD(rate)},
    {"angle", NUMBER, FIELD(angle)},
    {"phase", NUMBER, FIELD(phase)},
    {"radius", NUMBER, FIELD(radius)},
    {"magnification", NUMBER, FIELD(magnification)},
    {"amplitude", NUMBER, FIELD(amplitude)},
    {"length", NUMBER, FIELD(length)},
    {"matrix", MATRIX, FIELD(matrix)},
};

static bool lists(const char *list, const char *word)
{
    for (; *list; list += strcspn(list, " ") + 1)
        if (ew_token_is((ew_bytes){list, strcspn(list, " ")}, word))
            return true;
    return false;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " ");
}

/* Reads as many numbers as follow, with commas between them, or the name of an axis. */
static int read_numbers(double numbers[MAX_NUMBERS], const char **text, value_type type)
{
    const char *letter = *text + (**text == '-' || **text == '+');
    int axis = (*letter | 0x20) - 'x';
    if (type == DIRECTION && axis >= 0 && axis < 3) {
        numbers[axis] = **text == '-' ? -1 : 1;
        *text = skip_blanks(letter + 1);
        return 3;
    }
    int count = 0;
    for (const char *at = *text; count < MAX_NUMBERS; at = skip_blanks(*text + 1)) {
        at = ew_number_parse(&numbers[count], at);
        if (!at || !(fabs(numbers[count]) <= MAX_MAGNITUDE))
            break;
        count++;
        *text = skip_blanks(at);
        if (**text != ',')
            break;
    }
    return count;
}

static bool read_value(ew_warp_spec *spec, const char **text, const spec_key *key,
                       const warp_kind *kind)
{
    double numbers[MAX_NUMBERS] = {0};
    int count = read_numbers(numbers, text, key->type);
    if (!(types[key->type].counts >> count & 1) || (**text && **text != ','))
        return false;
    void *field = (char *)spec + key->offset;
    if (key->type == NUMBER || key->type == MATRIX) {
        memcpy(field, numbers, count * sizeof *numbers);
        return true;
    }
    ew_double3 vector = {numbers[0], numbers[count > 1], numbers[count > 1 ? 2 : 0]};
    *(ew_double3 *)field = key->type == DIRECTION ? d3_unit(vector) : vector;
    return key->type == DIRECTION ? d3_square(vector) > 0
                                  : count > 1 || kind->make == ew_make_scale;
}

/* The place of a key that this kind takes, under the first of its spellings, or -1. */
static int find_key(const warp_kind *kind, const char *name, size_t length)
{
    for (int i = 0, first = 0; i < (int)EW_COUNT(keys); i++) {
        first = keys[i].offset == keys[first].offset ? first : i;
        if (ew_token_is((ew_bytes){name, length}, keys[i].name) &&
            (lists(kind->required, keys[first].name) || lists(kind->optional, keys[first].name)))
            return first;
    }
    return -1;
}

static ew_status read_keys(ew_warp_spec *spec, const warp_kind *kind, const char *text,
                           ew_error *error)
{
    bool given[EW_COUNT(keys)] = {0};
    while (*text) {
        text = skip_blanks(text + 1);
        size_t length = strcspn(text, "=,");
        int k = find_key(kind, text, length);
        if (k < 0)
            return EW_FAIL(error, EW_BAD_ARGUMENT, "%s takes %s%sbut not '%.*s'", kind->name,
                           kind->required, kind->optional, (int)length, text);
        if (given[k])
            return EW_FAIL(error, EW_BAD_ARGUMENT, "%s: %s is given twice", kind->name,
                           keys[k].name);
        given[k] = true;
        text = skip_blanks(text + length + (text[length] == '='));
        if (!read_value(spec, &text, &keys[k], kind))
            return EW_FAIL(error, EW_BAD_ARGUMENT, "%s: %s must be %s", kind->name, keys[k].name,
                           types[keys[k].type].description);
    }
    for (size_t k = 0; k < EW_COUNT(keys); k++)
        if (!given[k] && lists(kind->required, keys[k].name))
            return EW_FAIL(error, EW_BAD_ARGUMENT, "%s needs %s=...", kind->name, keys[k].name);
    return EW_OK;
}

static ew_status no_such_kind(const char *name, size_t length, ew_error *error)
{
    char known[256];
    size_t used = 0;
    for (size_t i = 0; i < EW_COUNT(kinds); i++)
        used += snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", kinds[i].name);
    return EW_FAIL(error, EW_BAD_ARGUMENT, "there is no warp '%.*s'; there are %s", (int)length,
                   name, known);
}

ew_status ew_warp_parse(ew_warp *warp, const char *spec, const ew_camera *camera, ew_error *error)
{
    size_t length = strcspn(spec, ":");
    for (const warp_kind *kind = kinds; kind < kinds + EW_COUNT(kinds); kind++) {
        if (!ew_token_is((ew_bytes){spec, length}, kind->name))
            continue;
        ew_warp_spec values = {.axis = kind->axis, .camera = camera};
        EW_TRY(read_keys(&values, kind, spec + length, error));
        ew_warp made = {.name = kind->name};
        const char *fault = kind->make(&made, &values);
        if (fault)
            return EW_FAIL(error, EW_BAD_ARGUMENT, "%s: %s", kind->name, fault);
        *warp = made;
        return EW_OK;
    }
    return no_such_kind(spec, length, error);
}
