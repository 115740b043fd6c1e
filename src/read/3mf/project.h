/* What the readers of slicers' files share, and how their settings are looked up. */
#ifndef EW_READ_3MF_PROJECT_H
#define EW_READ_3MF_PROJECT_H

#include "read/3mf/document.h"

/* After the root part. A file that is damaged makes the model incomplete. */
ew_status ew_3mf_read_project(ew_3mf_document *document);

/* NULL if the project has none for that id. */
ew_3mf_settings *ew_3mf_settings_of(const ew_3mf_document *document, uint32_t object);

/* It has an alpha of 0 if the project does not give it. */
static inline ew_rgba ew_3mf_filament_color(const ew_3mf_project *project, uint32_t filament)
{
    return filament - 1 < project->filaments.count ? project->filaments.items[filament - 1]
                                                   : (ew_rgba){0};
}

/* Programs write for several slicers at once, so the first word on an object or a filament holds.
 * Filaments are offered by their index, from 0. */
ew_status ew_3mf_new_settings(ew_3mf_settings **settings, ew_3mf_document *document,
                              uint32_t object);
ew_status ew_3mf_offer_filament(ew_3mf_document *document, size_t index, ew_bytes text);

/* The type may be NULL. */
ew_3mf_role ew_3mf_role_named(const char *type);

/* ---- project_json.c ---- */

ew_status ew_3mf_read_bambu_filaments(ew_3mf_document *document, const ew_dir_entry *file);
ew_status ew_3mf_read_prusa_project(ew_3mf_document *document, const ew_dir_entry *file);
ew_status ew_3mf_read_prusa_paint(ew_3mf_document *document, const ew_dir_entry *file);

#endif
