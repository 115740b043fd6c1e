/* Lines of types 1 to 5, which are nearly all of a library's bytes. */
#include "base/number.h"
#include "base/vec.h"
#include "read/ldraw/parser.h"
#include "read/ldraw/studio_colors.h"
#include "scene/builder.h"

#define RECENT_STATES 8

/* A flipped half of a quad counts only if its area is this share of the other half's, since
 * rounding moves collinear corners a little to either side of their line. */
#define FLIPPED_SHARE 1e-3f

/* Up to FAR_NUMBER (2^18), a float rounds by less than HARMLESS_LDU. */
#define FAR_NUMBER 262144
#define HARMLESS_LDU 0.01

static const int number_counts[] = {0, 12, 6, 9, 12, 12};

/* Programs write -1 for "no colour", and some write that as an unsigned number. */
static bool is_no_color(ew_bytes token)
{
    uint32_t code;
    return (*token.data == '-' &&
            ew_token_code(&code, (ew_bytes){token.data + 1, token.size - 1})) ||
           ew_token_is(token, "4294967295") || ew_token_is_nocase(token, "0xFFFFFFFF");
}

/* Gives EW_NONE for no colour. */
static inline const char *read_code(uint32_t *code, const char *at)
{
    if (at[0] == ' ' && at[1] == '1' && at[2] == '6' && at[3] == ' ') {
        *code = EW_CODE_MAIN;
        return at + 3;
    }
    ew_bytes token = ew_next_token(&at);
    if (ew_token_code(code, token))
        return at;
    *code = EW_NONE;
    return is_no_color(token) ? at : NULL;
}

static inline const char *read_numbers(float *numbers, bool *are_rounded, int count, const char *at)
{
    for (int i = 0; i < count; i++) {
        double number;
        if (!ew_is_blank(*at) || !(at = ew_number_parse(&number, ew_skip_blanks(at + 1))))
            return NULL;
        if (!(fabs(number) <= FAR_NUMBER)) {
            if (!(fabs(number) <= EW_MAX_COORDINATE))
                return NULL;
            *are_rounded |= fabs(number - (float)number) > HARMLESS_LDU;
        }
        numbers[i] = (float)number + 0.0f; /* makes -0 into 0 */
    }
    return ew_is_blank(*at) || ew_is_line_end(*at) ? at : NULL;
}

static ew_status explain_bad_line(ew_parser *parser, int type, const char *at)
{
    uint32_t code;
    ew_bytes token = ew_next_token(&at);
    const char *wanted = "a colour";
    bool good = ew_token_code(&code, token) || is_no_color(token);
    for (int i = 0; good && i < number_counts[type]; i++) {
        float number;
        token = ew_next_token(&(const char *){at});
        wanted = memchr(token.data, ',', token.size) ? "a number with a decimal point"
                                                     : "a number from -1e9 to 1e9";
        good = ew_next_number(&number, &at);
    }
    if (good || !token.size)
        return EW_PARSER_LOSE(parser, "this type %d line has too few fields, and is left out",
                              type);
    return EW_PARSER_LOSE(parser, "'%.*s' is not %s, so the line is left out", EW_SHOWN(token),
                          wanted);
}

static inline ew_line_state state_of(const ew_parser *parser, uint32_t code, bool may_cull)
{
    return (ew_line_state){code,
                           (uint32_t)parser->definitions.count,
                           parser->now.section,
                           may_cull && parser->now.bfc == EW_BFC_CERTIFIED && !parser->now.no_clip,
                           parser->now.has_uvs,
                           parser->line};
}

static inline ew_status find_state(uint32_t *index, ew_parser *parser, uint32_t code, bool may_cull)
{
    ew_line_state state = state_of(parser, code, may_cull);
    size_t count = parser->states.count;
    for (size_t i = count; i > parser->now.slice.states.first && count - i < RECENT_STATES; i--)
        if (!memcmp(&parser->states.items[i - 1], &state, offsetof(ew_line_state, line))) {
            *index = (uint32_t)(i - 1);
            return EW_OK;
        }
    *index = (uint32_t)count;
    EW_PUSH(parser->states, parser->scratch, state);
    return EW_OK;
}

