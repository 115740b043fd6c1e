"""Writes small files that claim, or expand to, more than each stated limit."""

import base64
import struct
import zipfile
import zlib
from pathlib import Path

PLACE = "1 16 0 0 0 1 0 0 0 1 0 0 0 1"
TRIANGLE = "3 16 0 0 0 1 0 0 0 1 0\n"
POINTS = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"


def black_png(side: int) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    rows = zlib.compress(bytes(side * (side // 8 + 1)))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def printed(name: str) -> str:
    return f"0 !TEXMAP START PLANAR 0 0 0 1 0 0 0 1 0 {name}\n{TRIANGLE}0 !TEXMAP END\n"


def chain(levels: int, copies: int) -> str:
    blocks = [f"0 FILE {i}.ldr\n" + f"{PLACE} {i + 1}.ldr\n" * copies for i in range(levels)]
    return "".join(blocks) + f"0 FILE {levels}.ldr\n{TRIANGLE}"


def write_zips() -> None:
    with zipfile.ZipFile("zeros.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("ldraw/parts/zeros.dat", "w") as part:
            for _ in range(513):
                part.write(b"\n" * 2**20)
    data = Path("zeros.zip").read_bytes()
    Path("lying.zip").write_bytes(data.replace(struct.pack("<I", 513 * 2**20), struct.pack("<I", 99)))


def main() -> None:
    vast = black_png(20000)
    Path("vast.png").write_bytes(vast)
    Path("small.png").write_bytes(black_png(8))
    for i in range(5):
        Path(f"large{i}.png").write_bytes(black_png(8192 - 8 * i))
    with open("sparse.ldr", "wb") as sparse:
        sparse.truncate(2**32 + 1)
    write_zips()
    ply = "ply\nformat binary_little_endian 1.0\nelement vertex 2000000000\n"
    texts = {
        "doubling.mpd": chain(40, 2),
        "deep.mpd": chain(1001, 1),
        "printed.ldr": printed("vast.png"),
        "prints.ldr": "".join(printed(f"large{i}.png") for i in range(5)),
        "embedded.mpd": f"0 FILE a.ldr\n{printed('in.png')}0 !DATA in.png\n0 !: {base64.b64encode(vast).decode()}\n",
        "nested.ldr": "0 !TEXMAP START PLANAR 0 0 0 1 0 0 0 1 0 small.png\n" * 33 + TRIANGLE,
        "printed.obj": f"mtllib vast.mtl\nusemtl a\n{POINTS}f 1/1 2/1 3/1\n",
        "vast.mtl": "newmtl a\nmap_Kd vast.png\n",
        "corners.obj": POINTS + "f" + " 1 2 3" * 22000 + "\n",
        "claim.ply": ply + "".join(f"property float {axis}\n" for axis in "xyz") + "end_header\n",
        "deep.json": "[" * 100000,
        "triangle.ldr": TRIANGLE,
    }
    for name, text in texts.items():
        Path(name).write_text(text)


main()
