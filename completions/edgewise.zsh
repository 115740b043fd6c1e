#compdef edgewise

local -a commands specs
commands=(
    # @ZSH_COMMANDS@
    'help:describe a command'
)

if ((CURRENT == 2)) || [[ $words[2] == help ]]; then
    _describe command commands
    return
fi

case $words[2] in
    # @ZSH_OPTIONS@
esac
shift words
((CURRENT--))
_arguments -s -S $specs '*:input:_files'
