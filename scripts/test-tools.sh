# Provides what the GPU tests need: a software device, the validation layer, spirv-val, wgpu-native and ptxas.

TEST_PACKAGES=(mesa-lavapipe libvulkan-loader vulkan-validation-layers spirv-tools wgpu-native=27.0.4.0 webgpu-headers)
# CUDA 12 is the last to assemble for sm_70. These two hold ptxas and cuda.h, and need no GPU.
[[ $OSTYPE != linux* ]] || TEST_PACKAGES+=(cuda-nvcc-tools=12.9 cuda-cudart-dev=12.9)
VULKAN_LOADER=
MISSING_TEST_TOOLS=

use_test_tools() {
    if conda_provide "$TOOLS/test" "${TEST_PACKAGES[@]}"; then
        use_prefix "$TOOLS/test"
    fi
    has_manifest icd.d 'lvp_icd*.json' "${VK_DRIVER_FILES:-}:${VK_ICD_FILENAMES:-}:${VK_ADD_DRIVER_FILES:-}" ||
        missing "lavapipe, so Vulkan is tested only on a real GPU (Debian: mesa-vulkan-drivers)"
    has_manifest explicit_layer.d VkLayer_khronos_validation.json "${VK_LAYER_PATH:-}:${VK_ADD_LAYER_PATH:-}" ||
        missing "the validation layer, so Vulkan calls are not validated (Debian: vulkan-validationlayers)"
    command -v spirv-val >/dev/null ||
        missing "spirv-val, so emitted SPIR-V is not validated (Debian: spirv-tools)"
    [ -x "${SUGARCUBE_TEST_TOOLS:-}/bin/ptxas" ] ||
        missing "ptxas, so emitted PTX is not assembled (conda-forge, for Linux: cuda-nvcc-tools=12.9)"
    use_renderdoc
    report_missing_test_tools
    if [ -n "$MISSING_TEST_TOOLS" ] && [ "${CI:-}" = true ]; then
        die "with CI=true no test may be skipped."
    fi
}

maven_with_test_tools() {
    # -Dtest=Name matches in one module only, which must not fail the others.
    maven -Dsurefire.failIfNoSpecifiedTests=false ${VULKAN_LOADER:+"-Dorg.lwjgl.vulkan.libname=$VULKAN_LOADER"} \
        "${@/#--thorough/-Dsugarcube.test.thorough=true}"
}

# Only Debian's packages have RenderDoc, so elsewhere its one test says that it is skipped, in CI too.
use_renderdoc() {
    local folder=$TOOLS/renderdoc
    if [ ! -d "$folder" ] && command -v apt-get >/dev/null; then
        with_lock "$folder.lock" unpack_debs "$folder" download librenderdoc libstb0 libxcb-keysyms1 libx11-6 libxcb1 \
            libxau6 libxdmcp6 libbsd0 libmd0 || true
    fi
    [ ! -d "$folder" ] || export TEST_RENDERDOC_FOLDER=$folder
}

# The test calls only ggml's own libraries, which need none of the 900 MB that llama.cpp depends on but these.
use_llama() {
    local packages=(--no-deps 'llama.cpp=*=cpu*' llvm-openmp _openmp_mutex libstdcxx libgcc)
    if [[ $OSTYPE == linux* ]] && conda_provide "$TOOLS/llama" "${packages[@]}"; then
        export TEST_LLAMA_FOLDER=$TOOLS/llama
    else
        missing "llama.cpp, so quantised weights are checked only against the tests' own decoder (conda-forge, for Linux)"
    fi
}

