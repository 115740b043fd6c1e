"""Render ten copies of a huge model side by side, at 1920x1080."""

import re
from collections.abc import Iterator
from pathlib import Path

from bench import models
from bench.command import Failed, Unavailable, warmed
from bench.context import Context
from bench.figure import Figure, time_ratio

COLUMNS, ROWS = 5, 2
SPACING = 1.05  # of the model's own extent


def side_by_side(context: Context, model: models.Model) -> Path:
    """The model's own file, behind a new first block that places it in a grid."""
    text = model.text()
    first_block = re.search(rb"^[ \t]*0[ \t]+FILE[ \t]+(.*\S)", text, re.MULTILINE)
    if not first_block:
        raise Unavailable(f"{model.path} is not a multi-part file")
    min_x, _, min_z, max_x, _, max_z = model.bbox
    pitch_x, pitch_z = SPACING * (max_x - min_x), SPACING * (max_z - min_z)
    placements = [
        b"1 16 %.0f 0 %.0f 1 0 0 0 1 0 0 0 1 %b\n" % (x * pitch_x, z * pitch_z, first_block[1])
        for x in range(COLUMNS)
        for z in range(ROWS)
    ]
    path = context.folder() / "copies.mpd"
    path.write_bytes(b"".join([b"0 FILE side-by-side.ldr\n", *placements, b"0 NOFILE\n", text]))
    if [row["triangles"] for row in context.info(path)] != [len(placements) * model.triangles]:
        raise Failed(f"the copies of {model.path.name} do not have ten times its triangles")
    return path


def figures(context: Context) -> Iterator[Figure]:
    model = models.huge(context)
    one = warmed(models.render(context, model.path))
    ten_s, one_s = context.seconds(models.render(context, side_by_side(context, model)), one)
    yield time_ratio(f"{model.label}: ten, to one", ten_s, one_s, "one", at_most=4)
