"""Time commands against each other."""

import statistics
import time
from collections.abc import Sequence

from bench.command import Command, run

ENOUGH_ROUNDS = 5
ENOUGH_SECONDS = 1.0


def median_seconds(commands: Sequence[Command], budget_s: float) -> list[float]:
    """The median wall time of each command.

    The commands take turns, so that a change in the machine's speed falls on all alike.
    No round starts once the budget is spent, but there is always one.
    """
    rounds: list[list[float]] = []
    start = time.monotonic()
    while True:
        rounds.append([run(command).seconds for command in commands])
        elapsed = time.monotonic() - start
        if elapsed >= budget_s or (len(rounds) >= ENOUGH_ROUNDS and elapsed >= ENOUGH_SECONDS):
            return [statistics.median(times) for times in zip(*rounds)]
