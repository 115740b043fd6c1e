#!/bin/bash
# Files of the kinds that break LDraw readers, from source and from cache.
exec python3 "${srcdir:?}/tests/expected.py" "$EDGEWISE" cases "$srcdir/tests/cases"
