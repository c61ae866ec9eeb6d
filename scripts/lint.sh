# shellcheck shell=bash disable=SC2154  # the lists of packages are in packages.sh
# ./dev lint and ./dev format. Both take the files to work on; by default, all that git sees.

# Sorts the files into the arrays c_sources, udf_sources, c_headers, lua_files, python_files,
# shell_files, web_files and pages.
sort_files() {
    local file files=("$@")
    if (($# == 0)); then
        mapfile -d '' files < <(git ls-files -z --cached --others --exclude-standard)
        ((${#files[@]} > 0)) || fail "git lists no files here"
    fi
    c_sources=() udf_sources=() c_headers=() lua_files=() python_files=() shell_files=()
    web_files=() pages=()
    for file in "${files[@]}"; do
        if [[ ! -f $file ]]; then
            (($# == 0)) || fail "$file is not a file; name it from the top of the project"
            continue
        fi
        case $file in
        datasets/*.c | tests/flows/*.c | tests/bench/functions/*.c) udf_sources+=("$file") ;;
        *.c) c_sources+=("$file") ;;
        *.h) c_headers+=("$file") ;;
        *.lua) lua_files+=("$file") ;;
        *.py) python_files+=("$file") ;;
        web/*.ts | web/*.tsx | web/*.js) web_files+=("$file") ;;
        docs/*.md | README.md | */README.md) pages+=("$file") ;;
        *.sh | *.bash | dev | .ci/run | tests/harness/bin/*) shell_files+=("$file") ;;
        esac
    done
}

# check COMMAND... -- FILE...: runs the command on the files, if any, and notes a failure.
check() {
    [[ ${*: -1} != -- ]] || return 0
    echo "lint: $1"
    "$@" || failures+=("$1")
}

clang_tidy() {
    shift
    printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build-lint --quiet \
        --extra-arg=-fno-caret-diagnostics
}

# These are compiled to WebAssembly, so the build has no command for them.
clang_tidy_udfs() {
    shift
    clang-tidy --quiet "$@" -- --target=wasm32-wasi -isystem sdk -fno-caret-diagnostics
}

layers() {
    shift
    python3 scripts/check_layers.py "$@"
}

links() {
    shift
    python3 scripts/check_links.py "$@"
}

# Types cross files, so all of web/ is checked.
eslint_and_tsc() {
    need_web
    npm --prefix web run --silent lint
}

lint() {
    need_packages "${build_packages[@]}" "${format_packages[@]}" "${lint_packages[@]}"
    need_ruff
    sort_files "$@"
    # clang-tidy reads the compiler's flags there. It cannot read GCC's precompiled headers.
    ((${#c_sources[@]} == 0)) || configure build-lint -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON

    local failures=()
    check clang-format --dry-run --Werror -- "${c_sources[@]}" "${udf_sources[@]}" "${c_headers[@]}"
    check layers -- "${c_sources[@]}" "${c_headers[@]}"
    check links -- "${pages[@]}"
    check luacheck --quiet --no-color -- "${lua_files[@]}"
    check shellcheck --external-sources -- "${shell_files[@]}"
    check ruff check --quiet -- "${python_files[@]}"
    check ruff format --quiet --diff -- "${python_files[@]}"
    check mypy --no-error-summary -- "${python_files[@]}"
    check eslint_and_tsc -- "${web_files[@]}"
    check clang_tidy_udfs -- "${udf_sources[@]}"
    check clang_tidy -- "${c_sources[@]}"
    ((${#failures[@]} == 0)) || fail "lint failed: ${failures[*]}"
}

format() {
    need_packages "${format_packages[@]}"
    need_ruff
    sort_files "$@"

    local c_files=("${c_sources[@]}" "${udf_sources[@]}" "${c_headers[@]}")
    ((${#c_files[@]} == 0)) || clang-format -i "${c_files[@]}"
    if ((${#python_files[@]} > 0)); then
        ruff check --quiet --select I --fix "${python_files[@]}"
        ruff format --quiet "${python_files[@]}"
    fi
}
