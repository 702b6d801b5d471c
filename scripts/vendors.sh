# Tests with other vendors' software, which needs none of their GPUs: AMD's compiler, and SwiftShader.

VENDOR_TOOLS=$TOOLS/vendors

# Debian 12's own Mesa has no shim for AMD, so RADV comes from the backports, on the mirror that this machine uses.
fetch_vendor_tools() {
    local release mirror APT_SOURCES=$VENDOR_TOOLS/sources.list
    command -v apt-get >/dev/null || die "test-vendors takes its tools from Debian's packages, so it needs Debian."
    release=$(. /etc/os-release && printf %s "${VERSION_CODENAME:-}")
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" "Component: main" | sed -n 1p)
    [ -n "$mirror" ] || die "apt has no source for Debian $release, which test-vendors takes its tools from."
    printf 'deb %s %s main\n' "$mirror" "$release" "$mirror" "$release-backports" >"$APT_SOURCES"
    unpack_debs "$VENDOR_TOOLS/radv" install --reinstall --no-install-recommends --target-release "$release-backports" \
        mesa-vulkan-drivers mesa-drm-shim || die "cannot fetch AMD's compiler; see $VENDOR_TOOLS/radv.log"
    unpack_debs "$VENDOR_TOOLS/swiftshader" download chromium-common ||
        die "cannot fetch SwiftShader; see $VENDOR_TOOLS/swiftshader.log"
}

run_vendor_tests() {
    local vendors=() vendor
    while [ $# -gt 0 ] && [[ $1 != -* ]]; do
        case $1 in
            navi21 | navi31 | swiftshader) vendors+=("$1") ;;
            *) die "test-vendors knows navi21, navi31 and swiftshader, but not '$1'." ;;
        esac
        shift
    done
    [ ${#vendors[@]} -gt 0 ] || vendors=(navi21 navi31 swiftshader)
    need_sources
    use_jdk
    use_maven
    # A test that was skipped would pass for one that ran.
    export CI=true
    use_test_tools
    with_lock "$VENDOR_TOOLS/lock" fetch_vendor_tools
    for vendor in "${vendors[@]}"; do
        say "testing with $vendor"
        case $vendor in
            swiftshader) test_on_swiftshader "$@" ;;
            *) test_with_radv "$vendor" "$@" ;;
        esac
    done
}

# The shim stands for the GPU's kernel driver. Lavapipe runs the tests, and RADV compiles each of their kernels too.
test_with_radv() (
    local library libraries manifests=$VENDOR_TOOLS/radv/usr/share/vulkan/icd.d
    libraries=$(dirname "$(find "$VENDOR_TOOLS/radv" -name libvulkan_radeon.so)")
    export AMDGPU_GPU_ID=$1 LD_PRELOAD=$libraries/libamdgpu_noop_drm_shim.so MESA_SHADER_CACHE_DISABLE=true
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$libraries
    # RADV would load Debian's builds of these, which are too old for conda-forge's lavapipe and validation layer.
    for library in "${SUGARCUBE_TEST_TOOLS:-}"/lib/{libstdc++.so.6,libxcb-dri3.so.0,libxcb-present.so.0}; do
        [ -z "${SUGARCUBE_TEST_TOOLS:-}" ] || LD_PRELOAD=$LD_PRELOAD:$library
    done
    export VK_DRIVER_FILES=$(echo "$manifests"/radeon_icd*.json):${VK_ADD_DRIVER_FILES:-$(echo "$manifests"/lvp_icd*.json)}
    shift
    test_on_devices radv '**/suite/*Test,**/generator/*Test,**/kernels/*Test,Amd*Check' -Dsugarcube.test.kernels=300 "$@"
)

test_on_swiftshader() (
    export VK_DRIVER_FILES=$VENDOR_TOOLS/swiftshader/usr/lib/chromium/vk_swiftshader_icd.json
    test_on_devices wgpu '**/kernels/*Test' "$@"
)

# test_on_devices DEVICES TESTS MAVEN_ARGUMENT...
test_on_devices() {
    local devices=$1 tests=$2
    shift 2
    maven_with_test_tools -Dquick -Dquick.folder=vendors --projects kernels --also-make -Dgroups=device \
        "-Dsugarcube.test.devices=$devices" "-Dtest=$tests" test "$@"
}
