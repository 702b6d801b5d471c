package dev.sugarcube.driver.wgpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.sugarcube.driver.wgpu.ffi.NativeFunction;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;

/**
 * Lets the process end cleanly though a lost device could not be released. Such a device keeps its Vulkan instance alive,
 * and NVIDIA's library then crashes in the handler that it has registered for the process's exit.
 */
final class AbandonedDevices {
    private static volatile boolean exist;

    private AbandonedDevices() {}

    static void add() {
        exist = true;
    }

    /**
     * Glibc runs the latest handler first and passes it the status, so {@code _exit} ends the process before the
     * others.
     */
    static void skipExitHandlers() {
        if (!exist) {
            return;
        }
        SymbolLookup libc = Linker.nativeLinker().defaultLookup();
        libc.find("on_exit").ifPresent(onExit -> {
            NativeFunction.at(libc.findOrThrow("fflush"), JAVA_INT, JAVA_LONG).call(0);
            NativeFunction.at(onExit, JAVA_INT, JAVA_LONG, JAVA_LONG)
                    .call(libc.findOrThrow("_exit").address(), 0);
        });
    }
}
