#!/bin/bash
# What passes a stated limit is refused before it takes much time or memory.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"

python3 "$srcdir/tests/oversized.py"

# within KIBIBYTES ARGUMENT...
within() (ulimit -v "$1" && timeout 60 "$EDGEWISE" "${@:2}")

# A sanitizer reserves terabytes of addresses.
room=unlimited
if within 100000 --version &>/dev/null; then
    room=2500000
    exits 0 within 300000 render triangle.ldr -o on-cpu.png
    exits 1 within 300000 render triangle.ldr --backend osmesa -o out.png
    ! has_opengl || said 'MiB of address space'
fi

while IFS='|' read -r status arguments message; do
    # shellcheck disable=SC2086
    exits "$status" within $room $arguments
    said "$message"
done <<'END'
1|info zeros.zip|limit of 512 MiB
1|info lying.zip|the zip is damaged
1|info sparse.ldr|limit of 4 GiB
1|info doubling.mpd|limit of 1000000000 triangles
1|info deep.mpd|limit of 1000 levels
1|info corners.obj|more than 65535 corners
1|info claim.ply|cannot hold the 2000000000 rows
1|info deep.json|depth
3|info nested.ldr|limit of 32
0|info printed.ldr|limit of 8192 pixels
0|info embedded.mpd|limit of 8192 pixels
1|info prints.ldr|limit of 268435456 pixels
3|render printed.obj -o bare.png|limit of 8192 pixels
3|export printed.obj -o bare.glb|limit of 8192 pixels
1|render triangle.ldr --ior 1.5 --environment vast.png -o out.png|limit of 8192 pixels
2|render triangle.ldr --size 16385 -o out.png|from 1 to 16384 pixels
2|draw triangle.ldr --size 1x16385 -o out.svg|from 1 to 16384 pixels
END
equal "$(find . -name 'out.*')" ''
