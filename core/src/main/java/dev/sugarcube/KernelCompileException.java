package dev.sugarcube;

/**
 * A kernel was refused before anything ran: it uses Java or a feature that the device cannot run, or it has an obvious
 * race. The message gives the Java line, the call chain and the fix.
 */
public final class KernelCompileException extends SugarcubeException {
    private static final long serialVersionUID = 1;

    public KernelCompileException(String message) {
        super(message);
    }
}
