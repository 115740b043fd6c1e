/* Moves a window over a part, and feeds that to Expat a tag at a time. Runs of like elements
 * bypass it: see pattern.h. Namespaces are resolved here, since slicers write prefixes that they
 * never declare, which Expat would refuse. */
#include "read/3mf/pattern.h"

#include "base/text.h"

#include <expat.h>
#include <stdlib.h>

#define WINDOW_SIZE (128 << 10)
#define MAX_TOKEN_MIB 64
#define MAX_DEPTH 256
#define MAX_PREFIXES 256
#define MAX_TEXT 1024
#define PATTERNS 8

#define SCHEMAS "http://schemas.microsoft.com/3dmanufacturing/"

typedef struct {
    const char *prefix, *uri;
    bool is_implemented;
} binding;

typedef struct {
    ew_xml_tag tag;
    size_t binding_count; /* outside it */
    uint64_t offset;      /* in what Expat has been fed, which tells it from any other */
} open_element;

typedef struct ew_xml_parser {
    const ew_xml_handler *handler;
    void *context;
    ew_source *source;
    const char *path;
    XML_Parser expat;
    ew_status status; /* of the handlers */
    bool is_utf8;
    bool is_finished; /* the root element has ended, and what follows is ignored */

    char *window;
    size_t at, end, capacity;
    ew_bytes piece;  /* that Expat is being fed */
    uint64_t fed;    /* with that piece */
    uint64_t parsed; /* of those bytes */
    size_t bypassed_lines;

    ew_xml_element element;
    open_element open[MAX_DEPTH + 1]; /* the first is the document */
    size_t depth;
    binding bindings[MAX_PREFIXES];
    size_t binding_count;
    char text[MAX_TEXT];
    size_t text_size;

    ew_pattern patterns[PATTERNS]; /* of the children of one element */
    uint64_t pattern_parent;
    size_t learnt_count;
    bool is_after_pattern; /* Expat has just ended an element that gave one */
} parser;

#define FAIL(in, status, ...)                                                                      \
    EW_FAIL_AT((in)->source->error, status, (in)->path,                                            \
               XML_GetCurrentLineNumber((in)->expat) + (in)->bypassed_lines, __VA_ARGS__)

/* ---- Names ---- */

bool ew_xml_is_implemented(const char *uri)
{
    return ew_token_in_nocase(
        ew_token_of(uri),
        SCHEMAS "core/2015/02|" SCHEMAS "2013/01|" SCHEMAS "material/2015/02|" SCHEMAS
                "production/2015/06|" SCHEMAS "beamlattice/2017/02|" SCHEMAS
                "beamlattice/balls/2020/07|" SCHEMAS "trianglesets/2021/07|" EW_XML_SLICE_URI "|"
                "http://schemas.openxmlformats.org/package/2006/relationships|"
                "http://schemas.slic3r.org/3mf/2017/06|http://schemas.bambulab.com/package/2021|"
                "http://software.ultimaker.com/xml/cura/3mf/2015/10");
}

static const binding *find_binding(const parser *in, ew_bytes prefix)
{
    for (size_t i = in->binding_count; i-- > 0;)
        if (ew_token_is(prefix, in->bindings[i].prefix))
            return &in->bindings[i];
    return NULL;
}

const char *ew_xml_namespace(const ew_xml_element *element, ew_bytes prefix)
{
    const binding *found = find_binding(element->parser, prefix);
    return found ? found->uri : NULL;
}

/* The root's default namespace is taken to be the right one, however it is spelt. */
static ew_status bind_prefixes(parser *in, const char **attributes)
{
    for (; *attributes; attributes += 2) {
        const char *name = attributes[0], *uri = attributes[1];
        if (strncmp(name, "xmlns", 5) != 0 || (name[5] && name[5] != ':'))
            continue;
        if (in->binding_count == MAX_PREFIXES)
            return FAIL(in, EW_OVER_LIMIT, "has more than %d namespaces", MAX_PREFIXES);
        const char *prefix = name[5] ? name + 6 : "";
        binding added = {.is_implemented =
                             !*uri || (!in->depth && !*prefix) || ew_xml_is_implemented(uri)};
        EW_ALLOCATED(added.prefix, ew_arena_printf(in->source->scratch, "%.256s", prefix));
        EW_ALLOCATED(added.uri, ew_arena_printf(in->source->scratch, "%.256s", uri));
        in->bindings[in->binding_count++] = added;
    }
    return EW_OK;
}

