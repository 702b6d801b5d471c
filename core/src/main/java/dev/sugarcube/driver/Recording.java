package dev.sugarcube.driver;

/** Commands that a driver has made ready to run many times. Several runs may be in flight at once. */
public interface Recording extends AutoCloseable {
    /** Called when no submission in flight uses the recording, and before what its commands use is closed. */
    @Override
    void close();
}
