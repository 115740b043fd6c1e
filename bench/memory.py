"""Peak memory of a command and all its descendants, sampled from /proc."""

import re
import shutil
import time
from dataclasses import dataclass, replace
from pathlib import Path

from bench.command import Command, Failed, Unavailable, run

SAMPLE_INTERVAL_S = 0.002
ATTEMPTS = 5  # a very short run may end before its first sample
KIB = 1024


@dataclass
class Peak:
    """In bytes. In the sums, a page that several processes share counts once."""

    unmapped: int = 0  # all processes together, apart from mapped files
    resident: int = 0  # all processes together, mapped files included
    worker: int = 0  # the largest child (or the process, if it has none), apart from mapped files


def peak(command: Command) -> Peak:
    """Sampling slows the command, so never take a time from the same run."""
    found = Peak()
    largest_parent = 0

    def sample(root: int) -> None:
        nonlocal largest_parent
        parent, *workers = processes = [_rollup(pid) for pid in _family(root)]
        unmapped = sum(p.get("Pss_Anon", 0) + p.get("Pss_Shmem", 0) for p in processes)
        found.unmapped = max(found.unmapped, unmapped)
        resident = sum(p.get("Pss", 0) for p in processes)
        found.resident = max(found.resident, resident, _high_water_mark(root))
        found.worker = max([found.worker, *(p.get("Anonymous", 0) for p in workers)])
        largest_parent = max(largest_parent, parent.get("Anonymous", 0))
        time.sleep(SAMPLE_INTERVAL_S)

    if not Path("/proc/thread-self/children").exists():
        raise Unavailable("this kernel's /proc does not list children (CONFIG_PROC_CHILDREN)")
    for _ in range(ATTEMPTS):
        run(command, watch=sample)
        if found.unmapped:
            break
    else:
        raise Failed(f"{command}: no memory sample could be read from /proc")
    found.worker = found.worker or largest_parent
    return found


def high_water_mark(command: Command) -> int:
    """Of one process that ends too soon to be sampled, mapped files included."""
    program = shutil.which("time")
    if not program:
        raise Unavailable("GNU time is missing; run bench/peers/install")
    timed = replace(command, argv=[program, "-f", "%M", "-a", "-o", "/dev/stdout", *command.argv])
    return int(run(timed).stdout.split()[-1]) * KIB


def _family(root: int) -> list[int]:
    """The process first, then its descendants."""
    family = [root]
    for pid in family:
        family.extend(map(int, _read(Path(f"/proc/{pid}/task/{pid}/children")).split()))
    return family


def _rollup(pid: int) -> dict[str, int]:
    rows = (line.split() for line in _read(Path(f"/proc/{pid}/smaps_rollup")).splitlines()[1:])
    return {row[0].rstrip(":"): int(row[1]) * KIB for row in rows}


def _high_water_mark(pid: int) -> int:
    """One process only, but it misses no brief peak. ru_maxrss would count our own memory too."""
    found = re.search(r"VmHWM:\s*(\d+)", _read(Path(f"/proc/{pid}/status")))
    return int(found[1]) * KIB if found else 0


def _read(path: Path) -> str:
    """Empty if the process has ended meanwhile."""
    try:
        return path.read_text(errors="replace")
    except OSError:
        return ""
