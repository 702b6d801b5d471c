package dev.sugarcube.driver;

/** Slots on the device for timestamps. */
public interface QuerySet extends AutoCloseable {
    int SLOTS = 64;

    /** Called when no submission in flight uses the set. */
    @Override
    void close();
}
