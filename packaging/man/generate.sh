#!/usr/bin/env bash
# generate.sh ROUX OUTPUT: writes the man page, which is roux.1.in around each command's own help.
set -euo pipefail
export LC_ALL=C.UTF-8
roux=$1 here=$(dirname "${BASH_SOURCE[0]}")

words_after() {
    "$here/../completion/complete.sh" "$roux" "$@" ""
}

all_help() {
    local command action
    for command in $("$roux" --help | awk '/^$/ { on = 0 } on { print $1 } /^Commands:/ { on = 1 }'); do
        "$roux" "$command" --help
        # Its actions may have flags, and so help, of their own.
        if [[ $("$roux" "$command" --help) == *"roux $command ACTION --help"* ]]; then
            for action in $(words_after "$command"); do
                "$roux" "$command" "$action" --help
            done
        fi
    done
}

all_help | awk -f "$here/command.awk" | sed \
    -e "s/@VERSION@/$("$roux" --version)/" \
    -e "s/@DATE@/$(date -u -d "@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}" +%F)/" \
    -e '/^@COMMANDS@$/{r /dev/stdin' -e 'd}' "$here/roux.1.in" >"$2"
