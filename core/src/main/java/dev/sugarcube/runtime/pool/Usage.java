package dev.sugarcube.runtime.pool;

/** What a device's arrays take up. */
public record Usage(long arrays, long usedBytes, long paddedBytes, long reservedBytes) {
    @Override
    public String toString() {
        return usedBytes + " bytes used by " + arrays + (arrays == 1 ? " array" : " arrays") + " and " + reservedBytes
                + " reserved";
    }
}
