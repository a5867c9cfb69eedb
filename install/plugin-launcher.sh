#!/bin/sh
# Starts the plugin's binary for this machine.
case "$(uname -sm)" in
"Darwin arm64") platform=aarch64-macos ;;
Darwin*) platform=x86_64-macos ;;
*aarch64 | *arm64) platform=aarch64-linux ;;
*) platform=$(uname -m)-linux ;;
esac
binary=${0%/*}/../libexec/$platform
if [ -x "$binary" ]; then
    exec "$binary" "$@"
fi
echo '{"systemMessage": "The hookgate plugin has no binary for this machine, so no call is checked."}'
