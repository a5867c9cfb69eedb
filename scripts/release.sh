#!/bin/sh
# Packs this machine's release archive and its checksum, and the plugin: release.sh OUT_DIR [BINARY]
# Without BINARY it builds one, and on Linux insists that it is static.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
out=${1:?usage: release.sh OUT_DIR [BINARY]}
binary=${2:-${CARGO_TARGET_DIR:-$root/target}/release/hookgate}
case "$(uname -s)" in Darwin) system=macos ;; *) system=linux ;; esac

if [ $# -lt 2 ]; then
    cargo build --locked --release --manifest-path "$root/Cargo.toml"
    if [ "$system" = linux ] && readelf -d "$binary" | grep NEEDED; then
        echo "release.sh: the binary is not static; install the C library's static archives" >&2
        exit 1
    fi
fi

name=$("$binary" --version | tr ' ' -)-$(uname -m | sed s/arm64/aarch64/)-$system
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/$name/completions" "$out"
cp "$binary" "$root/README.md" "$root"/LICENSE-* "$work/$name"
"$binary" completions bash >"$work/$name/completions/hookgate.bash"
"$binary" completions zsh >"$work/$name/completions/_hookgate"
"$binary" completions fish >"$work/$name/completions/hookgate.fish"
"$binary" man "$work/$name/man"

tar -cf - -C "$work" "$name" | gzip -n >"$out/$name.tar.gz"
cp "$root/install/install.sh" "$out"
sh "$root/scripts/plugin.sh" "$out"
cd "$out"
if command -v sha256sum >/dev/null; then sha256sum "$name.tar.gz"; else shasum -a 256 "$name.tar.gz"; fi >"$name.tar.gz.sha256"
cat "$name.tar.gz.sha256"