static inline uint32_t add_point(ew_parser *parser, ew_vec3 point)
{
    uint32_t bits[3];
    memcpy(bits, &point, sizeof bits);
    uint32_t *recent =
        &parser->recent_points[ew_hash3(bits[0], bits[1], bits[2]) >> parser->recent_shift];
    uint32_t count = (uint32_t)parser->points.count;
    uint32_t first = parser->now.slice.points.first;
    parser->points.items[count] = point;

    /* Without branches, since whether a point is new cannot be predicted. */
    uint32_t index = *recent - first < count - first ? *recent : count;
    uint32_t known[3];
    memcpy(known, &parser->points.items[index], sizeof known);
    uint32_t differs = (known[0] ^ bits[0]) | (known[1] ^ bits[1]) | (known[2] ^ bits[2]);
    index += (count - index) & -(uint32_t)(differs != 0);
    parser->points.count += index == count;
    return *recent = index;
}

static inline ew_status add_face(ew_parser *parser, uint32_t code, bool may_cull, uint32_t a,
                                 uint32_t b, uint32_t c, uint32_t d)
{
    ew_soup_face face = {{a, b, c, d}};
    if (parser->now.clockwise)
        ew_face_reverse(&face);
    EW_TRY(find_state(&face.material, parser, code, may_cull));
    EW_PUSH(parser->faces, parser->scratch, face);
    return EW_OK;
}

/* Whether splitting a, b, c, d from a to c flips one half. */
static inline bool split_flips(ew_vec3 a, ew_vec3 b, ew_vec3 c, ew_vec3 d)
{
    ew_vec3 first = ew_area_normal(a, b, c);
    ew_vec3 second = ew_area_normal(a, c, d);
    float agreement = ew_dot(first, second);
    return agreement < 0 &&
           -agreement > FLIPPED_SHARE * (ew_dot(first, first) + ew_dot(second, second));
}

static ew_status add_quad(ew_parser *parser, uint32_t code, const ew_vec3 *at, const uint32_t *p)
{
    bool first_bad = split_flips(at[0], at[1], at[2], at[3]);
    bool second_bad = split_flips(at[1], at[2], at[3], at[0]);
    if (!first_bad && !second_bad)
        return add_face(parser, code, true, p[0], p[1], p[2], p[3]);
    if (first_bad && second_bad) {
        EW_TRY(EW_PARSER_WARN(parser, "the quad crosses itself; its corners are put in order"));
        if (split_flips(at[0], at[1], at[3], at[2]))
            return add_face(parser, code, false, p[0], p[2], p[1], p[3]);
        return add_face(parser, code, false, p[0], p[1], p[3], p[2]);
    }
    EW_TRY(EW_PARSER_WARN(parser, "the quad is concave; it is split in two"));
    int k = first_bad;
    EW_TRY(add_face(parser, code, true, p[k], p[k + 1], p[k + 2], EW_NONE));
    return add_face(parser, code, true, p[k], p[k + 2], p[(k + 3) % 4], EW_NONE);
}

static inline ew_status add_primitive(ew_parser *parser, int type, uint32_t code,
                                      const float *numbers, const char *rest)
{
    int count = type < 4 ? type : 4;
    ew_vec3 at[4];
    uint32_t p[4] = {EW_NONE, EW_NONE, EW_NONE, EW_NONE};
    EW_RESERVE(parser->points, parser->scratch, 4);
    for (int k = 0; k < count; k++, numbers += 3) {
        at[k] = (ew_vec3){numbers[0], numbers[1], numbers[2]};
        p[k] = add_point(parser, at[k]);
    }
    if (!ew_is_line_end(*rest))
        EW_TRY(ew_parse_uvs(parser, p, type == 3 || type == 4 ? type : 0, rest));
    if (ew_same_point(at[0], at[1]) ||
        (type == 3 && (ew_same_point(at[1], at[2]) || ew_same_point(at[2], at[0]))))
        EW_TRY(EW_PARSER_WARN(parser, "two points of this type %d line are the same", type));
    if (type == 3)
        return add_face(parser, code, true, p[0], p[1], p[2], EW_NONE);
    if (type == 4)
        return add_quad(parser, code, at, p);
    ew_soup_line line = {{p[0], p[1], p[2], p[3]}};
    EW_TRY(find_state(&line.material, parser, code, true));
    EW_PUSH(parser->lines, parser->scratch, line);
    return EW_OK;
}

