#!/bin/sh
# Builds OUT_DIR/plugin, a marketplace whose plugin carries the binary of every release archive in OUT_DIR:
# plugin.sh OUT_DIR
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
out=${1:?usage: plugin.sh OUT_DIR}
plugin=$out/plugin
version=$(sed -n 's/.*"version": "\(.*\)".*/\1/p' "$root/.claude-plugin/plugin.json")
mkdir -p "$plugin/.claude-plugin" "$plugin/bin" "$plugin/hooks" "$plugin/libexec"
cp "$root"/.claude-plugin/*.json "$plugin/.claude-plugin"
cp "$root"/LICENSE-* "$plugin"
cp "$root/install/plugin-launcher.sh" "$plugin/bin/hookgate"
chmod +x "$plugin/bin/hookgate"
# The client expands this variable itself.
# shellcheck disable=SC2016
sed 's|"command": .*|"command": "${CLAUDE_PLUGIN_ROOT}/bin/hookgate", "args": ["hook"],|' \
    "$root/hooks/hooks.json" >"$plugin/hooks/hooks.json"

for archive in "$out/hookgate-$version"-*.tar.gz; do
    name=$(basename "$archive" .tar.gz)
    binary=$plugin/libexec/${name#"hookgate-$version-"}
    tar -xzOf "$archive" "$name/hookgate" >"$binary"
    chmod +x "$binary"
done
