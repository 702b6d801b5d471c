package dev.sugarcube;

import org.jspecify.annotations.Nullable;

/**
 * The base of Sugarcube's exceptions. It is thrown directly for errors such as a device that cannot be opened or an
 * array that is closed.
 */
public class SugarcubeException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public SugarcubeException(String message) {
        super(message);
    }

    public SugarcubeException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
