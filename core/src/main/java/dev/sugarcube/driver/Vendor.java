package dev.sugarcube.driver;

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
}
