package dev.sugarcube.driver;

import dev.sugarcube.compiler.lower.quirks.Quirks;
import java.util.Arrays;

/** A GPU's maker. */
public enum Vendor {
    AMD(0x1002),
    APPLE(0x106B),
    INTEL(0x8086),
    NVIDIA(0x10DE),
    OTHER(0);

    private final long pciId;

    Vendor(long pciId) {
        this.pciId = pciId;
    }

    /** Metal gives a GPU's name, but no number for its maker. */
    public static Vendor of(long pciId, String deviceName) {
        return deviceName.startsWith("Apple")
                ? APPLE
                : Arrays.stream(values())
                        .filter(vendor -> vendor.pciId == pciId)
                        .findFirst()
                        .orElse(OTHER);
    }

    /** The workarounds for this maker's shader compiler. An unknown GPU may be a virtual one in front of NVIDIA's. */
    public Quirks quirks(String deviceName) {
        if (Lavapipe.isNamed(deviceName)) {
            return Quirks.LAVAPIPE;
        }
        return switch (this) {
            case AMD -> Quirks.AMD;
            case APPLE -> Quirks.APPLE;
            case INTEL -> Quirks.INTEL;
            case NVIDIA, OTHER -> Quirks.NVIDIA;
        };
    }
}
