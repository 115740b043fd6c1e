#include "cli/commands.h"
#include "cli/contour_bake.h"

static bool compress;
static ew_cache_writer *whole;

static const option_group bake_options = {
    "Cache",
    (const option_spec[]){
        {"compress", NULL, "make the cache smaller, and slower to open", parse_flag, &compress},
        {0},
    },
};

static ew_status write_model(job *job, const ew_model *model, ew_error *error)
{
    FILE *stream;
    TRY(job_open_output(&stream, job, NULL, 0, error));
    ew_cache_writer *writer;
    TRY(ew_cache_writer_new(&writer, stream, compress));
    ew_model named = *model;
    named.name = job_model_name(job, model);
    ew_status status = ew_cache_writer_add(writer, &named, error);
    if (status == EW_OK)
        status = ew_cache_writer_finish(writer, error);
    ew_cache_writer_free(writer);
    return status;
}

static ew_status bake(job *job, const ew_model *model, ew_error *error)
{
    const ew_model *with_contours;
    TRY(precompute_contours(&with_contours, job, model, error));
    ew_status status = write_model(job, with_contours, error);
    if (with_contours != model)
        ew_model_free((ew_model *)with_contours);
    return status;
}

static ew_status begin_whole(FILE *stream)
{
    return ew_cache_writer_new(&whole, stream, compress);
}

static ew_status add_to_whole(const void *cache, size_t size, ew_error *error)
{
    return ew_cache_writer_merge(whole, cache, size, error);
}

static ew_status keep_in_whole(const ew_model *model, ew_error *error)
{
    return ew_cache_writer_add(whole, model, error);
}

static ew_status finish_whole(ew_error *error)
{
    ew_status status = ew_cache_writer_finish(whole, error);
    ew_cache_writer_free(whole);
    return status;
}

const command bake_command = {
    .name = "bake",
    .summary = "precompute lines and write them to a cache",
    .examples = "edgewise bake car.mpd -o car.ewc\n"
                "edgewise bake -L ldraw ldraw/parts -o parts.ewc\n"
                "edgewise bake complete.zip --compress -o parts.ewc\n"
                "edgewise bake a.ewc b.ewc -o all.ewc\n",
    .groups = (const option_group *const[]){&bake_options, &view_options, &contour_options, NULL},
    .formats = "ewc",
    .prepare = check_stored_views,
    .run = bake,
    .joiner =
        &(const output_joiner){begin_whole, add_to_whole, keep_in_whole, finish_whole, write_model},
};
