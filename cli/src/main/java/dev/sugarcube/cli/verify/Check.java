package dev.sugarcube.cli.verify;

/**
 * One comparison of a device with plain Java.
 *
 * @param action throws if they differ
 */
record Check(String area, String name, Runnable action) {
    @Override
    public String toString() {
        return area + ": " + name;
    }
}
