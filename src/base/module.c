/* Finds a module, and opens it with dlopen. */
#include "base/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Libtool builds modules in .libs, beside the program. */
static const char *find_build_folder(char path[PATH_MAX])
{
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof ".libs");
    char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    if (!slash)
        return NULL;
    memcpy(slash + 1, ".libs", sizeof ".libs");
    return path;
}

void *ew_module_function(const char *module, const char *function)
{
    char build_folder[PATH_MAX], path[PATH_MAX];
    const char *folders[] = {secure_getenv("EDGEWISE_MODULES"), find_build_folder(build_folder),
                             EW_MODULE_DIR};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        if (!folders[i] || !*folders[i])
            continue;
        snprintf(path, sizeof path, "%s/edgewise-%s.so", folders[i], module);
        if (!access(path, F_OK))
            break;
    }
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NODELETE);
    return handle ? dlsym(handle, function) : NULL;
}
