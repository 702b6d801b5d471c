package dev.sugarcube;

/** What sort of hardware a device is, from the one that {@link Sugarcube#open()} likes best to the one it likes least. */
public enum DeviceKind {
    /** A GPU with memory of its own. */
    DISCRETE,
    /** A GPU that shares the host's memory. */
    INTEGRATED,
    /** A GPU behind a virtual machine or a translation layer. */
    VIRTUAL,
    /** The host's processor: the {@code cpu} device, or a driver that imitates a GPU. */
    SOFTWARE
}
