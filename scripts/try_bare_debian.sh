#!/usr/bin/env bash
# try_bare_debian.sh MIRROR [TEST...]
#
# Meets the last commit as a newcomer would, on a Debian 12 that has nothing installed: ./dev demo,
# ./dev test and ./dev package in one root, and the package in a second. It needs root, debootstrap,
# and 6 GB in $TMPDIR. If this machine has a ccache, the builds may read it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
mirror=${1:?name a Debian mirror, and then any tests to which ./dev test is limited}

work=$(mktemp -d -t roux-bare-XXXXXX)
trap 'rm -rf --one-file-system "$work"' EXIT
ccache_dir=$(ccache --get-config cache_dir 2>/dev/null) || true

# inside ROOT USER COMMAND: what it mounts and starts is in namespaces that end with it.
# LANG goes in because ccache tells compilations apart by it.
inside() {
    printf '\n== %s@%s: %s\n' "$2" "$1" "$3"
    # shellcheck disable=SC2016  # the inner shell expands these
    unshare --mount --pid --fork --kill-child bash -ec '
        mount -t proc proc "$0/proc"
        mount -t tmpfs tmpfs "$0/dev/shm"
        mount -t devpts -o newinstance,ptmxmode=666 devpts "$0/dev/pts"
        [[ ! -d $1 ]] || mount --bind --read-only "$1" "$0/mnt"
        exec chroot "$0" su --login --whitelist-environment LANG "$2" --command "$3"
    ' "$work/$1" "$ccache_dir" "$2" "$3" </dev/null
}

make_roots() {
    local root=$work/source
    debootstrap --variant=minbase bookworm "$root" "$mirror" >/dev/null
    echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
    # A package starts no service here.
    printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$root/usr/sbin/policy-rc.d"
    # Behind a proxy, npm needs the certificates that this machine has been given.
    cp -rL --parents /usr/local/share/ca-certificates /etc/hosts "$root"
    inside source root 'useradd --create-home --shell /bin/bash newcomer'
    cp -a "$root" "$work/package"
    git archive --prefix=roux/ HEAD | tar -x -C "$root/home/newcomer"
    inside source root 'chown -R newcomer: /home/newcomer'
}

grant_sudo_and_ccache() {
    inside source root "apt-get -qq install --no-install-recommends sudo ${ccache_dir:+ccache} >/dev/null"
    echo 'newcomer ALL=(ALL) NOPASSWD: ALL' >"$work/source/etc/sudoers.d/newcomer"
    printf '%s\n' 'cache_dir = /mnt' 'read_only = true' 'stats = false' 'temporary_dir = /tmp' \
        'base_dir = /home' 'hash_dir = false' >"$work/source/etc/ccache.conf"
}

make_roots
inside source newcomer 'cd roux && ! ./dev demo'
grant_sudo_and_ccache
inside source newcomer 'cd roux && ./dev demo && grep -q "includes these packages" build/sfo.html'
inside source newcomer "cd roux && ./dev test ${*:2}"
inside source newcomer 'cd roux && ./dev package'

cp "$work"/source/home/newcomer/roux/roux_*.deb "$work/package/tmp"
inside package root 'apt-get -qq install --no-install-recommends /tmp/roux_*.deb >/dev/null'
inside package newcomer 'roux --version && roux init shop && cd shop && roux build && roux show totals'
printf '\nAll of it worked.\n'
