<#
.SYNOPSIS
Installs hookgate on Windows, for this user alone.
.DESCRIPTION
Without -BaseUrl it builds the checkout that it stands in. The old binary stays until the new one has been seen to run.
.PARAMETER BaseUrl
The URL or folder that holds the release's archives and their .sha256 files. It needs -Version.
.PARAMETER Scope
The settings that get the hook entries.
#>
param(
    [string] $Version = $env:HOOKGATE_VERSION,
    [string] $BaseUrl = $env:HOOKGATE_BASE_URL,
    [string] $BinDir = (Join-Path $HOME '.local/bin'),
    [ValidateSet('user', 'project', 'local', 'none')] [string] $Scope = 'user'
)
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
$Version = $Version.TrimStart('v')

function Get-ReleaseFile([string] $Name, [string] $Work) {
    $file = Join-Path $Work $Name
    if ($BaseUrl.Contains('://')) {
        Invoke-WebRequest -UseBasicParsing -Uri "$BaseUrl/$Name" -OutFile $file
    } else {
        Copy-Item -LiteralPath (Join-Path $BaseUrl $Name) -Destination $file
    }
    $file
}

# Windows on Arm runs this binary too.
function Expand-Release([string] $Work) {
    if (-not $Version) { throw '-BaseUrl needs -Version' }
    $name = "hookgate-$Version-x86_64-windows"
    $checksum = Get-Content -LiteralPath (Get-ReleaseFile "$name.zip.sha256" $Work) -TotalCount 1
    $archive = Get-ReleaseFile "$name.zip" $Work
    if ((Get-FileHash -LiteralPath $archive -Algorithm SHA256).Hash -ne $checksum.Split(' ')[0]) {
        throw "$name.zip does not match its SHA-256 checksum; nothing was changed"
    }
    Expand-Archive -LiteralPath $archive -DestinationPath $Work
    Join-Path $Work "$name/hookgate.exe"
}

function Build-Checkout([string] $Work) {
    if (-not $PSScriptRoot -or -not (Test-Path -LiteralPath "$PSScriptRoot/../Cargo.toml")) {
        throw 'there is no archive and no source; give -BaseUrl with -Version, or run this from a checkout'
    }
    cargo install --locked --root $Work --path "$PSScriptRoot/.." | Out-Host
    if ($LASTEXITCODE) { throw 'the build failed; nothing was changed' }
    Join-Path $Work 'bin/hookgate.exe'
}

function Install-Binary([string] $New, [string] $Binary) {
    $found = & $New --version
    if ($LASTEXITCODE) { throw 'the new binary does not run here; nothing was changed' }
    if ($Version -and $found -ne "hookgate $Version") { throw "wanted $Version, got $found; nothing was changed" }
    $null = New-Item -ItemType Directory -Force -Path $BinDir
    Copy-Item -LiteralPath $New -Destination "$Binary.new" -Force
    # A program that is running can be renamed, but not replaced.
    if (Test-Path -LiteralPath $Binary) { Move-Item -LiteralPath $Binary -Destination "$Binary.old" -Force }
    Move-Item -LiteralPath "$Binary.new" -Destination $Binary
    Remove-Item -LiteralPath "$Binary.old" -ErrorAction Ignore
    "Installed $found in $BinDir."
}

$BinDir = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($BinDir)
$binary = Join-Path $BinDir 'hookgate.exe'
$work = Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName())
$null = New-Item -ItemType Directory -Path $work
try {
    $new = if ($BaseUrl) { Expand-Release $work } else { Build-Checkout $work }
    Install-Binary $new $binary
} finally {
    Remove-Item -LiteralPath $work -Recurse -Force
}
if ($Scope -ne 'none') {
    & $binary install --scope $Scope
    if ($LASTEXITCODE) { throw 'hookgate is installed, but its hook entries are not' }
}
if ($env:PATH.Split([IO.Path]::PathSeparator) -notcontains $BinDir) {
    "Add $BinDir to your PATH: a project's shared entries look for hookgate there."
}