# unpack_debs FOLDER APT_ARGUMENT...: unpacks what apt-get fetches. It needs no root, and installs nothing on the system.
# APT_SOURCES may name a file of sources to use in place of the machine's.
unpack_debs() {
    local folder=$1 staging=$1.staging package
    shift
    [ ! -d "$folder" ] || return 0
    rm -rf "$staging" && mkdir -p "$staging/lists/partial" "$staging/partial" && cd "$staging" || return
    local apt=(apt-get -qq -o "Dir::State::Lists=$staging/lists" -o "Dir::Cache=$staging"
        -o "Dir::Cache::Archives=$staging" -o APT::Get::Download-Only=true -o Debug::NoLocking=true)
    [ -z "${APT_SOURCES:-}" ] || apt+=(-o "Dir::Etc::SourceList=$APT_SOURCES" -o Dir::Etc::SourceParts=-)
    { "${apt[@]}" update && "${apt[@]}" "$@"; } >"$folder.log" 2>&1 || return
    for package in ./*.deb; do
        dpkg --extract "$package" unpacked || return
    done
    mv unpacked "$folder" && rm -rf "$staging"
}

# Lets the wgpu driver find the library that the tests have installed. Nothing else of theirs is exposed.
offer_wgpu() {
    if [ -z "${SUGARCUBE_TEST_TOOLS:-}" ] && conda_installed "$TOOLS/test" "${TEST_PACKAGES[@]}"; then
        export SUGARCUBE_TEST_TOOLS=$TOOLS/test
    fi
}

missing() {
    MISSING_TEST_TOOLS="$MISSING_TEST_TOOLS"$'\n'"  - $1"
}

report_missing_test_tools() {
    [ -z "$MISSING_TEST_TOOLS" ] ||
        say "some tests are skipped. This machine lacks:$MISSING_TEST_TOOLS"$'\n'"Install those packages," \
            "or install micromamba (https://mamba.readthedocs.io) and this script will fetch them."
}

# The prefix's lib/ and bin/ stay off the search paths: they hold a libstdc++, a zlib and more that would displace the
# system's in the JVM and in the GPU's own driver. A folder of links exposes only what is wanted.
use_prefix() {
    local prefix=$1 exposed=$1/exposed file
    [ -d "$exposed" ] || with_lock "$prefix.lock" expose "$prefix" "$exposed"
    export SUGARCUBE_TEST_TOOLS=$prefix
    export PATH=$exposed/bin:$PATH
    # The property that VULKAN_LOADER becomes reaches the test JVM; the library path reaches the JVMs that it starts.
    prepend LD_LIBRARY_PATH "$exposed/lib"
    for file in "$exposed"/lib/*; do
        VULKAN_LOADER=$file
    done
    # The ADD variables keep the machine's own GPUs and layers, but the loader ignores them if an override is set.
    for file in "$prefix"/share/vulkan/icd.d/lvp_icd*.json; do
        prepend VK_ADD_DRIVER_FILES "$file"
        [ -z "${VK_DRIVER_FILES:-}" ] || prepend VK_DRIVER_FILES "$file"
        [ -z "${VK_ICD_FILENAMES:-}" ] || prepend VK_ICD_FILENAMES "$file"
    done
    prepend VK_ADD_LAYER_PATH "$exposed/layers"
    [ -z "${VK_LAYER_PATH:-}" ] || prepend VK_LAYER_PATH "$exposed/layers"
}

expose() {
    local prefix=$1 exposed=$2 staging=$2.staging layer=VkLayer_khronos_validation.json loader
    [ ! -d "$exposed" ] || return 0
    rm -rf "$staging"
    mkdir -p "$staging"/{bin,lib,layers}
    ln -s "$prefix"/bin/spirv-* "$staging/bin"
    for loader in "$prefix"/lib/libvulkan.{so.1,1.dylib}; do
        [ ! -e "$loader" ] || ln -s "$loader" "$staging/lib"
    done
    # The layer's manifest gives a bare library name; the loader takes one with a slash as relative to the manifest.
    sed 's|\("library_path": *"\)\([^/"]*"\)|\1../../lib/\2|' \
        "$prefix/share/vulkan/explicit_layer.d/$layer" >"$staging/layers/$layer"
    mv "$staging" "$exposed"
}

# has_manifest KIND PATTERN PATHS: looks in the colon-separated files and folders, then where the loader does.
has_manifest() {
    local kind=$1 pattern=$2 place places=() IFS=:
    for place in $3; do
        places+=("$place")
    done
    for place in /etc "${HOME:-}/.local/share" /opt/homebrew/share ${XDG_DATA_DIRS:-/usr/local/share:/usr/share}; do
        places+=("$place/vulkan/$kind")
    done
    for place in "${places[@]}"; do
        [ ! -e "$place" ] || [ -z "$(find -H "$place" -maxdepth 1 -name "$pattern")" ] || return 0
    done
    return 1
}
