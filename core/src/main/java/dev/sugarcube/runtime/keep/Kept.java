package dev.sugarcube.runtime.keep;

/** An array or an object of which kernels have their own copy. */
abstract sealed class Kept permits KeptBlock.Row, KeptObject {
    final Object host;

    /** How many scopes hold it. */
    int scopes;

    Kept(Object host) {
        this.host = host;
    }

    /** Called once, when no scope holds it any more. */
    abstract void release();
}
