"""Holds `edgewise info --json` to a table of expected values, from sources and from their cache.

Usage: expected.py EDGEWISE cases FOLDER
       expected.py EDGEWISE table TABLE FOLDER LIBRARY
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

OUTCOMES = {"ok": (0, False), "warn": (0, True), "incomplete": (3, True), "error": (1, True)}


def run(*arguments, given=None):
    return subprocess.run([sys.argv[1], *arguments], input=given, capture_output=True, check=False)


def rows(table):
    with open(table, encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def differences(row, info):
    for count in ("triangles", "lines", "conditional_lines"):
        if count in row and info[count] != int(row[count]):
            yield f"{count} {info[count]}, not {row[count]}"
    wanted = [] if row["bbox"] == "-" else [float(x) for x in row["bbox"].split()]
    box = info["bbox"] or []
    if len(box) != len(wanted) or any(abs(a - b) > 0.01 for a, b in zip(box, wanted)):
        yield f"bbox {box}, not {wanted}"
    area = float(row.get("area", info["area"]))
    if abs(info["area"] - area) > 0.005 * area:
        yield f"area {info['area']}, not {area}"
    unit = float(row.get("metres_per_unit", info["metres_per_unit"]))
    if abs(info["metres_per_unit"] - unit) > 1e-6 * unit:
        yield f"unit {info['metres_per_unit']}, not {unit}"
    if row.get("signed_volume", "-") != "-":
        volume = float(row["signed_volume"])
        if abs(info["signed_volume"] - volume) > 0.005 * abs(volume) + 0.01 * area:
            yield f"signed volume {info['signed_volume']}, not {volume}"


def check_case(row, folder, cache):
    path = Path(folder, row["entry"])
    source = run("info", "--json", path)
    if (source.returncode, bool(source.stderr)) != OUTCOMES[row["outcome"]]:
        yield f"exit {source.returncode} and {source.stderr}, not {row['outcome']}"
    elif row["outcome"] != "error":
        yield from differences(row, json.loads(source.stdout))
        status = run("bake", "--force", path, "-o", cache).returncode
        if row["bbox"] == "-":
            yield from [f"baking nothing gave {status}"] * (status != 1)
            return
        baked = run("info", "--json", cache)
        if (baked.returncode, baked.stdout) != (source.returncode, source.stdout):
            yield "the cache differs from its source"


def check_cases(folder, cache):
    for row in rows(Path(folder, "expected.tsv")):
        yield from (f"{row['entry']}: {fault}" for fault in check_case(row, folder, cache))


def check_table(table, folder, library, cache):
    expected = rows(table)
    paths = "".join(f"{folder}/{row['file']}\n" for row in expected).encode()
    inputs = ["-L", library, "--files-from", "-"]
    source = run("info", "--json", *inputs, given=paths).stdout.splitlines()
    infos = {info["name"]: info for info in map(json.loads, source)}
    for row in expected:
        faults = differences(row, infos[row["file"]]) if row["file"] in infos else ["no output"]
        yield from (f"{row['file']}: {fault}" for fault in faults)
    run("bake", *inputs, "-o", cache, given=paths)
    if sorted(run("info", "--json", cache).stdout.splitlines()) != sorted(source):
        yield "the cache differs from its sources"
    print(f"{len(expected)} rows of {table}")


def main():
    check = {"cases": check_cases, "table": check_table}[sys.argv[2]]
    with tempfile.TemporaryDirectory() as scratch:
        faults = list(check(*sys.argv[3:], Path(scratch, "all.ewc")))
    print(*faults, sep="\n")
    return bool(faults)


sys.exit(main())
