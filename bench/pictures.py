"""Just enough of PNG to give two programs one panorama and to compare their pictures."""

import struct
import zlib
from collections.abc import Sequence
from pathlib import Path

SIGNATURE = b"\x89PNG\r\n\x1a\n"


def write_rgb(path: Path, rows: Sequence[bytes]) -> None:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", len(rows[0]) // 3, len(rows), 8, 2, 0, 0, 0)
    data = zlib.compress(b"".join(b"\0" + row for row in rows))
    path.write_bytes(SIGNATURE + b"".join(map(chunk, [b"IHDR" + header, b"IDAT" + data, b"IEND"])))


def _predict(kind: int, left: int, up: int, corner: int) -> int:
    if kind == 4:
        return min((left, up, corner), key=lambda value: abs(left + up - corner - value))
    return (0, left, up, (left + up) // 2)[kind]


def read_pixels(path: Path) -> list[bytes]:
    """Of an RGB or RGBA picture with 8 bits to a channel, row by row."""
    file = path.read_bytes()
    width, height, _, color_type = struct.unpack_from(">IIBB", file, 16)
    data, at = b"", len(SIGNATURE)
    while at < len(file):
        length, tag = struct.unpack_from(">I4s", file, at)
        data += file[at + 8 : at + 8 + length] if tag == b"IDAT" else b""
        at += length + 12
    size = 4 if color_type == 6 else 3
    filtered, pitch = zlib.decompress(data), size * width + 1
    pixels: list[bytes] = []
    above = bytearray(size * (width + 1))
    for start in range(0, pitch * height, pitch):
        row = bytearray(size) + filtered[start + 1 : start + pitch]
        for i in range(size, len(row)):
            guess = _predict(filtered[start], row[i - size], above[i], above[i - size])
            row[i] = (row[i] + guess) & 255
        pixels += [bytes(row[i : i + size]) for i in range(size, len(row), size)]
        above = row
    return pixels