/* The place of a qualified name in a list, or `count`. */
static size_t look_up(const parser *in, const char *name, bool is_element, const char *const *names,
                      size_t count)
{
    const char *colon = strchr(name, ':');
    ew_bytes prefix = {name, colon ? (size_t)(colon - name) : 0};
    const binding *bound = colon || is_element ? find_binding(in, prefix) : NULL;
    if ((bound && !bound->is_implemented) || ew_token_is(prefix, "xmlns") ||
        ew_token_is(prefix, "xml"))
        return count;
    ew_bytes local = ew_token_of(colon ? colon + 1 : name);
    for (size_t i = 0; i < count; i++)
        if (ew_starts_with_nocase(names[i], local) && !names[i][local.size])
            return i;
    return count;
}

#define NAME(name) #name,

static ew_xml_tag find_tag(const parser *in, const char *name, ew_xml_tag parent)
{
    static const char *const names[] = {EW_XML_ELEMENTS(NAME)};
    size_t tag = EW_XML_DOCUMENT + 1 + look_up(in, name, true, names, EW_COUNT(names));
    return tag < EW_XML_TAGS && in->handler->parents[tag] >> parent & 1 ? tag : EW_XML_OTHER;
}

static uint8_t find_slot(const parser *in, const char *name)
{
    static const char *const names[] = {EW_XML_ATTRIBUTES(NAME)};
    return (uint8_t)look_up(in, name, false, names, EW_COUNT(names));
}

/* ---- Patterns ---- */

/* Only a piece that is white space and then the whole of this tag will do. */
static void learn(parser *in, ew_pattern *pattern)
{
    size_t size = (size_t)XML_GetCurrentByteCount(in->expat);
    if (in->open[in->depth].offset + size != in->fed || size > in->piece.size ||
        strspn(in->piece.data, " \t\r\n") != in->piece.size - size ||
        !ew_pattern_learn(pattern, in->piece))
        return;
    if (in->pattern_parent != in->open[in->depth - 1].offset)
        in->learnt_count = 0;
    in->pattern_parent = in->open[in->depth - 1].offset;
    in->patterns[in->learnt_count++ % PATTERNS] = *pattern;
    in->is_after_pattern = true;
}

static ew_status report_match(parser *in, const ew_pattern *pattern, const char **values)
{
    ew_xml_element *element = &in->element;
    element->tag = pattern->tag;
    for (uint32_t i = 0; i < pattern->value_count; i++)
        if (pattern->slots[i] < EW_XML_ATTRIBUTE_COUNT)
            element->slots[pattern->slots[i]] = values[i];
    in->bypassed_lines += pattern->line_count;
    return in->handler->start(in->context, element);
}

static ew_status read_matches(parser *in)
{
    size_t count = in->learnt_count < PATTERNS ? in->learnt_count : PATTERNS;
    for (size_t turn = 0, misses = 0; misses < count; turn = (turn + 1) % count, misses++) {
        const char *values[EW_PATTERN_VALUES];
        const ew_pattern *pattern = &in->patterns[turn];
        in->element.given = (ew_xml_attributes){0};
        for (char *end; (end = ew_pattern_match(values, pattern, in->window + in->at));) {
            EW_TRY(report_match(in, pattern, values));
            in->at = (size_t)(end - in->window);
            misses = 0;
        }
    }
    return EW_OK;
}

/* ---- Expat's events ---- */

