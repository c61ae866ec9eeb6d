# shellcheck shell=bash
_roux() {
    mapfile -t COMPREPLY < <("${BASH_SOURCE[0]%/*}/../../roux/complete.sh" "${COMP_WORDS[@]:0:COMP_CWORD}" "$2")
}
complete -o default -F _roux roux
