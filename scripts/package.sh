# Builds what other projects and other machines use.

PACKAGES=$ROOT/target/package
DIST=$ROOT/target/dist

version() {
    sed -n 's|^  <version>\(.*\)</version>.*|\1|p' "$ROOT/pom.xml"
}

# with_package_build COMMAND...: runs the command alone, on what the last one compiled if the sources are the same.
with_package_build() {
    need_sources
    use_jdk
    need_maven
    with_lock "$PACKAGES/lock" refresh_and_run "$@"
}

refresh_and_run() {
    local sources
    sources=$(fingerprint spark)
    [ "$(cat "$PACKAGES/sources" 2>/dev/null)" = "$sources" ] || forget_build package
    printf '%s\n' "$sources" >"$PACKAGES/sources"
    [ ! -t 2 ] || say "building..."
    "$@"
}

install_libraries() {
    quick_build package --projects '!cli,!bench' package source:jar-no-fork install:install "$@"
    printf 'Installed dev.sugarcube:sugarcube:%s and its companions in the local Maven repository.\n' "$(version)"
}

build_packages() {
    local name file
    name=sugarcube-$(version)
    rm -rf "$DIST" "${PACKAGES:?}/$name"
    # The URL is relative to the checkout, whose path may have characters that a URL cannot.
    quick_build package -DaltDeploymentRepository=dist::file:target/dist/repository \
        package source:jar-no-fork javadoc:jar dependency:copy-dependencies deploy:deploy "$@"
    mkdir -p "$PACKAGES/$name"
    collect_jars package "$PACKAGES/$name/jars"
    for file in sugarcube scripts examples docs README.md CHANGELOG.md LICENSE NOTICE; do
        cp -R "$ROOT/$file" "$PACKAGES/$name"
    done
    tar -czf "$DIST/$name.tar.gz" -C "$PACKAGES" "$name"
    printf '%s\n' "$DIST/repository" "$DIST/$name.tar.gz"
}
