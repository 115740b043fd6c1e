"""Run the chosen suites and print their figures."""

import argparse
import os
import signal
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from bench import suites
from bench.command import Failed, Unavailable
from bench.context import Context
from bench.data import Data


def parse_arguments() -> argparse.Namespace:
    summaries = (f"  {name:<14}{suite.summary}" for name, suite in suites.load().items())
    parser = argparse.ArgumentParser(
        prog="python3 -m bench",
        epilog="\n".join(["suites:", *summaries]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--edgewise", type=Path, required=True, help="the program to measure")
    parser.add_argument("--only", default="", help="suites to run, with commas between")
    parser.add_argument("--cores", type=int, default=2, help="CPUs to use (default 2)")
    parser.add_argument(
        "--budget", type=float, default=20, help="seconds to spend repeating a timing (default 20)"
    )
    parser.add_argument("--scratch", type=Path, help="where to make the temporary folder")
    arguments = parser.parse_args()

    arguments.only = arguments.only.replace(",", " ").split()
    for name in arguments.only:
        if name not in suites.load():
            parser.error(f"no suite is called {name}; choose from {', '.join(suites.load())}")
    if arguments.cores < 1:
        parser.error("--cores must be at least 1")
    if not os.access(arguments.edgewise, os.X_OK):
        parser.error(f"{arguments.edgewise} is not a program")
    data = os.environ.get("EDGEWISE_DATA")
    if not data or not (Path(data) / "ldraw/parts").is_dir():
        parser.error("set EDGEWISE_DATA to a folder that holds ldraw/ and models/")
    arguments.data = Data(Path(data).resolve())
    return arguments


def run_suite(name: str, suite: suites.Suite, context: Context) -> Counter[str]:
    """Print each figure as it arrives, and count the outcomes."""
    outcomes: Counter[str] = Counter()
    print(f"\n{name}: {suite.summary}", flush=True)
    try:
        for figure in suite.figures(context):
            print(figure.row(), flush=True)
            outcomes[figure.verdict.lower()] += 1
    except Unavailable as reason:
        print(f"  skipped: {reason}", flush=True)
        outcomes["skipped"] += 1
    except Failed as reason:
        print(f"  FAILED: {reason}", flush=True)
        outcomes["failed"] += 1
    return outcomes


def main() -> int:
    arguments = parse_arguments()
    # Unwinding stops Xvfb and removes gigabytes of scratch files.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    all_cpus = sorted(os.sched_getaffinity(0))
    cpus = all_cpus[: arguments.cores]
    os.sched_setaffinity(0, cpus)
    print(
        f"{len(arguments.data.parts):,} parts and {len(arguments.data.models)} models in "
        f"{arguments.data.root}; {len(cpus)} CPUs; load average {os.getloadavg()[0]:.2f}"
    )

    outcomes: Counter[str] = Counter()
    with ExitStack() as cleanup:
        scratch = cleanup.enter_context(
            tempfile.TemporaryDirectory(prefix="edgewise-bench-", dir=arguments.scratch)
        )
        context = Context(
            program=arguments.edgewise.resolve(),
            data=arguments.data,
            scratch=Path(scratch).resolve(),
            budget_s=arguments.budget,
            cleanup=cleanup,
            cpus=all_cpus,
        )
        for name in arguments.only or suites.load():
            outcomes += run_suite(name, suites.load()[name], context)

    kinds = ("met", "missed", "skipped", "failed")
    print("\n" + ", ".join(f"{outcomes[kind]} {kind}" for kind in kinds))
    return 1 if outcomes["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
