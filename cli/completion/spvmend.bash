# shellcheck shell=bash
# Commands, options and names come from spvmend itself, so they are never out of date.
_spvmend() {
    local spvmend=${COMP_WORDS[0]} command=${COMP_WORDS[1]} current=${COMP_WORDS[COMP_CWORD]} words i
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- ]]; then
            ((i + 1 == COMP_CWORD)) && mapfile -t COMPREPLY < <(compgen -c -- "$current")
            return 0
        fi
    done

    case $COMP_CWORD,${COMP_WORDS[COMP_CWORD - 1]},$current in
    1,*) words=$("$spvmend" --help | sed -n 's/^  \([a-z]*\) .*/\1/p') ;;
    *,--patch,*) words=$("$spvmend" list --names patches) ;;
    *,--enable,* | *,--require,*) words=$("$spvmend" list --names quirks) ;;
    *,--disable,*) words="all $("$spvmend" list --names quirks)" ;;
    *,*,-*) words="--help $("$spvmend" "$command" --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')" ;;
    esac 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _spvmend spvmend
