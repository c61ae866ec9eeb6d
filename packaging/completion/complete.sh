#!/bin/bash
# complete.sh ROUX [WORD...] PARTIAL
#
# Prints what PARTIAL may become in that command line, one to a line, for any shell's completion.
# All of it is read from roux itself. When nothing is printed, the shell offers files.
set -f
export LC_ALL=C.UTF-8

roux=${1/#\~/$HOME}
partial=${*: -1}
words=("${@:2:$#-2}")

command=()      # its name, and its action's if it has actions
flow_flags=()   # those that say which flow is meant
pending_flag=   # the flag whose value comes next
n_arguments=0

read_help() {
    help=$("$roux" "${command[@]}" --help 2>/dev/null) || exit 0
    usage=$(sed -n 's/^  roux .* \[OPTION[^]]*\] *//p' <<<"$help")
}

commands() {
    sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help"
}

# They are the small words of a usage such as "list | next NAME | run".
actions() {
    ((${#command[@]} == 1)) && tr -s '| ' '\n' <<<"$usage" | grep -x '[a-z]\+'
}

# A line such as "  -j, --jobs=N" for each flag.
flag_lines() {
    grep -o '^  \(-., \)\?--[^ ]*' <<<"$help"
}

flags() {
    ((${#command[@]} > 0)) || printf '%s\n' --directory --var --now --help --version
    flag_lines | grep -o -- '--[a-z-]*'
}

takes_value() {
    [[ $1 =~ ^(-C|--directory|--var|--now)$ ]] || flag_lines | grep '=' | tr ',=' ' ' | grep -qF -- " $1 "
}

# Its help is a list such as "text (the default), dot or mermaid".
formats() {
    sed -n 's/ (the default)//; s/,\| or / /g; s/^  --format=FORMAT *//p' <<<"$help" | tr -s ' ' '\n'
}

# names LIST...: those in the flow's "datasets", "recipes" or "schedules". This runs flow.lua in its
# sandbox, and touches no database.
names() {
    local list graph
    graph=$(timeout -s KILL 2 "$roux" "${flow_flags[@]}" graph --json 2>/dev/null)
    for list; do
        sed -n "/^  \"$list\": \[\$/,/^  \]/s/^      \"name\": \"\([A-Za-z0-9_]*\)\",\?\$/\1/p" <<<"$graph"
    done
}

take() {
    local word=$1
    if [[ $pending_flag ]]; then
        [[ $word != = ]] || return # Bash makes three words of --flag=value.
        [[ ! $pending_flag =~ ^(-C|--directory)$ ]] || flow_flags=(-C "${word/#\~/$HOME}")
        pending_flag=
    elif [[ $word == = ]]; then
        pending_flag=$word # and of --var name=value
    elif [[ $word == --directory=* ]]; then
        flow_flags=("$word")
    elif [[ $word == -* ]]; then
        ! takes_value "$word" || pending_flag=$word
    elif { commands; actions; } | grep -qxF -- "$word"; then
        command+=("$word")
        read_help
    elif [[ $word != help ]]; then
        ((++n_arguments))
    fi
}

candidates() {
    if [[ $pending_flag ]]; then
        [[ $pending_flag != --format ]] || formats
    elif [[ $partial == -* ]]; then
        flags
    elif [[ $usage == *TARGET* ]]; then
        names datasets recipes
    elif ((n_arguments > 0)); then
        return
    elif [[ ${command[*]} == "schedule next" ]]; then
        names schedules
    elif [[ $usage == DATASET* ]]; then
        names datasets
        [[ $usage != *FILE ]] || compgen -f -- "$partial" | grep -iE '^[A-Za-z0-9_./-]+\.(csv|tsv|jsonl|ndjson)(\.gz)?$'
    else
        commands
        actions
    fi
}

read_help
for word in "${words[@]}"; do
    take "$word"
done
candidates | sort -u | while read -r candidate; do
    [[ $candidate != "$partial"* ]] || echo "$candidate"
done
