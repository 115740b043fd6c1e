# shellcheck shell=bash
# Bash completion for edgewise. Where it offers nothing, the shell completes file names.

_edgewise() {
    local word=$2 before=$3 commands=help words=
    local -A takes
    # @BASH_COMMANDS@
    case ${COMP_WORDS[1]} in
    # @BASH_OPTIONS@
    esac

    # The shell splits --option=value at the equals sign.
    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=

    local kind=nothing
    [[ $before == -* ]] && kind=${takes[$before]:-nothing}
    if ((COMP_CWORD == 1)); then
        words="$commands --help --version"
    elif [[ ${COMP_WORDS[1]} == help ]]; then
        words=$commands
    elif [[ $kind == choice* ]]; then
        words=${kind#choice}
    elif [[ $kind == folder ]]; then
        compopt +o default -o dirnames
    elif [[ $kind == other ]]; then
        compopt +o default
    elif [[ $kind == nothing && $word == -* ]]; then
        words=${!takes[*]}
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _edgewise edgewise
