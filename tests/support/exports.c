#include "tests/support/exports.h"

typedef struct {
    FILE *stream;
    char name[64];
} companion;

static ew_status open_companion(void *context, FILE **stream, const char **name, const char *suffix,
                                ew_error *error)
{
    (void)error;
    companion *last = context;
    if (last->stream)
        fclose(last->stream);
    snprintf(last->name, sizeof last->name, "out%s", suffix);
    *name = last->name;
    *stream = last->stream = fopen(scratch_path(*name), "wb");
    return EW_OK;
}

const char *export_scratch(const ew_model *model, ew_format format)
{
    static const char *const names[] = {"out.glb", "out.obj", "out.ply", "out.stl", "out.json"};
    const char *path = scratch_path(names[format]);
    FILE *file = fopen(path, "wb");
    companion last = {0};
    ew_selection all = ew_select_all(model);
    ew_export_options options = {format, false, open_companion, &last};
    ASSERT_OK(ew_export(file, model, &all, &options, &test_error));
    ck_assert(!fclose(file) && (!last.stream || !fclose(last.stream)));
    return path;
}
