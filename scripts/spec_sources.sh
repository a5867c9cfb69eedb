#!/usr/bin/env bash
# Fills DIRECTORY with the sources that check_specs.py reads. Debian's packages are unpacked there, not installed.
# The exceptions fit Debian 12's versions of them.
set -euo pipefail
mkdir -p "${1:?usage: spec_sources.sh DIRECTORY}"
sources=$(realpath "$1")

packages=(
    acl ansible-core at autossh bash borgbackup bsdextrautils bsdutils bubblewrap bzip2 cgroup-tools coreutils cpio
    cpulimit cron curl daemonize dash dbus-daemon diffutils e2fsprogs entr faketime fd-find fdisk file findutils gawk
    gdisk grep gzip hostname iproute2 less libc-bin ltrace lz4 make mariadb-client mariadb-client-core mdadm moreutils
    mosh mount msmtp mutt mycli ncat nocache numactl opendoas openssh-client parallel parted passwd patch pgcli pigz
    podman postgresql-client-15 procps psmisc retry ripgrep rlwrap rsync runit screen sed silversearcher-ag socat sqlite3
    sshpass strace sudo systemd systemd-sysv sysvinit-utils tar time tmux torsocks tree trickle unzip util-linux wget xvfb
    xxd xz-utils zip zsh zsh-common zstd
)
rm -rf "$sources/debian" "$sources/archives"
mkdir "$sources/debian" "$sources/archives"
(cd "$sources/archives" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "${packages[@]}")
for package in "${packages[@]}"; do
    dpkg-deb --extract "$sources/archives/${package}_"*.deb "$sources/debian/$package"
done
rm -r "$sources/archives"

conda=conda
if command -v micromamba >/dev/null; then conda=micromamba; fi
"$conda" create --quiet --yes --prefix "$sources/conda" --override-channels --channel conda-forge \
    git=2.56.0 fd-find=10.4.2 ripgrep=15.2.0 ruff=0.16.9 uv=0.12.21 watchexec=2.5.1

npm install --silent --ignore-scripts --prefix "$sources/npm" @withfig/autocomplete@2.692.3
