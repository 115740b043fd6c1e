#include "accel/instances.h"

#include <stdlib.h>
#include <string.h>

bool ew_instance_list_has(const ew_instance_list *list, const ew_selection *selection)
{
    return list->items && selection->group == list->selection.group &&
           !memcmp(&selection->color, &list->selection.color, sizeof selection->color);
}

ew_status ew_instance_list_select(ew_instance_list *list, const ew_selection *selection,
                                  ew_error *error)
{
    EW_TRY(ew_check_group(list->model, selection->group, error));
    bool is_kept = ew_instance_list_has(list, selection);
    list->selection = *selection;
    if (is_kept)
        return EW_OK;
    free(list->items);
    list->items = NULL;
    EW_TRY(ew_flatten_step(&list->items, &list->count, list->model,
                           &(ew_selection){selection->group, EW_EVERY_STEP, selection->color}));
    list->finished_count = list->count;
    while (list->finished_count && list->items[list->finished_count - 1].end_step != EW_NONE)
        list->finished_count--;
    return EW_OK;
}
