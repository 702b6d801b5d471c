package dev.sugarcube.driver.wgpu.ffi;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.driver.Host;
import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds and loads wgpu-native. Its structs change between releases, so only one version will do. */
@SuppressWarnings("restricted")
public final class WgpuLibrary {
    public static final String VERSION = "27.0.4.0";
    private static final String FILE_NAME = System.mapLibraryName("wgpu_native");
    private static final String FIX = "\nFix: run \"micromamba install -c conda-forge wgpu-native=" + VERSION
            + "\" in an active environment, or set wgpuLibrary to the " + FILE_NAME + " of that version.";

    private static final String SHADER_COMPILER = "dxcompiler.dll";

    private static volatile @Nullable Library loaded;

    /** The file is null if the system's loader has found it. */
    private record Library(SymbolLookup symbols, @Nullable Path file) {}

    private WgpuLibrary() {}

    /** Loads the library unless it is loaded. Calls come one at a time. */
    public static void load(Config config) {
        Optional<Path> setting = config.get(Key.WGPU_LIBRARY);
        if (setting.isEmpty()) {
            loaded = loaded != null ? loaded : search(config);
            return;
        }
        Library named = open(setting.get());
        if (loaded != null
                && !loaded.symbols()
                        .find("wgpuGetVersion")
                        .equals(named.symbols().find("wgpuGetVersion"))) {
            throw new SugarcubeException("wgpuLibrary names " + setting.get() + ", but another copy of wgpu-native is"
                    + " in use.\nFix: give all devices of a process the same wgpuLibrary.");
        }
        loaded = named;
    }

    public static MemorySegment function(String name) {
        return requireNonNull(loaded).symbols().findOrThrow(name);
    }

    /** Microsoft's DXC, if it lies beside the library. A copy on the path may be any program's, and too old for wgpu. */
    public static Optional<Path> shaderCompiler() {
        return Optional.ofNullable(requireNonNull(loaded).file())
                .map(file -> file.toAbsolutePath().resolveSibling(SHADER_COMPILER))
                .filter(Files::isRegularFile);
    }

    private static Library search(Config config) {
        SugarcubeException refusal = null;
        for (Path file : candidates(config)) {
            try {
                return open(file);
            } catch (SugarcubeException e) {
                refusal = refusal != null ? refusal : e;
            }
        }
        if (refusal != null) {
            throw refusal;
        }
        try {
            return new Library(
                    requireVersion(
                            SymbolLookup.libraryLookup(Host.CURRENT.library(FILE_NAME), Arena.global()), FILE_NAME),
                    null);
        } catch (IllegalArgumentException e) {
            throw new SugarcubeException(
                    "The wgpu-native library, " + FILE_NAME + ", is in no conda prefix and not on the library path."
                            + FIX,
                    e);
        }
    }

    private static List<Path> candidates(Config config) {
        List<String> folders = new ArrayList<>();
        String testTools = config.get(Key.TEST_TOOLS).map(Path::toString).orElse("");
        for (String prefix : List.of(System.getenv().getOrDefault("CONDA_PREFIX", ""), testTools)) {
            if (!prefix.isEmpty()) {
                folders.addAll(List.of(prefix + "/lib", prefix + "/Library/bin"));
            }
        }
        folders.addAll(List.of(System.getProperty("java.library.path", "").split(File.pathSeparator, -1)));
        // On macOS and Windows the JVM puts the working folder on that path, and anyone's library may lie there.
        return folders.stream()
                .filter(folder -> !folder.isEmpty() && !folder.equals("."))
                .map(folder -> new File(folder, FILE_NAME))
                .filter(File::isFile)
                .map(File::toPath)
                .toList();
    }

    private static Library open(Path file) {
        if (!Files.isRegularFile(file)) {
            throw new SugarcubeException("There is no file " + file + "." + FIX);
        }
        try {
            return new Library(requireVersion(SymbolLookup.libraryLookup(file, Arena.global()), file.toString()), file);
        } catch (IllegalArgumentException e) {
            throw new SugarcubeException(file + " is not a library that this machine can load." + FIX, e);
        }
    }

    private static SymbolLookup requireVersion(SymbolLookup library, String name) {
        MemorySegment function = library.find("wgpuGetVersion")
                .orElseThrow(() -> new SugarcubeException(name + " is not wgpu-native." + FIX));
        long packed = NativeFunction.at(function, ValueLayout.JAVA_INT).call();
        String version = IntStream.of(24, 16, 8, 0)
                .mapToObj(shift -> Long.toString((packed >> shift) & 0xFF))
                .collect(joining("."));
        if (!version.equals(VERSION)) {
            throw new SugarcubeException(name + " is wgpu-native " + version + ", not " + VERSION + "." + FIX);
        }
        return library;
    }
}
