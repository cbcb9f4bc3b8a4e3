# Commands, options and names come from spvmend itself, so they are never out of date.
function __spvmend_options
    spvmend (commandline -opc)[2] --help 2>/dev/null | string replace -rf '^  (?:-., )?(--[a-z-]+).*' '$1'
end

complete -c spvmend -n __fish_use_subcommand -f -a '(spvmend --help | string replace -rf "^  ([a-z]+) +" "\$1\t")'
complete -c spvmend -n 'string match -q -- "-*" (commandline -ct); and not contains -- -- (commandline -opc)' -f -a '(__spvmend_options)'
complete -c spvmend -n '__fish_prev_arg_in --patch' -f -a '(spvmend list --names patches 2>/dev/null)'
complete -c spvmend -n '__fish_prev_arg_in --enable --disable --require' -f -a '(spvmend list --names quirks 2>/dev/null)'
complete -c spvmend -n '__fish_prev_arg_in --disable' -f -a all
