package dev.sugarcube.kernels.common;

import dev.sugarcube.DeviceFeature;
import dev.sugarcube.DeviceInfo;

/** Whether a kernel may repeat its float arithmetic for many elements. */
public final class Unrolling {
    private Unrolling() {}

    /**
     * A software GPU has no fused multiply-add, and without doubles each is a routine of hundreds of instructions. A tile of
     * those crashes SwiftShader's compiler.
     */
    public static boolean suits(DeviceInfo info) {
        return info.isGpu() || info.has(DeviceFeature.DOUBLE);
    }
}
