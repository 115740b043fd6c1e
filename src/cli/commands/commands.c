#include "cli/commands/commands.h"

#include "cli/options/suggest.h"

#include <assert.h>

const command *const *all_commands(void)
{
    static const command *const all[] = {
        &bake_command,   &info_command, &render_command, &draw_command,
        &export_command, &dice_command, &verify_command, NULL};
    return all;
}

static void add_group(const option_group **groups, const option_group *group)
{
    size_t at = 0;
    while (groups[at] && groups[at] != group)
        at++;
    assert(at + 1 < MOST_GROUPS);
    groups[at] = group;
}

void command_groups(const option_group *groups[static MOST_GROUPS], const command *command)
{
    memset(groups, 0, MOST_GROUPS * sizeof(option_group *));
    for (const option_group *const *own = command->groups; own && *own; own++)
        add_group(groups, *own);
    if (command->formats) {
        add_group(groups, &warp_options);
        add_group(groups, &output_options);
    }
    add_group(groups, &input_options);
    add_group(groups, &run_options);
    add_group(groups, &help_options);
}

const command *find_command(const char *name)
{
    suggestion guess = {name};
    for (const command *const *each = all_commands(); *each; each++) {
        if (!strcmp((*each)->name, name))
            return *each;
        suggestion_offer(&guess, (*each)->name);
    }
    suggestion_offer(&guess, "help");
    suggestion_offer(&guess, "--help");
    suggestion_offer(&guess, "--version");
    if (guess.best)
        usage_error("there is no command '%s'%s", name, suggestion_text(&guess, ""));
    usage_error(
        "there is no command '%s'; the command comes first, and 'edgewise --help' lists them",
        name);
}
