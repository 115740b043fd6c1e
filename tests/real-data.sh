#!/bin/bash
# The LDraw library and real models, against tables made by a separate flattener.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

[[ ${EDGEWISE_DATA-} && ${EDGEWISE_EXPECTED-} ]] ||
    skip "EDGEWISE_DATA and EDGEWISE_EXPECTED do not name the data and its tables"

check() { python3 "$srcdir/tests/expected.py" "$EDGEWISE" table "$@" "$EDGEWISE_DATA/ldraw"; }
check "$EDGEWISE_EXPECTED/models.tsv" "$EDGEWISE_DATA/models"
check "$EDGEWISE_EXPECTED/parts.tsv" "$EDGEWISE_DATA/ldraw/parts"
