# shellcheck shell=bash disable=SC2034  # the lists are read by ./dev, which sources this file
# What each command of ./dev needs, and how it is installed.

build_packages=(
    build-essential cmake ninja-build pkg-config
    libcmark-gfm-dev libcmark-gfm-extensions-dev liblz4-dev libmicrohttpd-dev libsodium-dev
    libcsv-dev libcurl4-openssl-dev libedit-dev libglib2.0-dev libjansson-dev liblua5.4-dev
    libpcre2-dev libpq-dev libseccomp-dev libsqlite3-dev libxxhash-dev libyajl-dev
    unixodbc-dev zlib1g-dev
)
udf_packages=(clang libclang-rt-dev-wasm32 lld wabt wasi-libc)
deb_packages=(dpkg-dev file)
test_packages=(
    curl libsqliteodbc mariadb-client-core mariadb-server odbc-mariadb odbc-postgresql openssl postgresql python3
    sqlite3 tzdata
    "${deb_packages[@]}" git locales man-db
    "${udf_packages[@]}" libstd-rust-dev-wasm32 rustc
)
fuzz_packages=(clang libclang-rt-dev llvm tzdata)
bench_packages=(time)
format_packages=(clang-format git)
lint_packages=(clang-tidy lua-check mypy python3 shellcheck wasi-libc)

# Another release may format differently.
ruff_version=0.16
trino_version=434
duckdb_version=1.5
luals_version=3.17

# All of a user's checkouts share these. Trino alone is 1.4 GB.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/roux
export ROUX_TRINO_HOME=${ROUX_TRINO_HOME:-$cache/trino}
export ROUX_NEW_WABT=${ROUX_NEW_WABT:-$cache/wabt}
export ROUX_LUALS=${ROUX_LUALS:-$cache/luals/bin/lua-language-server}
export DUCKDB=${DUCKDB:-$cache/duckdb/bin/duckdb}

fail() {
    printf 'dev: %s\n' "$@" >&2
    exit 1
}

# need_packages DEBIAN-PACKAGE...
need_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "dev: this is not Debian; assuming that the equivalents of these are installed: $*" >&2
        return
    fi

    local package missing=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]} > 0)) || return 0

    local advice="as root, run: apt-get update && apt-get install ${missing[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "packages are missing, and there is no sudo" "$advice"
        apt=(sudo "${apt[@]}")
    fi
    echo "dev: installing ${missing[*]}" >&2
    # One broken source fails the update, though the packages may well come from another.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 ||
        fail "the missing packages could not be installed" "$advice"
}

# if_possible need_...: for what only some tests need. The runner skips those, and says why.
if_possible() {
    ("$@") || echo "dev: going on; the cases that need it will be skipped" >&2
}

# need_programs NAME...: for those that may be on PATH without Debian's package of that name.
need_programs() {
    local name
    for name in "$@"; do
        command -v "$name" >/dev/null || need_packages "$name"
    done
}

# Except as root, Debian's Chromium runs only in a sandbox, for which the kernel may not be enough.
need_chromium() {
    command -v chromium >/dev/null || need_packages chromium chromium-sandbox
}

# The build goes on without web/'s packages; tests and lint cannot.
need_web() {
    need_programs npm
    cmake -P web/bundle.cmake || fail "web/ could not be installed and bundled"
}

# from_conda_forge PREFIX PACKAGE ALTERNATIVE [OPTION...]: for what Debian 12 lacks.
from_conda_forge() {
    command -v micromamba >/dev/null ||
        fail "$2 is missing, and so is micromamba, which would install it" \
            "put micromamba on PATH, or $3"
    echo "dev: installing $2 into $1" >&2
    micromamba create --quiet --yes --prefix "$1" "${@:4}" \
        --override-channels --channel conda-forge "$2" >&2 ||
        fail "$2 could not be installed from conda-forge" "try again"
}

need_ruff() {
    PATH=$PWD/build-tools/bin:$PATH
    command -v ruff >/dev/null ||
        from_conda_forge "$PWD/build-tools" "ruff=$ruff_version" "ruff itself" --no-deps
}

need_trino() {
    compgen -G "$ROUX_TRINO_HOME/conda-meta/trino-server-*" >/dev/null ||
        from_conda_forge "$ROUX_TRINO_HOME" "trino-server=$trino_version" \
            "set TRINO_URL to a running cluster; see tests/README.md"
}

# What wasm2c writes has changed since Debian's release, so the tests use a later one as well.
need_new_wabt() {
    [[ -x $ROUX_NEW_WABT/bin/wasm2c ]] ||
        from_conda_forge "$ROUX_NEW_WABT" "wabt>=1.0.39" \
            "set ROUX_NEW_WABT to where a recent wabt is installed"
}

# The Lua language server, which tries the annotations in sdk/lua/.
need_luals() {
    [[ -x $ROUX_LUALS ]] ||
        from_conda_forge "$cache/luals" "lua-language-server=$luals_version" \
            "set ROUX_LUALS to the path of that program"
}

# The event store's peer in ./dev bench.
need_duckdb() {
    [[ -x $DUCKDB ]] ||
        from_conda_forge "$cache/duckdb" "duckdb-cli=$duckdb_version" \
            "set DUCKDB to the path of DuckDB's program"
}