static ew_status start_element(parser *in, const char *name, const char **attributes)
{
    if (in->depth == MAX_DEPTH)
        return FAIL(in, EW_OVER_LIMIT, "its elements nest more than %d deep", MAX_DEPTH);
    ew_xml_tag parent = in->open[in->depth].tag;
    open_element opened = {EW_XML_OTHER, in->binding_count,
                           (uint64_t)XML_GetCurrentByteIndex(in->expat)};
    if (parent != EW_XML_OTHER) {
        EW_TRY(bind_prefixes(in, attributes));
        opened.tag = find_tag(in, name, parent);
    }
    in->open[++in->depth] = opened;
    in->text_size = 0;
    if (parent == EW_XML_OTHER)
        return EW_OK;
    if (parent == EW_XML_DOCUMENT && opened.tag == EW_XML_OTHER)
        return FAIL(in, EW_BAD_INPUT, "its root element is <%.40s>, which does not belong here",
                    name);
    in->element = (ew_xml_element){opened.tag, parent, name, in};
    ew_pattern pattern = {opened.tag};
    for (; *attributes; attributes += 2, pattern.value_count++) {
        uint8_t slot = find_slot(in, attributes[0]);
        if (slot < EW_XML_ATTRIBUTE_COUNT)
            in->element.slots[slot] = attributes[1];
        if (pattern.value_count < EW_PATTERN_VALUES)
            pattern.slots[pattern.value_count] = slot;
    }
    if (opened.tag != EW_XML_OTHER && parent != EW_XML_DOCUMENT &&
        opened.binding_count == in->binding_count && pattern.value_count <= EW_PATTERN_VALUES)
        learn(in, &pattern);
    return in->handler->start(in->context, &in->element);
}

static ew_status end_element(parser *in)
{
    in->binding_count = in->open[in->depth--].binding_count;
    in->is_finished = !in->depth;
    if (!in->text_size || !in->handler->text)
        return EW_OK;
    in->text[in->text_size] = '\0';
    in->text_size = 0;
    return in->handler->text(in->context, in->text);
}

/* Expat may still call a handler after it has been stopped. */
#define HANDLE(in, call)                                                                           \
    do {                                                                                           \
        if ((in)->status == EW_OK)                                                                 \
            (in)->status = (call);                                                                 \
        if ((in)->status != EW_OK)                                                                 \
            XML_StopParser((in)->expat, XML_FALSE);                                                \
    } while (0)

static void on_start(void *context, const char *name, const char **attributes)
{
    parser *in = context;
    HANDLE(in, start_element(in, name, attributes));
}

static void on_end(void *context, const char *name)
{
    parser *in = context;
    (void)name;
    HANDLE(in, end_element(in));
}

static void on_doctype(void *context, const char *name, const char *system, const char *public,
                       int has_subset)
{
    parser *in = context;
    (void)name, (void)system, (void)public, (void)has_subset;
    HANDLE(in, FAIL(in, EW_BAD_INPUT, "has a DTD, which 3MF forbids"));
}

/* Expat splits a text only between characters. */
static void on_text(void *context, const char *text, int size)
{
    parser *in = context;
    ew_xml_tag tag = in->open[in->depth].tag;
    if ((tag != EW_XML_METADATA && tag != EW_XML_SETTING) ||
        in->text_size + (size_t)size >= MAX_TEXT)
        return;
    memcpy(in->text + in->text_size, text, (size_t)size);
    in->text_size += (size_t)size;
}

/* ---- The window ---- */

static ew_status refuse_long_token(parser *in)
{
    return FAIL(in, EW_OVER_LIMIT, "has a tag or a text of over %d MiB", MAX_TOKEN_MIB);
}

/* Keeps what has not been read, and takes what fits from the start of the block. */
static ew_status refill(parser *in, ew_bytes *block)
{
    size_t kept = in->end - in->at;
    if (kept > (size_t)MAX_TOKEN_MIB << 20)
        return refuse_long_token(in);
    if (in->at)
        memmove(in->window, in->window + in->at, kept);
    if (!in->window || 2 * kept > in->capacity) {
        char *grown;
        in->capacity = in->window ? 2 * in->capacity : WINDOW_SIZE;
        EW_ALLOCATED(grown, realloc(in->window, in->capacity + EW_PATTERN_SIZE + EW_PADDING));
        in->window = grown;
    }
    size_t size = in->capacity - kept < block->size ? in->capacity - kept : block->size;
    in->at = 0;
    in->end = kept + size;
    memset(in->window + in->end, 0, EW_PATTERN_SIZE + EW_PADDING);
    memcpy(in->window + kept, block->data, size);
    *block = (ew_bytes){block->data + size, block->size - size};
    return EW_OK;
}

static ew_status explain_failure(parser *in)
{
    enum XML_Error code = XML_GetErrorCode(in->expat);
    EW_TRY(in->status);
    if (code == XML_ERROR_NO_MEMORY)
        return EW_NO_MEMORY;
    bool is_cut = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN;
    return FAIL(in, EW_BAD_INPUT, "is not valid XML: %s",
                is_cut ? "it is cut short" : XML_ErrorString(code));
}

