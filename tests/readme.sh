#!/bin/bash
# The commands that the README shows work as written.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

ln -s "$srcdir/samples" samples
mkdir bin && ln -s "$EDGEWISE" bin/edgewise
# shellcheck disable=SC2016
sed -n '/^```sh$/,/^```$/{//!p}' "$srcdir/README.md" >commands
has_opengl || sed -i 's/^edgewise verify/& --no-pairs/' commands
PATH=$PWD/bin:$PATH exits 0 env -u LDRAWDIR bash -e -o pipefail commands
said_nothing
equal "$(identify -format %wx%h rover.png)" 1920x1080
for made in steps/lighthouse-001-*-001.png wheel.svg rover.glb tower.obj rover.webp \
    thumbnails/wheel-blue.webp; do
    [[ -s $made ]] || fail "$made is missing"
done
equal "$(jq -r .name stdout | xargs)" 'lighthouse.mpd rover.mpd'

grep -oP '\]\(\K(?!https:)[^)#]+' "$srcdir/README.md" | while read -r link; do
    [[ -e $srcdir/$link ]] || fail "the README links to $link"
done
