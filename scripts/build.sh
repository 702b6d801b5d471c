# Builds the jars that run, devices and bench use. This build shares no file with the one that test does, and no jar
# is ever overwritten, so it can run beside tests and programs that are under way.

BUILDS=$ROOT/target/launcher
MODULES="natives core kernels cli bench"
# The command-line archive has jars in place of sources, and may lie where its user cannot write.
[ ! -d "$ROOT/jars" ] || BUILDS=${XDG_CACHE_HOME:-${HOME:-}/.cache}/sugarcube-launcher

need_sources() {
    [ ! -d "$ROOT/jars" ] || die "this command needs Sugarcube's sources. Run it in a clone of the repository."
}

need_maven() {
    command -v mvn >/dev/null ||
        die "found no Maven (mvn) on the PATH. Install it with 'apt install maven' or 'brew install maven'," \
            "or from https://maven.apache.org."
}

maven() {
    (cd "$ROOT" && mvn --batch-mode --no-transfer-progress "$@")
}

# Sets JARS to a folder with library/*.jar and tools/*.jar built from the sources as they are now.
use_jars() {
    local sources
    JARS=$ROOT/jars
    [ ! -d "$JARS" ] || return 0
    sources=$(fingerprint)
    until is_current "$sources"; do
        with_lock "$BUILDS/lock" build "$sources" || exit
        sources=$(fingerprint)
    done
    JARS=$BUILDS/$sources
}

is_current() {
    [ "$(readlink "$BUILDS/current")" = "$1" ] && [ -d "$BUILDS/$1" ]
}

# Names and contents, because times miss a deleted file or one restored from a copy. Arguments are more modules.
fingerprint() (
    cd "$ROOT"
    for module in $MODULES "$@"; do
        find "$module/pom.xml" "$module"/src/{main,fixtures} -type f -exec cksum {} + 2>/dev/null || true
    done | LC_ALL=C sort | cat - pom.xml .mvn/* scripts/build.sh | cksum | tr ' ' -
)

build() {
    local sources=$1
    if [ ! -d "$BUILDS/$sources" ]; then
        compile || exit
        # After an edit during the build the jars may match neither version, so the caller goes round again.
        [ "$(fingerprint)" = "$sources" ] || return 0
        collect_jars launcher "$BUILDS/$sources" || exit
    fi
    ln -sfn "$sources" "$BUILDS/current" || exit
    # A day's grace, for programs that still run on older jars.
    find "$BUILDS" -mindepth 1 -maxdepth 1 -type d -mtime +0 ! -name "$sources" -exec rm -rf {} +
}

compile() {
    need_maven
    if [ -t 2 ]; then
        say "building..."
    fi
    forget_build launcher
    quick_build launcher --projects "${MODULES// /,}" compile jar:jar dependency:copy-dependencies
}

# Maven would keep deleted resources and dropped dependencies.
forget_build() {
    rm -rf "${ROOT:?}"/*/target/"$1"
}

# quick_build NAME MAVEN_ARGUMENT...: builds in each module's target/NAME, with no checks or tests.
quick_build() {
    local name=$1 log=$ROOT/target/$1/build.log
    shift
    if ! maven --quiet -Dquick "-Dquick.folder=$name" -Dmaven.test.skip -DincludeScope=runtime "$@" \
        </dev/null >"$log" 2>&1; then
        cat "$log" >&2
        die "the build failed; Maven's log is above."
    fi
}

# collect_jars NAME FOLDER
collect_jars() {
    local name=$1 folder=$2 staging=$ROOT/target/$1/staging jar
    rm -rf "$staging" && mkdir -p "$staging/library" "$staging/tools" || return
    cp "$ROOT"/core/target/"$name"/{,dependency/}*.jar "$ROOT/kernels/target/$name"/*.jar "$staging/library" || return
    for jar in "$ROOT"/{cli,bench}/target/"$name"/{,dependency/}*.jar; do
        [ -e "$staging/library/${jar##*/}" ] || cp "$jar" "$staging/tools" || return
    done
    rm -f "$staging"/*/*-{sources,javadoc}.jar
    mv "$staging" "$folder"
}
