#!/bin/bash
# Where names are looked for, where they are not, and models that are too large.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

place() { printf '1 16 0 0 0 1 0 0 0 1 0 0 0 1 %s\n' "$@"; }

# A file that is known by its height.
marker() {
    mkdir -p "$(dirname "$1")"
    echo "3 16 0 0 0 1 0 0 0 $2 0" >"$1"
}
height() { edgewise info --json "$@" | jq '.bbox[4] + 0'; }

# Each place gives way to the one before it.
mkdir -p model/sub
{ echo '0 FILE main.ldr' && place 'SUB\inner.ldr' && echo '0 FILE x.dat' &&
    echo '3 16 0 0 0 1 0 0 0 1 0'; } >model/main.mpd
place 'sub/inner.ldr' >model/main.ldr
place X.dat >model/sub/inner.ldr
places=(model/sub/x.dat model/x.DAT one/PARTS/X.DAT one/UnOfficial/parts/x.dat two/p/x.dat two/x.dat)
for i in "${!places[@]}"; do marker "${places[i]}" $((i + 2)); done
equal "$(height -L one -L two model/main.mpd)" 1
equal "$(height -L one --prefer-unofficial x)" 5
for i in "${!places[@]}"; do
    equal "$(height -L one -L two model/main.ldr)" $((i + 2))
    rm "${places[i]}"
done
exits 3 edgewise info -L one model/main.ldr
said 'sub/inner.ldr:1: warning: cannot find X.dat'

# Nothing is read outside the model's folder and the libraries.
marker secret.dat 9
ln -s ../secret.dat model/link.dat
ln -s .. model/up
mkfifo model/pipe.dat
for name in ../secret.dat 'sub\..\..\secret.dat' "$PWD/secret.dat" link.dat up/secret.dat pipe.dat; do
    place "$name" >model/main.ldr
    exits 3 edgewise info -L one --json model/main.ldr
    equal "$(jq .triangles stdout)" 0
done
marker model/near.dat 7
ln -s near.dat model/alias.dat
for name in sub/../near.dat "$(realpath model)/near.dat" alias.dat; do
    place "$name" >model/main.ldr
    equal "$(height model/main.ldr)" 7
done

# A file may stand in for the library's of its own name, and refer to it.
marker one/PARTS/own.dat 8
place own.dat >model/own.dat
equal "$(height -L one model/own.dat)" 8

# Loops are named, through MPDs too.
place b.mpd >model/a.ldr
{ echo '0 FILE b' && place c && echo '0 FILE c' && place a.ldr; } >model/b.mpd
exits 1 edgewise info model/a.ldr
said 'b -> c -> a.ldr -> b'

# bomb LEVELS EXTENSION SCALE: each level places the next twice.
bomb() {
    for ((i = 0; i < $1; i++)); do
        echo "0 FILE $i.$2" && echo "0 !LDRAW_ORG ${4-}"
        place "$((i + 1)).$2"
        echo "1 16 0 0 0 1 0.$((i + 1))$3 0 0 1 0 0 0 1 $((i + 1)).$2" | sed 's/ 0\.[0-9]*x / 0 /'
    done
    echo "0 FILE $1.$2" && echo "0 !LDRAW_ORG ${4-}" && echo '3 16 0 0 0 1 0 0 0 1 0'
}
for arguments in '40 ldr x' '26 ldr x' '26 dat x Primitive' '26 ldr 0137'; do
    # shellcheck disable=SC2086
    bomb $arguments >bomb.mpd
    exits 1 edgewise info bomb.mpd
    said 'past the limit of'
done
for ((i = 0; i < 1100; i++)); do echo "0 FILE $i" && place $((i + 1)); done >deep.mpd
exits 1 edgewise info deep.mpd
said 'deeper than the limit of 1000'
{ echo '0 FILE a' && echo '1 16 0 0 0 1e6 0 0 0 1 0 0 0 1 b' && echo '0 FILE b' &&
    echo '2 24 0 0 0 1e6 0 0'; } >far.mpd
exits 1 edgewise info far.mpd
said 'coordinates past the limit'
