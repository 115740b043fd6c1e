/* The flattened instances of a selected group, kept from one frame to the next. */
#ifndef EW_ACCEL_INSTANCES_H
#define EW_ACCEL_INSTANCES_H

#include "scene/visitor.h"

/* Set the model and zero the rest. The caller frees `items` with free(). */
typedef struct {
    const ew_model *model;
    ew_selection selection;
    ew_instance *items; /* of all steps: see ew_instance_shows */
    size_t count;
    size_t finished_count; /* those of the finished group, which come first */
} ew_instance_list;

/* Whether the list has that group in that colour already. */
bool ew_instance_list_has(const ew_instance_list *list, const ew_selection *selection);

/* Flattens the group unless it has. The same selection always gives the same indices. */
ew_status ew_instance_list_select(ew_instance_list *list, const ew_selection *selection,
                                  ew_error *error);

#endif
