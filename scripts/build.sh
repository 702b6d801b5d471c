# Builds the jars that run, devices and bench use. This build shares no file with the one that test does, and no jar
# that a program uses is ever overwritten, so it can run beside tests and programs that are under way.

BUILDS=$ROOT/target/launcher
MODULES="natives core kernels cli bench"
# The command-line archive has jars in place of sources, and may lie where its user cannot write.
[ ! -d "$ROOT/jars" ] || BUILDS=${XDG_CACHE_HOME:-${HOME:-}/.cache}/sugarcube-launcher

need_sources() {
    [ ! -d "$ROOT/jars" ] || die "this command needs Sugarcube's sources. Run it in a clone of the repository."
}

# The package's own JDK is left out, since use_jdk has chosen one.
use_maven() {
    command -v mvn >/dev/null && return
    conda_provide "$TOOLS/maven" --no-deps maven=3 && prepend PATH "$TOOLS/maven/bin" && return
    die "found no Maven (mvn) on the PATH. Install it ('apt install maven', 'brew install maven' or" \
        "https://maven.apache.org), or install micromamba and this script will fetch it."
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
        quick_build --projects "${MODULES// /,}" compile jar:jar dependency:copy-dependencies || exit
        # After an edit during the build the jars may match neither version, so the caller goes round again.
        [ "$(fingerprint)" = "$sources" ] || return 0
        collect_jars "$BUILDS/$sources" || exit
    fi
    ln -sfn "$sources" "$BUILDS/current" || exit
    # A day's grace, for programs that still run on older jars.
    find "$BUILDS" -mindepth 1 -maxdepth 1 -type d -mtime +0 ! -name "$sources" -exec rm -rf {} +
}

# quick_build MAVEN_ARGUMENT...: builds in each module's target/launcher, with no checks or tests. It goes on from
# what the last build compiled if the sources are the same. The caller holds $BUILDS/lock.
quick_build() {
    local sources log=$BUILDS/build.log
    use_maven
    [ ! -t 2 ] || say "building..."
    sources=$(fingerprint spark)
    # Maven would keep deleted resources and dropped dependencies, and half a jar from a build that was killed.
    [ "$(cat "$BUILDS/compiled" 2>/dev/null)" = "$sources" ] || rm -rf "${ROOT:?}"/*/target/launcher
    rm -f "$BUILDS/compiled"
    # Maven's own check for changes would compile everything again for another goal or another local repository.
    if ! maven --quiet -Dquick -Dquick.folder=launcher -Dmaven.test.skip -DincludeScope=runtime \
        -Dmaven.compiler.useIncrementalCompilation=false "$@" </dev/null >"$log" 2>&1; then
        cat "$log" >&2
        die "the build failed; Maven's log is above."
    fi
    [ "$(fingerprint spark)" != "$sources" ] || printf '%s\n' "$sources" >"$BUILDS/compiled"
}

# collect_jars FOLDER
collect_jars() {
    local staging=$BUILDS/staging jar
    rm -rf "$staging" && mkdir -p "$staging/library" "$staging/tools" || return
    cp "$ROOT"/core/target/launcher/{,dependency/}*.jar "$ROOT"/kernels/target/launcher/*.jar "$staging/library" || return
    for jar in "$ROOT"/{cli,bench}/target/launcher/{,dependency/}*.jar; do
        [ -e "$staging/library/${jar##*/}" ] || cp "$jar" "$staging/tools" || return
    done
    rm -f "$staging"/*/*-{sources,javadoc}.jar
    mv "$staging" "$1"
}
