# shellcheck shell=bash disable=SC2154  # the lists of packages are in packages.sh
# ./dev fuzz. See tests/README.md.

# run_fuzzer NAME SECONDS. Its corpus is kept from one run to the next.
run_fuzzer() {
    local source=tests/fuzz/$1 work=build-fuzz/runs/$1
    mkdir -p "$work/corpus"
    echo "dev: fuzzing $1 for $2 s" >&2
    # With one thread, a query takes the same path each time.
    if ROUX_THREADS=1 G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1 \
        "build-fuzz/tests/fuzz/fuzz_$1" -max_total_time="$2" -max_len=2048 -timeout=30 \
        -malloc_limit_mb=1024 -dict="$source/words.dict" -artifact_prefix="$work/" \
        "$work/corpus" "$source"/*/ >"$work/log" 2>&1; then
        echo "$1: $(grep -a DONE "$work/log")"
    else
        grep -av '^#[0-9]' "$work/log" >&2
        return 1
    fi
}

fuzz() {
    local seconds=600 name names=() failures=()
    while (($# > 0)); do
        if [[ $1 == --seconds ]]; then
            [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || fail "--seconds takes a positive whole number"
            seconds=$2
            shift
        else
            [[ -f tests/fuzz/$1/target.c ]] ||
                fail "there is no fuzz target \"$1\"" "name one of the folders in tests/fuzz"
            names+=("$1")
        fi
        shift
    done
    ((${#names[@]} > 0)) || mapfile -t names < <(dirname tests/fuzz/*/target.c | cut -d/ -f3)

    need_packages "${fuzz_packages[@]}"
    configure build-fuzz -DCMAKE_C_COMPILER=clang -DROUX_SANITIZE=ON -DROUX_FUZZ=ON
    cmake --build build-fuzz --target "${names[@]/#/fuzz_}" >&2
    for name in "${names[@]}"; do
        run_fuzzer "$name" "$seconds" || failures+=("$name")
    done
    ((${#failures[@]} == 0)) || fail "fuzzing found a fault in: ${failures[*]}" \
        "mend it, and move its input from build-fuzz/runs/NAME/ to tests/fuzz/NAME/findings/"
}
