# Shared by the scripts here. Each takes the build directory first, and works in a temporary one.
set -euo pipefail
tests=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
build=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LC_ALL=C.UTF-8

# check DESCRIPTION COMMAND...
check() {
    if "${@:2}" >"$work/log" 2>&1; then
        echo "ok   $subject: $1"
    else
        head -c 4000 "$work/log"
        echo "FAIL $subject: $1"
        exit 1
    fi
}

assembly() { echo "$build/dotnet/bin/$1/release/$1.dll"; }

# prints TEXT COMMAND...
prints() {
    local output
    output=$("${@:2}" | tr -d '\r') && echo "$output" && [[ $output == "$1" ]]
}

# runs_twice COMMAND...: the command is twice.c, built.
runs_twice() {
    "$build/bin/cil2spv" "$(assembly Cli.Sample)" --kernel Kernels.Twice -o "$work/twice" &&
        prints "0 wrong, fault at 2097152" "$@" <"$work/twice/Kernels.Twice.spv"
}

# needs_only PATTERN OBJDUMP FILE...: the files load some libraries, and the pattern matches each.
needs_only() {
    local libraries
    libraries=$("$2" -p "${@:3}" | sed -nE 's/^\s*(NEEDED|DLL Name:)\s+//p')
    [[ -n $libraries ]] && ! grep -vixE "$1" <<<"$libraries"
}
glibc='lib(c|m|dl|pthread)\.so\.[0-9]|ld-linux.*'
