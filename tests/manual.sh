#!/bin/bash
# The manual is well formed, and it and the completions know every command and option of --help.
# shellcheck source=tests/support/shell.sh
. "${srcdir:?}/tests/support/shell.sh"
built=${EDGEWISE%/*}

# From within one folder, mandoc follows the references between the pages too.
cp "$srcdir"/man/*.[35] "$built"/man/*.1 .
equal "$(mandoc -T lint ./*.[135] 2>&1 | grep -v 'outdated mandoc.db')" ''

as_text() { mandoc -T ascii -O width=1000 "$1" | sed 's/.\x08//g'; }
long_options() { grep -oE -- '(^|[^-[:alnum:]])--[a-z][a-z0-9-]*' | sed 's/^[^-]//' | sort -u; }

# offers WORD...: what bash offers for the last word of `edgewise WORD...`
offers() {
    COMP_WORDS=(edgewise "$@") COMP_CWORD=$#
    _edgewise edgewise "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    printf '%s\n' "${COMPREPLY[@]}" | sort
}
# shellcheck source=completions/edgewise.bash
. "$built/completions/edgewise"

# Stands in for zsh's completion system, and prints what it would have been told.
zsh_specifications() {
    zsh -fc '_arguments() { print -rl -- ${@%%\[*} }
        words=(edgewise $2 -) CURRENT=3; complete() { . $1 }; complete $1' \
        zsh "$built/completions/_edgewise" "$1"
}

for command in $(edgewise help --json | jq -r '.commands[].name'); do
    options=$(edgewise "$command" --help | grep -oE '^  (-., |    )--[a-z0-9-]+' | long_options)
    [[ $options == *--jobs* ]] || fail "found no options in the help of $command"
    equal "$(as_text "edgewise-$command.1" | grep -oE '^     (-., )?--[a-z0-9-]+' | long_options)" \
        "$options"
    as_text edgewise.1 >overview
    grep -q "edgewise-$command(1)" overview
    equal "$(offers "${command:0:3}")" "$command"
    equal "$(offers "$command" --)" "$options"
    if command -v zsh >/dev/null; then
        equal "$(zsh_specifications "$command" | long_options)" "$options"
    fi
    echo "$options" >>all-options
done

# Prose names only options that exist.
echo --version >>all-options
for page in ./*.[15]; do as_text "$page"; done | long_options >mentioned
equal "$(sort -u all-options | comm -13 - mentioned)" ''

equal "$(offers export --format '')" "$(printf '%s\n' glb json obj ply stl)"
equal "$(offers export --format = g)" glb
equal "$(offers info --up -z)" -z
equal "$(offers info -q --js)" --json
