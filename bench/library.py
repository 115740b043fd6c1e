"""Commands over the whole part library, and the floor that they are held against."""

import math
from dataclasses import replace
from functools import cache
from pathlib import Path

from bench.command import Command, Failed, run
from bench.context import Context

# A real library has a few broken parts. They may fail, so long as this share comes through.
LEAST_SHARE = 0.99
BATCH_STATUSES = (0, 1)
THUMBNAIL_PX = "256"


@cache
def read_floor(context: Context) -> Command:
    """Reads every library file and splits it into words. The first call fills the page cache."""
    script = 'cd "$1" && find parts p -name "*.dat" -print0 | xargs -0 cat | LC_ALL=C wc -w'
    command = Command(["sh", "-c", script, "sh", context.data.library])
    if not int(run(command).stdout or 0):
        raise Failed(f"{command}: read nothing")
    return command


def bake(context: Context, *arguments: str | Path) -> Command:
    command = context.edgewise("bake", *arguments, output="parts.ewc")
    return replace(command, statuses=BATCH_STATUSES)


def bake_all(context: Context, *options: str) -> Command:
    return bake(context, context.data.parts_folder, *options)


def checked_cache(context: Context, command: Command, part_count: int | None = None) -> Path:
    """The cache that `command` last wrote, once it is known to hold the parts."""
    wanted = len(context.data.parts) if part_count is None else part_count
    (written,) = command.outputs()
    if (count := len(context.info(written))) < LEAST_SHARE * wanted:
        raise Failed(f"{command}: baked {count} of {wanted} parts")
    return written


@cache
def baked(context: Context) -> Path:
    """A cache of the whole library, for suites that only read one."""
    command = bake_all(context)
    run(command)
    return checked_cache(context, command)


def thumbnails(
    context: Context, *inputs: str | Path, part_count: int, kind: str = "png"
) -> Command:
    options = ["--size", THUMBNAIL_PX, "--format", kind]
    command = context.edgewise("render", *inputs, *options, output=f"*.{kind}")
    least_files = math.ceil(LEAST_SHARE * part_count)
    return replace(command, statuses=BATCH_STATUSES, least_files=least_files)


def all_thumbnails(context: Context, *options: str, kind: str = "png") -> Command:
    data = context.data
    return thumbnails(context, data.parts_folder, *options, part_count=len(data.parts), kind=kind)


def unchanged(command: Command) -> Command:
    """The same command again, with its earlier output left in place."""
    return replace(command, fresh=())
