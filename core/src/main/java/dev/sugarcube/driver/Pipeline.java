package dev.sugarcube.driver;

/** A kernel that is ready to dispatch. */
public interface Pipeline extends AutoCloseable {
    /** Called when no submission in flight uses the pipeline. */
    @Override
    void close();
}
