/* Typed access to the members of a glTF's JSON. A fault is named by its path, which is searched for
 * only then. */
#include "read/gltf/reader.h"

#include <stdarg.h>

#define PATH_SIZE 256

static const char *const list_names[GLTF_LIST_COUNT] = {
    "scenes", "nodes",    "meshes",    "skins",       "materials", "textures",
    "images", "samplers", "accessors", "bufferViews", "buffers"};

/* Extends the path of `at`, which has that length, to that of `wanted` if it lies within. */
static bool find_path(char path[PATH_SIZE], size_t length, const json_t *at, const json_t *wanted)
{
    if (at == wanted)
        return true;
    const char *key;
    json_t *inner;
    size_t room = PATH_SIZE - length;
    json_object_foreach ((json_t *)at, key, inner) {
        size_t added = (size_t)snprintf(path + length, room, "%s%s", length ? "." : "", key);
        if (added < room && find_path(path, length + added, inner, wanted))
            return true;
    }
    for (size_t i = 0; i < json_array_size(at); i++) {
        size_t added = (size_t)snprintf(path + length, room, "[%zu]", i);
        if (added < room && find_path(path, length + added, json_array_get(at, i), wanted))
            return true;
    }
    return false;
}

void ew_gltf_describe(gltf_reader *reader, const json_t *value, const char *format, ...)
{
    if (reader->status != EW_OK)
        return;
    char path[PATH_SIZE] = "", text[sizeof reader->fault.text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    /* Jansson has just one true, false and null. */
    bool is_found =
        !json_is_boolean(value) && !json_is_null(value) && find_path(path, 0, reader->root, value);
    reader->status =
        EW_FAIL(&reader->fault, EW_BAD_INPUT, "%s %s", is_found ? path : "a value", text);
}

/* Programs also write null, "" and [] for what is not set. */
static const json_t *member_of(const json_t *owner, const char *key)
{
    const json_t *member = json_object_get(owner, key);
    bool is_empty = (json_is_string(member) && !json_string_length(member)) ||
                    (json_is_array(member) && !json_array_size(member));
    return json_is_null(member) || is_empty ? NULL : member;
}

/* And -1, for an index or a size. */
static const json_t *whole_member(const json_t *owner, const char *key)
{
    const json_t *member = member_of(owner, key);
    return json_real_value(member) == -1 ? NULL : member;
}

/* JSON_TRUE stands for either Boolean. All numbers are parsed as JSON_REAL. */
static const json_t *typed_member(gltf_reader *reader, const json_t *owner, const char *key,
                                  json_type type, const char *type_name)
{
    const json_t *member = member_of(owner, key);
    if (!member || (json_is_false(member) ? JSON_TRUE : json_typeof(member)) == type)
        return member;
    ew_gltf_describe(reader, member, "must be %s", type_name);
    return NULL;
}

const json_t *ew_gltf_object(gltf_reader *reader, const json_t *owner, const char *key)
{
    return typed_member(reader, owner, key, JSON_OBJECT, "an object");
}

const json_t *ew_gltf_array(gltf_reader *reader, const json_t *owner, const char *key)
{
    return typed_member(reader, owner, key, JSON_ARRAY, "an array");
}

const json_t *ew_gltf_extension(gltf_reader *reader, const json_t *owner, const char *name)
{
    return ew_gltf_object(reader, ew_gltf_object(reader, owner, "extensions"), name);
}

const char *ew_gltf_string(gltf_reader *reader, const json_t *owner, const char *key)
{
    return json_string_value(typed_member(reader, owner, key, JSON_STRING, "a string"));
}

bool ew_gltf_flag(gltf_reader *reader, const json_t *owner, const char *key, bool otherwise)
{
    const json_t *flag = member_of(owner, key);
    if (json_is_real(flag))
        return json_real_value(flag) != 0;
    flag = typed_member(reader, owner, key, JSON_TRUE, "true or false");
    return flag ? json_is_true(flag) : otherwise;
}

double ew_gltf_number(gltf_reader *reader, const json_t *owner, const char *key, double otherwise)
{
    const json_t *number = typed_member(reader, owner, key, JSON_REAL, "a number");
    return number ? json_real_value(number) : otherwise;
}

static bool is_whole_below(const json_t *value, double limit)
{
    double number = json_real_value(value);
    return json_is_real(value) && number >= 0 && number < limit && number == floor(number);
}

uint32_t ew_gltf_size(gltf_reader *reader, const json_t *owner, const char *key, uint32_t otherwise)
{
    const json_t *size = whole_member(owner, key);
    if (is_whole_below(size, EW_NONE))
        return (uint32_t)json_real_value(size);
    if (size)
        ew_gltf_describe(reader, size, "must be a whole number from 0 to %u", EW_NONE - 1);
    return otherwise;
}

bool ew_gltf_numbers(double *numbers, size_t count, gltf_reader *reader, const json_t *owner,
                     const char *key)
{
    const json_t *array = ew_gltf_array(reader, owner, key);
    if (!array)
        return false;
    bool is_valid = json_array_size(array) == count;
    for (size_t i = 0; is_valid && i < count; i++)
        is_valid = json_is_real(json_array_get(array, i));
    if (!is_valid)
        ew_gltf_describe(reader, array, "must be %zu numbers", count);
    for (size_t i = 0; is_valid && i < count; i++)
        numbers[i] = json_real_value(json_array_get(array, i));
    return is_valid;
}

void ew_gltf_color(double color[4], gltf_reader *reader, const json_t *owner, const char *key)
{
    ew_gltf_numbers(color, json_array_size(member_of(owner, key)) == 3 ? 3 : 4, reader, owner, key);
}

int ew_gltf_choice(gltf_reader *reader, const json_t *owner, const char *key, const char *choices)
{
    const char *given = ew_gltf_string(reader, owner, key);
    int choice = given ? ew_token_index(ew_token_of(given), choices, EW_ANY_CASE) : 0;
    if (choice < 0)
        ew_gltf_describe(reader, member_of(owner, key), "is '%.40s', not one of %s", given,
                         choices);
    return choice < 0 ? 0 : choice;
}

uint32_t ew_gltf_as_index(gltf_reader *reader, const json_t *value, gltf_list list)
{
    size_t count = json_array_size(reader->lists[list]);
    if (is_whole_below(value, (double)count))
        return (uint32_t)json_real_value(value);
    ew_gltf_describe(reader, value, "is not the number of one of the %zu %s", count,
                     list_names[list]);
    return EW_NONE;
}

uint32_t ew_gltf_index(gltf_reader *reader, const json_t *owner, const char *key, gltf_list list)
{
    const json_t *member = whole_member(owner, key);
    return member ? ew_gltf_as_index(reader, member, list) : EW_NONE;
}

ew_status ew_gltf_required_index(uint32_t *index, gltf_reader *reader, const json_t *owner,
                                 const char *key, gltf_list list)
{
    *index = ew_gltf_index(reader, owner, key, list);
    return *index != EW_NONE ? EW_OK : EW_GLTF_REJECT(reader, owner, "has no \"%s\"", key);
}

ew_status ew_gltf_find_lists(gltf_reader *reader)
{
    for (gltf_list list = 0; list < GLTF_LIST_COUNT; list++) {
        reader->lists[list] = ew_gltf_array(reader, reader->root, list_names[list]);
        for (uint32_t i = 0; i < json_array_size(reader->lists[list]); i++)
            if (!json_is_object(ew_gltf_item(reader, list, i)))
                return EW_GLTF_REJECT(reader, ew_gltf_item(reader, list, i), "must be an object");
    }
    EW_NEW_ZEROED(reader->buffers, reader->scratch, json_array_size(reader->lists[GLTF_BUFFERS]));
    EW_NEW_ZEROED(reader->views, reader->scratch, json_array_size(reader->lists[GLTF_VIEWS]));
    EW_NEW_ZEROED(reader->images, reader->scratch, json_array_size(reader->lists[GLTF_IMAGES]));
    EW_NEW_ZEROED(reader->accessors, reader->scratch,
                  json_array_size(reader->lists[GLTF_ACCESSORS]));
    return reader->status;
}
