#!/bin/bash
# Installs the library, checks what it exports, and builds and runs the sample programs against it.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"

MAKEFLAGS='' "$MAKE" -s -C "${EDGEWISE%/*}" DESTDIR="$PWD/root" \
    install-libLTLIBRARIES install-includeHEADERS install-pkgconfigDATA >/dev/null 2>&1
header=$(find root -name '*.h')
library=$(find "$PWD/root" -name libedgewise.so)
libdir=${library%/*}
equal "${header##*/}" edgewise.h
equal "$(objdump -p "$library" | awk '$1 == "SONAME" { print $2 }')" libedgewise.so.2

read -ra compile <<<"$CC $CFLAGS"
declared=$("${compile[@]}" -E -P "$header" | grep -v '^ew_contour_finder_scan_all' |
    grep -oP '\bew_\w+(?=\()' | sort -u)
exported=$(nm -D --defined-only "$library" | grep -oP ' \K\w+(?=@@EDGEWISE_)' | sort)
equal "$(nm -D --defined-only "$library" | grep -v EDGEWISE_)" ''
[[ $declared == *ew_model_load* ]] || fail "found no functions in the header"
diff <(echo "$declared") <(echo "$exported")

# It neither prints nor exits, and it needs neither OpenGL nor Assimp until they are used.
equal "$(nm -Du "$library" | grep -Ew 'stdout|stderr|(__)?printf(_chk)?|puts|perror|exit|abort')" ''
equal "$(cd "$srcdir/src" && grep -rlw --include='*.c*' --exclude-dir=cli _exit)" read/isolate.c # its own child
equal "$(objdump -p "$library" | grep -Ei 'NEEDED.*(gl|mesa|assimp)')" ''

if command -v c++ >/dev/null; then
    c++ -std=c++11 -Wall -Wextra -Werror -pedantic -fsyntax-only -x c++ "$header"
fi

# build NAME FLAG...
build() {
    local flags
    read -ra flags < <(PKG_CONFIG_PATH=$libdir/pkgconfig PKG_CONFIG_SYSROOT_DIR=$PWD/root \
        PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1 \
        pkg-config --cflags --libs edgewise)
    "${compile[@]}" -std=c99 -Wall -Wextra -Werror -pedantic "$1.c" \
        -o "$1" "${flags[@]}" -Wl,-rpath,"$libdir" "${@:2}"
}

echo '1 4 0 0 0 10 0 0 0 30 0 0 0 10 cylinder.dat' >tube.ldr
edgewise bake tube.ldr -o tube.ewc
cp "$srcdir"/samples/programs/*.c .

# From twice its radius, a cylinder's contours are where z is half the radius.
build contour
./contour tube.ewc 0 15 20 >contours
equal "$(awk 'NF { printf "%.1f %.1f\n", $1, $3 }' contours | sort -u)" $'-8.7 5.0\n8.7 5.0'

# The example in the manual.
sed -n '/^#include/,/^}/{s/\\-/-/g; s/\\e/\\/g; p}' "$srcdir/man/libedgewise.3" >example.c
build example
./example tube.ewc >example.png
equal "$(identify -format '%w %[fx:p{256,256}.a] %[fx:p{0,0}.a]' example.png)" '512 1 0'
grep -oP '\bFn \Kew_\w+' "$srcdir/man/libedgewise.3" | sort -u >documented
diff documented - <<<"$declared"

# A program of the first release works, and the library refracts as the command does.
cp "$srcdir/tests/kept/example-0.1.c" .
build example-0.1
./example-0.1 tube.ewc | cmp - example.png
./example-0.1 "$srcdir/samples/gems/brilliant.obj" >gem.png
edgewise render "$srcdir/samples/gems/brilliant.obj" --margin 4 -o - | cmp - gem.png

# Of its conditional lines, the two on its outline show.
if has_opengl && pkg-config --exists osmesa; then
    read -ra osmesa < <(pkg-config --cflags --libs osmesa)
    build conditional-lines "${osmesa[@]}"
    ./conditional-lines tube.ewc lines.png
    convert lines.png -crop 512x1+0+256 -depth 8 gray:- | od -An -v -tu1 -w1 | grep -nw 0 >dark
    mapfile -t columns < <(cut -d: -f1 dark)
    equal "${#columns[@]}" 2
    ((columns[0] < 156 && columns[1] > 356)) || fail "the lines are at ${columns[*]}"
    exits 1 ./conditional-lines absent.ewc lines.png
    said absent.ewc
fi
