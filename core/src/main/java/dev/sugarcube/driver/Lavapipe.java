package dev.sugarcube.driver;

import dev.sugarcube.SugarcubeException;

/** Mesa's software device, which Vulkan and wgpu both reach. */
public final class Lavapipe {
    /** LLVM crashes on a local array of 256 KiB. */
    static final int LOCAL_BYTES = 64 << 10;

    private Lavapipe() {}

    /** A thread's stack holds the local arrays of up to 16 items, and on Windows and macOS it has 1 MiB or less. */
    static boolean hasLargeStacks(String deviceName) {
        return isNamed(deviceName) && !Host.CURRENT.isWindows() && !Host.CURRENT.isMac();
    }

    public static boolean isNamed(String deviceName) {
        return deviceName.startsWith("llvmpipe");
    }

    /**
     * Refuses to open lavapipe where it offers no halves, as on an x86 processor without F16C. Its code for a conversion
     * to halves then calls address zero, and on still older processors it rounds floats wrongly.
     */
    public static void requireHalves(String deviceName, boolean offersHalves) {
        if (isNamed(deviceName) && !offersHalves) {
            throw new SugarcubeException(deviceName + " cannot run kernels on a processor without F16C.\n"
                    + "Fix: open \"cpu\", or let this virtual machine use its host's processor model.");
        }
    }
}
