package dev.sugarcube;

/** What sort of hardware a device is. The constants are in the order in which {@link Sugarcube#open()} prefers them. */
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
