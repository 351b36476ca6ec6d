# Bash completion for cudac2c. Commands and long options are read from its help.

_cudac2c() {
    local program=$1 word=$2 previous=$3 command=report choices
    case $previous in
    --target)
        case ${COMP_WORDS[1]} in
        run) choices='cpu hls simt rtl reference all' ;;
        cc) choices='cpu hls simt rtl reference all any' ;;
        report) choices='hls cpu' ;;
        verify) choices='hls cpu simt rtl all' ;;
        *) choices='hls cpu simt rtl' ;;
        esac
        ;;
    --hls) choices='vitis bambu builtin' ;;
    --interconnect) choices='tree mesh' ;;
    --flow) choices='ip xo' ;;
    --workload) choices='small large' ;;
    # A wrong name lists the right ones.
    --board | --device | --dump-after)
        [[ $previous == --board ]] && command=system
        choices=$("$program" "$command" "$previous" '?' 2>&1 | sed -n 's/.*one of \(.*\), not .*/\1/p')
        choices=${choices//,/}
        ;;
    *)
        if [[ $word == -* ]]; then
            choices=$("$program" --help | grep -oE -- '--[a-z][-a-z_]*' | sort -u)
        elif ((COMP_CWORD == 1)); then
            choices=$("$program" --help | sed -n 's/^  cudac2c \([a-z]\+\).*/\1/p')
            compopt -o filenames 2>/dev/null
            mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word"; compgen -f -- "$word")
            return
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _cudac2c cudac2c
