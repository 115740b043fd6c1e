#include "cli/batch/kept_models.h"

#include "cli/paths.h"

#include <stdlib.h>
#include <string.h>

static ew_status keep(model_keeper *keeper, const char *name, ew_error *error)
{
    ew_model *model;
    ew_status status = ew_inputs_load(&model, keeper->earlier, keeper->next, NULL, error);
    if (status == EW_BAD_INPUT) {
        char *text = format_string("cannot keep its %s: %s", name, error->text);
        feedback_warn(keeper->feedback, error->where, text);
        free(text);
        return EW_OK;
    }
    EW_TRY(status);
    status = ew_cache_writer_add(keeper->writer, model, error);
    ew_model_free(model);
    name_sample_add(&keeper->kept, name);
    return status;
}

/* A mistyped input could have stood for any model that no other input gives. */
static bool is_worth_keeping(const model_keeper *keeper, const char *name)
{
    const task_list *tasks = keeper->tasks;
    return !keeper->is_replaced &&
           (keeper->has_failed || (tasks->has_unfound && !set_has(&tasks->keys, name)));
}

static ew_status settle(model_keeper *keeper, const char *name, ew_error *error)
{
    if (is_worth_keeping(keeper, name))
        return keep(keeper, name, error);
    if (!set_has(&keeper->tasks->keys, name))
        set_add(&keeper->dropped, ew_base_name(name));
    return EW_OK;
}

/* Settles the models before the key, or with NULL all. Sets whether the next has that key. */
static ew_status move_up_to(bool *is_met, model_keeper *keeper, const char *key, ew_error *error)
{
    *is_met = false;
    for (; keeper->earlier && keeper->next < ew_inputs_count(keeper->earlier); keeper->next++) {
        ew_input model = ew_inputs_get(keeper->earlier, keeper->next);
        char *name = full_name(&model);
        int order = key ? strcmp(name, key) : -1;
        ew_status status = order < 0 ? settle(keeper, name, error) : EW_OK;
        free(name);
        *is_met = order == 0;
        if (order >= 0 || status != EW_OK)
            return status;
        keeper->is_replaced = keeper->has_failed = false;
    }
    return EW_OK;
}

ew_status keeper_pass(model_keeper *keeper, const task *task, bool failed, ew_error *error)
{
    bool is_met;
    EW_TRY(move_up_to(&is_met, keeper, task->key, error));
    keeper->is_replaced |= is_met && !failed;
    keeper->has_failed |= is_met && failed;
    if (failed && !is_met)
        buffer_add_string(&keeper->unmatched, ew_base_name(task->key));
    return EW_OK;
}

ew_status keeper_finish(model_keeper *keeper, ew_error *error)
{
    bool is_met;
    EW_TRY(move_up_to(&is_met, keeper, NULL, error));
    /* A model's name gains or loses its folder as namesakes come and go. */
    FOR_EACH_STRING (name, keeper->unmatched)
        if (set_has(&keeper->dropped, name))
            return EW_FAIL(error, EW_BAD_INPUT, "%s is kept as it was, or it would lose its %s",
                           keeper->tasks->settings->output, name);
    return EW_OK;
}

void keeper_tell(const model_keeper *keeper)
{
    const name_sample *kept = &keeper->kept;
    if (!kept->count)
        return;
    char *text = format_string("kept %zu earlier model%s, since an input failed: %s", kept->count,
                               kept->count == 1 ? "" : "s", kept->text.data);
    feedback_warn(keeper->feedback, keeper->tasks->settings->output, text);
    free(text);
}

void keeper_free(model_keeper *keeper)
{
    free(keeper->kept.text.data);
    free(keeper->unmatched.data);
    map_free(&keeper->dropped);
}
