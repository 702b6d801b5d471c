package dev.sugarcube;

/** A device has stopped working permanently, and its arrays are gone. Close it and open it again. */
public final class DeviceLostException extends SugarcubeException {
    private static final long serialVersionUID = 1;

    public DeviceLostException(String message) {
        super(message);
    }
}
