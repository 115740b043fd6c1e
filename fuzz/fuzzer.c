/* libFuzzer's entry point. fuzz/run sets the three variables. */
#include "fuzz/targets.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    if (value)
        return value;
    fprintf(stderr, "%s is not set: start this through fuzz/run\n", name);
    _Exit(EXIT_FAILURE);
}

static const fuzz_target *start(void)
{
    fuzz_start(variable("srcdir"), variable("FUZZ_FOLDER"));
    for (size_t i = 0; i < fuzz_target_count; i++)
        if (!strcmp(fuzz_targets[i].name, variable("FUZZ_TARGET")))
            return &fuzz_targets[i];
    fprintf(stderr, "there is no target named %s\n", variable("FUZZ_TARGET"));
    _Exit(EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const fuzz_target *target;
    if (!target)
        target = start();
    ew_digest outcome;
    fuzz_run(&outcome, target, (ew_bytes){(const char *)data, size});
    return 0;
}
