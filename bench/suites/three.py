"""Bake a part, beside loading it with the LDrawLoader of three.js."""

from collections.abc import Iterator

from bench import library
from bench.context import Context
from bench.figure import Figure, speedup
from bench.peers import three

SAMPLE_PARTS = 500  # three.js would take several minutes over a whole library


def figures(context: Context) -> Iterator[Figure]:
    library.read_floor(context)
    sample = context.data.spread_of_parts(SAMPLE_PARTS)
    peer_s = three.seconds_per_part(context, sample)

    whole = library.bake_all(context)
    alike = library.bake(context, "-j", "1", "--files-from", context.list_file(sample))
    whole_s, alike_s = context.seconds(whole, alike)
    library.checked_cache(context, whole)
    library.checked_cache(context, alike, len(sample))

    part_s = whole_s / len(context.data.parts)
    yield speedup("speed-up a part, whole library, all workers", part_s, peer_s, "three.js", 50)
    label = f"speed-up on the same {len(sample)} parts, one worker"
    yield speedup(label, alike_s / len(sample), peer_s, "three.js", None)
