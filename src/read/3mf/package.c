/* Finds the parts of a package by name, and bounds how much is unpacked from it. */
#include "read/3mf/package.h"

/* Real models unpack to between 3 and 30 times their size. */
#define FREE_MIB 4
#define MAX_RATIO 200

ew_status ew_package_open(ew_package *package, ew_source *source)
{
    *package = (ew_package){source, {.password = source->password}};
    package->allowance = ((uint64_t)FREE_MIB << 20) + MAX_RATIO * (uint64_t)source->bytes.size;
    if (!ew_zip_recognise(source->bytes))
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "is not a 3MF file, since it is not a zip");
    return ew_dir_add_zip(&package->root, &package->dirs, ew_store_of(source->bytes, source->path),
                          source->error);
}

void ew_package_close(ew_package *package)
{
    ew_dir_index_free(&package->dirs);
}

static ew_status find_as_written(ew_dir_entry **part, ew_package *package, const ew_dir_entry *from,
                                 const char *name)
{
    *part = NULL;
    if (from && !strspn(name, EW_SLASHES))
        EW_TRY(ew_dir_find(part, from->parent, package->root, name, EW_ANY_CASE));
    if (!*part)
        EW_TRY(ew_dir_find(part, package->root, package->root, name, EW_ANY_CASE));
    if (*part && (*part)->is_folder)
        *part = NULL;
    return EW_OK;
}

static void unescape(char *to, const char *name)
{
    for (; *name; name++) {
        uint32_t byte;
        bool is_escape = *name == '%' && ew_token_unsigned(&byte, (ew_bytes){name + 1, 2}, 16);
        *to++ = is_escape ? (char)byte : *name;
        name += is_escape ? 2 : 0;
    }
    *to = '\0';
}

static void escape(char *to, const char *name)
{
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        to += snprintf(to, 4, *at > ' ' && *at < 127 ? "%c" : "%%%02X", *at);
}

/* OPC has escapes both in references and in the zip, but programs leave them out of either. */
ew_status ew_package_find(ew_dir_entry **part, ew_package *package, const ew_dir_entry *from,
                          const char *name)
{
    EW_TRY(find_as_written(part, package, from, name));
    if (*part)
        return EW_OK;
    char *other;
    EW_NEW(other, package->source->scratch, 3 * strlen(name) + 1);
    unescape(other, name);
    EW_TRY(find_as_written(part, package, from, other));
    escape(other, name);
    return *part ? EW_OK : find_as_written(part, package, from, other);
}

ew_status ew_package_admit(ew_package *package, const ew_dir_entry *part)
{
    uint64_t size = ew_zip_size(part->zip, part->zip_index);
    if (size > package->allowance)
        return EW_SOURCE_FAIL(package->source, EW_OVER_LIMIT,
                              "unpacks to over the limit of %d MiB plus %d times its size",
                              FREE_MIB, MAX_RATIO);
    package->allowance -= size;
    return EW_OK;
}

ew_status ew_package_read(ew_bytes *bytes, ew_arena *arena, ew_package *package,
                          const ew_dir_entry *part)
{
    EW_TRY(ew_package_admit(package, part));
    return ew_entry_read(bytes, arena, part, package->source->error);
}
