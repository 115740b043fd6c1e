/* BrickLink Studio's files are zips that hold model.ldr, and perhaps a library of their own. */
#include "read/studio/studio.h"

static ew_status read_studio(ew_source *source, ew_ldraw_input from, ew_dir_index *dirs)
{
    ew_dir_entry *root, *model, *custom;
    EW_TRY(ew_dir_add_zip(&root, dirs, ew_store_of(source->bytes, source->path), source->error));
    EW_TRY(ew_dir_find_within(&model, root, root, "model.ldr"));
    EW_TRY(ew_dir_find(&custom, root, root, "CustomParts", EW_ANY_CASE));
    if (!model)
        return EW_SOURCE_FAIL(source, EW_BAD_INPUT, "holds no model.ldr");
    EW_TRY(ew_entry_read(&source->bytes, source->scratch, model, source->error));
    source->folder = root;
    ew_library library = *from.library;
    if (custom && custom->is_folder)
        EW_TRY(ew_library_add_folder(&library, custom, false, source->error));
    from.library = &library;
    EW_TRY(ew_read_ldraw(source, &from));
    ew_palette *palette = &source->builder->model->palette; /* it must outlive the zip */
    EW_NEW_COPY(palette->colors, source->builder->arena, palette->colors, palette->count);
    return EW_OK;
}

ew_status ew_read_studio(ew_source *source, const ew_ldraw_input *from)
{
    ew_dir_index dirs = {.password = source->password};
    ew_status status = read_studio(source, *from, &dirs);
    ew_dir_index_free(&dirs);
    return status;
}
