"""Bake the library from a zip laid out like complete.zip."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench import library
from bench.context import Context
from bench.figure import Figure, time_ratio


def zip_library(context: Context) -> Path:
    path = context.folder() / "complete.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(context.data.library.rglob("*")):
            if file.is_file():
                archive.write(file, file.relative_to(context.data.root))
    return path


def figures(context: Context) -> Iterator[Figure]:
    archive = zip_library(context)
    # The zip is the library too, so that no file can come from the folder.
    from_zip = library.bake(context, archive)
    argv = [archive if word == str(context.data.library) else word for word in from_zip.argv]
    from_zip = replace(from_zip, argv=argv)

    zip_s, folder_s = context.seconds(from_zip, library.bake_all(context))
    library.checked_cache(context, from_zip)
    yield time_ratio("time, to baking from a folder", zip_s, folder_s, "folder", at_most=1.3)
