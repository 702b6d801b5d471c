# Builds what other projects and other machines use.

DIST=$ROOT/target/dist

version() {
    sed -n 's|^  <version>\(.*\)</version>.*|\1|p' "$ROOT/pom.xml"
}

# with_package_build COMMAND ARGUMENT...: runs the command alone, with arguments for Maven. Building the Spark module
# downloads Spark, so it is left out unless one of them is --spark.
with_package_build() {
    local command=$1 argument arguments=() without_spark='--projects=!spark'
    shift
    for argument in "$@"; do
        case $argument in
            --spark) without_spark= ;;
            *) arguments+=("$argument") ;;
        esac
    done
    need_sources
    use_jdk
    with_lock "$BUILDS/lock" "$command" $without_spark ${arguments[@]+"${arguments[@]}"}
}

install_libraries() {
    quick_build --projects '!cli,!bench' package source:jar-no-fork install:install "$@"
    printf 'Installed dev.sugarcube:sugarcube:%s and its companions in the local Maven repository.\n' "$(version)"
}

build_packages() {
    local name file
    name=sugarcube-$(version)
    rm -rf "$DIST"
    # The URL is relative to the checkout, whose path may have characters that a URL cannot.
    quick_build -DaltDeploymentRepository=dist::file:target/dist/repository \
        package source:jar-no-fork javadoc:jar dependency:copy-dependencies deploy:deploy "$@"
    mkdir -p "$DIST/$name"
    collect_jars "$DIST/$name/jars"
    for file in sugarcube scripts examples docs README.md CHANGELOG.md LICENSE NOTICE; do
        cp -R "$ROOT/$file" "$DIST/$name"
    done
    tar -czf "$DIST/$name.tar.gz" -C "$DIST" "$name"
    rm -rf "${DIST:?}/$name"
    printf '%s\n' "$DIST/repository" "$DIST/$name.tar.gz"
}
