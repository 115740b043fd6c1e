#include "tests/support/support.h"

#include "base/arena.h"

#include <ftw.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

ew_error test_error;

static ew_arena kept;
static const char *scratch_root;

const char *source_path(const char *relative)
{
    const char *root = getenv("srcdir");
    return ew_arena_printf(&kept, "%s/%s", root ? root : ".", relative);
}

const char *scratch_path(const char *name)
{
    char *path = ew_arena_printf(&kept, "%s/%s/%s", scratch_root, tcase_name(), name);
    for (char *slash = path + strlen(scratch_root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return path;
}

const char *write_scratch(const char *name, const void *bytes, size_t size)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

const char *write_text(const char *name, const char *text)
{
    return write_scratch(name, text, strlen(text));
}

const ew_model *load_model(const char *path)
{
    static ew_loader *loader;
    if (!loader) {
        const char *library = source_path("samples/ldraw");
        ew_load_options options = {.libraries = &library, .library_count = 1};
        ASSERT_OK(ew_loader_new(&loader, &options, &test_error));
    }
    ew_model *model;
    ASSERT_OK(ew_model_load(&model, loader, path, &test_error));
    ew_arena_copy(&kept, &model, 1, sizeof(void *)); /* so that it counts as no leak */
    return model;
}

const ew_model *load_text(const char *name, const char *text)
{
    return load_model(write_text(name, text));
}

float random_between(uint64_t *seed, float low, float high)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (float)(*seed >> 40) / (1 << 24);
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk)
{
    (void)facts, (void)type, (void)walk;
    return remove(path);
}

int main(void)
{
    const char *temporary = getenv("TMPDIR");
    scratch_root =
        mkdtemp(ew_arena_printf(&kept, "%s/edgewise-XXXXXX", temporary ? temporary : "/tmp"));
    if (!scratch_root)
        return EXIT_FAILURE;
    SRunner *runner = srunner_create(make_suite());
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

double srgb_of(double light)
{
    light = fmin(light, 1);
    return 255 * (light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055);
}

double light_of(double srgb)
{
    return srgb <= 10.3 ? srgb / 255 / 12.92 : pow((srgb / 255 + 0.055) / 1.055, 2.4);
}

uint32_t level_of(double light)
{
    return (uint32_t)lround(srgb_of(light));
}