/* Programs write names as they are: in a code page, or with a bare ampersand or a control
 * character. Those become question marks. */
static void mend_names(char *text, size_t size)
{
    static const char in_references[] = "#0123456789ABCDEFabcdefglmopqstux";
    if (memmem(text, size, "<!", 2))
        return;
    bool is_utf8 = ew_text_is_utf8(text, size);
    for (unsigned char *at = (unsigned char *)text; size--; at++)
        if (*at == '&'  ? at[1 + strspn((char *)at + 1, in_references)] != ';'
            : *at < ' ' ? !strchr("\t\r\n", *at)
                        : *at >= 0x80 && !is_utf8)
            *at = '?';
}

static ew_status feed(parser *in, size_t size, bool is_last)
{
    if (in->is_utf8)
        mend_names(in->window + in->at, size);
    in->piece = (ew_bytes){in->window + in->at, size};
    in->at += size;
    in->fed += size;
    in->is_after_pattern = false;
    if (XML_Parse(in->expat, in->piece.data, (int)size, is_last) != XML_STATUS_OK &&
        !in->is_finished)
        return explain_failure(in);
    return in->status;
}

/* Expat scans an unfinished token again at each call, so it is then given as much again. */
static ew_status read_pieces(parser *in, bool is_last)
{
    while (!in->is_finished) {
        if (in->is_after_pattern)
            EW_TRY(read_matches(in));
        size_t held = (size_t)(in->fed - in->parsed), left = in->end - in->at;
        if (held > (size_t)MAX_TOKEN_MIB << 20)
            return refuse_long_token(in);
        const char *start = in->window + in->at;
        const char *close = held < left ? memchr(start + held, '>', left - held) : NULL;
        if (!close)
            return is_last ? feed(in, left, true) : EW_OK;
        EW_TRY(feed(in, (size_t)(close + 1 - start), false));
        XML_Index index = XML_GetCurrentByteIndex(in->expat);
        in->parsed = index < 0 ? in->parsed : (uint64_t)index;
    }
    return EW_OK;
}

/* Programs declare "utf8", or "utf-16" over UTF-8. Expat still knows true UTF-16 by its bytes. */
static bool is_latin(const char *start)
{
    size_t size = strcspn(start, ">");
    return !strncmp(start, "<?xml", 5) &&
           (memmem(start, size, "8859-1", 6) || memmem(start, size, "1252", 4));
}

/* Scripts leave blank lines before the declaration. */
static ew_status start_expat(parser *in)
{
    bool is_utf16 = memchr(in->window, '\0', 4);
    for (size_t blanks = is_utf16 ? 0 : strspn(in->window, " \t\r\n"); in->at < blanks;)
        in->bypassed_lines += in->window[in->at++] == '\n';
    bool is_latin1 = is_latin(in->window + in->at);
    in->is_utf8 = !is_utf16 && !is_latin1;
    EW_ALLOCATED(in->expat, XML_ParserCreate(is_latin1 ? "ISO-8859-1" : "UTF-8"));
    XML_SetUserData(in->expat, in);
    XML_SetElementHandler(in->expat, on_start, on_end);
    XML_SetCharacterDataHandler(in->expat, on_text);
    XML_SetStartDoctypeDeclHandler(in->expat, on_doctype);
    return EW_OK;
}

static ew_status read_block(void *context, ew_bytes block, bool is_last)
{
    parser *in = context;
    if (in->is_finished)
        return EW_OK;
    do {
        EW_TRY(refill(in, &block));
        if (!in->expat)
            EW_TRY(start_expat(in));
        EW_TRY(read_pieces(in, is_last && !block.size));
    } while (block.size && !in->is_finished);
    return EW_OK;
}

ew_status ew_xml_read(ew_package *package, const ew_dir_entry *part, const ew_xml_handler *handler,
                      void *context)
{
    parser in = {handler, context, package->source, part->path, .open = {{EW_XML_DOCUMENT}}};
    ew_status status = ew_package_stream(package, part, read_block, &in);
    XML_ParserFree(in.expat);
    free(in.window);
    return status;
}
