#!/bin/sh
# Runs cargo for Windows on Linux, with Wine as the runner: `scripts/wine.sh test --test windows`.
# It needs Wine, MinGW's gcc, and the source of this Rust's standard library in target/tools/rust-src.
set -eu
cd "$(dirname "$0")/.."
tools=$PWD/target/tools
export WINEPREFIX="$tools/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml='

# Rust imports ProcessPrng, which Wine 8 lacks. Without it every program ends at once, in silence.
random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -e "$random" ]; then
    wineboot --init
    wine winecfg -v win10
    x86_64-w64-mingw32-gcc -shared -x c - -ladvapi32 -o "$random" <<'END'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID buffer, ULONG length);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T length) {
    return SystemFunction036(buffer, length);
}
END
    wineserver --wait
fi

# A server that stays up saves two seconds for each process.
wineserver --persistent=60 || true
wine cmd /c exit </dev/null >/dev/null 2>&1

export RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT="$tools/rust-src/lib/rustlib/src/rust/library"
export CARGO_TARGET_DIR=target/windows CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
verb=$1
shift
exec cargo "$verb" -Zbuild-std --target x86_64-pc-windows-gnu "$@"
