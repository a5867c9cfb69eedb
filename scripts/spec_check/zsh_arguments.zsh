# Prints what zsh's completion function for a command gives to `_arguments`: a line for each word, after the command.
# Reads lines of `command<tab>file`. With no PATH, and stubs for zsh's helpers, the functions run no program.
module_path=($1)
path=()
setopt extended_glob rc_expand_param null_glob
zmodload zsh/parameter zsh/zutil
exec 3>&1

command_not_found_handler() { return 1 }
_arguments() {
    local word
    for word; do print -r -u3 -- "$asked"$'\t'"${word//$'\n'/ }"; done
    exit
}
# The first variant is GNU's, where there is one.
_pick_variant() {
    local -A given
    zparseopts -D -A given b: c: r:
    (( $+given[-r] )) && : ${(P)given[-r]::=${1%%=*}}
    return 0
}

while IFS=$'\t' read -r asked file; do
    (
        words=(${=asked} -) CURRENT=2 PREFIX=- service=${asked%% *} OSTYPE=linux-gnu
        fpath=($file:h)
        autoload -Uz $file:t
        if [[ $asked = *' '* ]]; then
            # Loading the file defines a function for each subcommand.
            (){ local saved=$functions[_arguments]; _arguments() { return 1 }; $file:t; functions[_arguments]=$saved }
            words=(${asked#* } -)
            _${asked/ /-}
        else
            $file:t
        fi
    ) </dev/null >/dev/null 2>&1
done
exit 0
