# Finds a JDK that is new enough, whatever the default java is.

JDK_VERSION=25

# Exports JAVA_HOME.
use_jdk() {
    use_installed_jdk && return
    conda_provide "$TOOLS/jdk" "openjdk=$JDK_VERSION" && use_first_jdk "$TOOLS/jdk/lib/jvm" && return
    die "found no JDK $JDK_VERSION or newer. Install one (https://adoptium.net, or 'sdk install java')" \
        "and set JAVA_HOME to it, or install micromamba and this script will fetch one."
}

use_installed_jdk() {
    local javac home=${HOME:-}
    use_first_jdk "${JAVA_HOME:-}" && return
    javac=$(command -v javac) && use_first_jdk "$(dirname "$(dirname "$(real_path "$javac")")")" && return
    [ -x /usr/libexec/java_home ] &&
        use_first_jdk "$(/usr/libexec/java_home -v "$JDK_VERSION+" 2>/dev/null)" && return
    use_first_jdk \
        /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
        {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
        /home/linuxbrew/.linuxbrew/opt/openjdk*/libexec \
        "${SDKMAN_DIR:-$home/.sdkman}"/candidates/java/* \
        "$home"/.jdks/* "$home"/.asdf/installs/java/* "$home"/.local/share/mise/installs/java/* && return
    # A version manager's shim is not a link, so only the JVM behind it knows where it lives.
    use_first_jdk "$(java -XshowSettings:properties -version 2>&1 </dev/null | sed -n 's/^ *java\.home = //p')"
}

use_first_jdk() {
    local candidate
    for candidate in "$@"; do
        if is_jdk "$candidate"; then
            JAVA_HOME=$(cd "$candidate" && pwd)
            export JAVA_HOME
            return 0
        fi
    done
    return 1
}

# A JRE will not do: both the build and the source launcher need the compiler.
is_jdk() {
    local version
    [ -x "$1/bin/java" ] && [ -x "$1/bin/javac" ] && [ -r "$1/release" ] || return 1
    version=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release")
    [ "${version:-0}" -ge "$JDK_VERSION" ]
}