static ew_status add_reference(ew_parser *parser, uint32_t code, const float *n, ew_bytes name)
{
    ew_subfile_ref reference = {
        .matrix = ew_affine_of_ldraw(n),
        .state = state_of(parser, code, true),
        .inverted = parser->now.invert_next,
    };
    EW_TRY(ew_parser_name(&reference.name, parser, name, false));
    EW_PUSH(parser->references, parser->scratch, reference);
    return EW_OK;
}

/* BrickLink's 16 and 24 are colours like any other. A part is far likelier to mean LDraw's. */
static bool is_bricklink_code(const ew_parser *parser, uint32_t code)
{
    if (parser->dialect != EW_BRICKLINK_LDRAW)
        return false;
    const char *name = parser->now.block.name;
    return (code != EW_CODE_MAIN && code != EW_CODE_EDGE) || !name ||
           strcasecmp(ew_extension(name), ".dat") != 0;
}

static ew_status translate_code(uint32_t *code, ew_parser *parser, int type)
{
    if (*code != EW_NONE) {
        *code = is_bricklink_code(parser, *code) ? ew_code_from_bricklink(*code) : *code;
        return EW_OK;
    }
    *code = type == 2 || type == 5 ? EW_CODE_EDGE : EW_CODE_MAIN;
    return parser->dialect ? EW_OK
                           : EW_PARSER_WARN(parser, "a negative colour is taken as %u", *code);
}

/* For a line that has too few numbers. Studio writes conditional lines with no control points. */
__attribute__((cold, noinline)) static ew_status read_bare_conditional(ew_parser *parser,
                                                                       const char *line)
{
    uint32_t code;
    float n[6];
    const char *at = read_code(&code, line);
    int count = 0;
    while (at && count < 6 && ew_next_number(&n[count], &at))
        count++;
    if (count < 6 || ew_next_token(&at).size)
        return explain_bad_line(parser, 5, line);
    parser->now.has_geometry = parser->now.block.has_bare_conditionals = true;
    EW_TRY(translate_code(&code, parser, 5));
    uint32_t first = (uint32_t)parser->points.count;
    EW_PUSH(parser->points, parser->scratch, (ew_vec3){n[0], n[1], n[2]});
    EW_PUSH(parser->points, parser->scratch, (ew_vec3){n[3], n[4], n[5]});
    ew_soup_line bare = {{first, first + 1, EW_NONE, first}};
    EW_TRY(find_state(&bare.material, parser, code, true));
    EW_PUSH(parser->lines, parser->scratch, bare);
    return ew_parser_warn_of_file(
        parser, "conditional lines lack control points; those are taken from their faces");
}

static inline ew_status read_geometry(ew_parser *parser, int type, const char **line)
{
    uint32_t code;
    float numbers[12];
    bool are_rounded = false;
    const char *at = read_code(&code, *line);
    at = at ? read_numbers(numbers, &are_rounded, number_counts[type], at) : NULL;
    ew_bytes name = at && type == 1 ? ew_rest_of_line(&at) : (ew_bytes){0};
    if (!at || (type == 1 && !name.size))
        return type == 5 ? read_bare_conditional(parser, *line)
                         : explain_bad_line(parser, type, *line);
    *line = at = ew_skip_blanks(at);
    parser->now.has_geometry = true;
    if (code == EW_NONE || parser->dialect)
        EW_TRY(translate_code(&code, parser, type));
    if (type == 1)
        return parser->now.next.is_hidden ? EW_OK : add_reference(parser, code, numbers, name);
    if (are_rounded)
        EW_TRY(EW_PARSER_LOSE(parser, "its points lie so far out that they are rounded"));
    if (parser->now.invert_next)
        EW_TRY(EW_PARSER_WARN(parser, "INVERTNEXT is ignored, since no type 1 line follows it"));
    return add_primitive(parser, type, code, numbers, at);
}

ew_status ew_parse_geometry(ew_parser *parser, int type, const char **at)
{
    ew_block_state *now = &parser->now;
    size_t references = parser->references.count;
    EW_TRY(read_geometry(parser, type, at));
    now->invert_next = now->has_uvs = false;
    if (now->next.is_wanted && type == 1)
        EW_TRY(ew_parser_apply_next(parser, parser->references.count > references));
    now->next.labels.count = 0;
    if (now->texmap_for_next)
        ew_parser_end_texmap(parser);
    return EW_OK;
}
