#!/bin/bash
# Whichever of three.js, Assimp and Blender are installed open the exports of a sample.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

trap - ERR
python3 "$srcdir/tests/interop/check.py" "$srcdir/samples/models/rover.mpd"
