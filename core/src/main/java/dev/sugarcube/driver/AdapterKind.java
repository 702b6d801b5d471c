package dev.sugarcube.driver;

/** What sort of hardware an adapter is, the most preferred first. The API's {@code DeviceKind} has the same names. */
public enum AdapterKind {
    DISCRETE,
    INTEGRATED,
    VIRTUAL,
    SOFTWARE
}
