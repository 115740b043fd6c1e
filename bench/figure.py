"""One measured figure beside its target, and how it is printed."""

import math
from dataclasses import dataclass

MB = 1_000_000


def number(value: float) -> str:
    """Three significant digits, never with an exponent."""
    decimals = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{max(decimals, 0)}f}"


def duration(seconds: float) -> str:
    return f"{number(seconds)} s" if seconds >= 1 else f"{number(seconds * 1000)} ms"


def size(byte_count: float) -> str:
    return f"{number(byte_count / MB)} MB"


@dataclass(frozen=True)
class Figure:
    """A figure with neither `at_most` nor `at_least` is printed for information."""

    label: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""  # the raw measurements behind a ratio

    @property
    def verdict(self) -> str:
        if self.at_most is not None:
            return "met" if self.value <= self.at_most else "MISSED"
        if self.at_least is not None:
            return "met" if self.value >= self.at_least else "MISSED"
        return ""

    def row(self) -> str:
        target = ""
        if self.at_most is not None:
            target = f"at most {self.at_most:.4g} {self.unit}"
        elif self.at_least is not None:
            target = f"at least {self.at_least:.4g} {self.unit}"
        measured = f"{number(self.value)} {self.unit}"
        row = f"  {self.label:<44} {measured:>10}  {target:<17} {self.verdict:<6}  {self.detail}"
        return row.rstrip()


def time_ratio(
    label: str, ours_s: float, base_s: float, base: str, at_most: float | None
) -> Figure:
    """Our time as a multiple of a floor or baseline: lower is better."""
    detail = f"{duration(ours_s)}; {base} {duration(base_s)}"
    return Figure(label, ours_s / base_s, "x", at_most=at_most, detail=detail)


def speedup(label: str, ours_s: float, peer_s: float, peer: str, at_least: float | None) -> Figure:
    """How many times faster we are than a peer: higher is better."""
    detail = f"{duration(ours_s)}; {peer} {duration(peer_s)}"
    return Figure(label, peer_s / ours_s, "x", at_least=at_least, detail=detail)
