# Installs conda-forge packages into folders under .tools/.

# conda_provide PREFIX [OPTION] PACKAGE...: succeeds if the folder holds exactly these packages, installing them if it can.
conda_provide() {
    conda_installed "$@" && return
    command -v micromamba >/dev/null && with_lock "$1.lock" conda_install "$@"
}

# The receipt is written last, so an interrupted install has none. It names the folder too, because conda writes
# absolute paths into what it installs.
conda_installed() {
    [ "$(cat "$1/.receipt" 2>/dev/null)" = "$*" ]
}

conda_install() {
    conda_installed "$@" && return
    local receipt="$*" prefix=$1
    shift
    say "installing $* from conda-forge into $prefix"
    rm -rf "$prefix"
    if ! micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" \
        </dev/null >"$prefix.log" 2>&1; then
        tail -n 20 "$prefix.log" >&2
        say "micromamba failed. Its whole log is in $prefix.log"
        return 1
    fi
    printf '%s\n' "$receipt" >"$prefix/.receipt"
}
