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
    "${deb_packages[@]}" git man-db
    "${udf_packages[@]}" libstd-rust-dev-wasm32 rustc
)
bench_packages=(time)
format_packages=(clang-format git)
lint_packages=(clang-tidy lua-check mypy python3 shellcheck wasi-libc)

# Another release may format differently.
ruff_version=0.16
trino_version=434
duckdb_version=1.5
luals_version=3.17

cache=${XDG_CACHE_HOME:-$HOME/.cache}/roux
export ROUX_TRINO_HOME=${ROUX_TRINO_HOME:-$cache/trino}
export ROUX_NEW_WABT=${ROUX_NEW_WABT:-$cache/wabt}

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

# The build goes on without web/'s packages; tests and lint cannot.
need_web() {
    need_programs npm
    cmake -P web/bundle.cmake || fail "web/ could not be installed and bundled"
}

# Debian 12 has no ruff, so it goes into build-tools/ from conda-forge.
need_ruff() {
    PATH=$PWD/build-tools/bin:$PATH
    command -v ruff >/dev/null && return
    command -v micromamba >/dev/null ||
        fail "ruff is missing, and so is micromamba, which would install it" \
            "put either on PATH: ruff $ruff_version, or micromamba"
    echo "dev: installing ruff into build-tools/" >&2
    micromamba create --quiet --yes --prefix "$PWD/build-tools" --no-deps \
        --override-channels --channel conda-forge "ruff=$ruff_version" >&2 ||
        fail "ruff could not be installed from conda-forge" "put ruff $ruff_version on PATH"
}

# Debian has no Trino either. At 1.4 GB it goes into a cache that all of a user's checkouts share.
need_trino() {
    compgen -G "$ROUX_TRINO_HOME/conda-meta/trino-server-*" >/dev/null && return
    local advice="or set TRINO_URL to a running cluster; see tests/README.md"
    command -v micromamba >/dev/null ||
        fail "Trino is missing, and so is micromamba, which would install it" \
            "put micromamba on PATH, $advice"
    echo "dev: installing Trino into $ROUX_TRINO_HOME" >&2
    micromamba create --quiet --yes --prefix "$ROUX_TRINO_HOME" \
        --override-channels --channel conda-forge "trino-server=$trino_version" >&2 ||
        fail "Trino could not be installed from conda-forge" "try again, $advice"
}

# What wasm2c writes has changed since Debian's release, so the tests use a later one as well.
need_new_wabt() {
    [[ ! -x $ROUX_NEW_WABT/bin/wasm2c ]] || return 0
    local advice="or set ROUX_NEW_WABT to where a recent wabt is installed"
    command -v micromamba >/dev/null ||
        fail "a recent wabt is missing, and so is micromamba, which would install it" \
            "put micromamba on PATH, $advice"
    echo "dev: installing wabt into $ROUX_NEW_WABT" >&2
    micromamba create --quiet --yes --prefix "$ROUX_NEW_WABT" \
        --override-channels --channel conda-forge "wabt>=1.0.39" >&2 ||
        fail "wabt could not be installed from conda-forge" "try again, $advice"
}

# The Lua language server, which tries the annotations in sdk/lua/. Debian 12 has none.
need_luals() {
    local home=${XDG_CACHE_HOME:-$HOME/.cache}/roux/luals
    export ROUX_LUALS=${ROUX_LUALS:-$home/bin/lua-language-server}
    [[ ! -x $ROUX_LUALS ]] || return 0
    echo "dev: installing lua-language-server into $home" >&2
    micromamba create --quiet --yes --prefix "$home" \
        --override-channels --channel conda-forge "lua-language-server=$luals_version" >&2 ||
        fail "lua-language-server could not be installed from conda-forge" \
            "put micromamba on PATH, or set ROUX_LUALS to the path of that program"
}

# The event store's peer in ./dev bench. It goes into the same cache.
need_duckdb() {
    local home=$cache/duckdb
    export DUCKDB=${DUCKDB:-$home/bin/duckdb}
    [[ ! -x $DUCKDB ]] || return 0
    echo "dev: installing DuckDB into $home" >&2
    micromamba create --quiet --yes --prefix "$home" \
        --override-channels --channel conda-forge "duckdb-cli=$duckdb_version" >&2 ||
        fail "DuckDB could not be installed from conda-forge" \
            "put micromamba on PATH, or set DUCKDB to the path of DuckDB's program"
}
