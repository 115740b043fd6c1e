/* Parses the command line, and hands the command to a batch. */
#include "cli/commands/commands.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void prepare_process(void)
{
    /* A closed standard stream must not come to stand for the next file that is opened. */
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    setvbuf(stderr, NULL, _IOLBF, 0); /* so that runs which share a log write whole lines */
    signal(SIGXFSZ, SIG_IGN);         /* a limit on the size of files is then an error to report */
    /* No time is ever shown. Without this, libzip has the zone's file looked up for each entry. */
    setenv("TZ", "UTC0", true);
#ifdef M_MMAP_THRESHOLD
    /* One input's memory serves the next, in place of going back to the kernel to be cleared. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
}

static int help(int count, char **topics)
{
    if (count > 1)
        usage_error("help takes one command, or --json");
    if (!count || !strcmp(*topics, "help"))
        print_overview(stdout);
    else if (!strcmp(*topics, "--json"))
        print_help_json();
    else
        print_command_help(find_command(*topics));
    return finish_stdout() ? EXIT_SUCCESS : EXIT_FAILED;
}

static int version(void)
{
    print_version();
    return finish_stdout() ? EXIT_SUCCESS : EXIT_FAILED;
}

static int run(int argc, char **argv)
{
    static settings given; /* what it holds is left for the exit to free */
    const command *chosen = find_command(*argv);
    const option_group *groups[MOST_GROUPS];
    command_groups(groups, chosen);
    settings_start(&given);
    options_parse(&given.line, &given, groups, argc, argv);
    if (given.help)
        return help(1, argv);
    if (given.version)
        return version();
    check_common_options(&given, chosen);
    if (chosen->prepare)
        chosen->prepare(&given);
    return batch_run(chosen, &given);
}

int main(int argc, char **argv)
{
    prepare_process();
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (find_choice("help|--help|-h", argv[1]) >= 0)
        return help(argc - 2, argv + 2);
    if (find_choice("version|--version|-V", argv[1]) >= 0)
        return version();
    return run(argc - 1, argv + 1);
}
