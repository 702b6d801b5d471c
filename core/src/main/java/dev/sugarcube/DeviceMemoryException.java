package dev.sugarcube;

/** A device has too little memory for a request. Existing arrays are intact and the device stays usable. */
public final class DeviceMemoryException extends SugarcubeException {
    private static final long serialVersionUID = 1;

    public DeviceMemoryException(String message) {
        super(message);
    }
}
