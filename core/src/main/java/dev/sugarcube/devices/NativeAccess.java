package dev.sugarcube.devices;

import dev.sugarcube.SugarcubeException;
import java.util.Objects;
import java.util.stream.Stream;

/** Turns the JVM's refusal to call native code into the flag that allows it. */
final class NativeAccess {
    private NativeAccess() {}

    /**
     * Matches text: after a class has failed to initialize, later errors carry only the original exception's message.
     */
    static boolean wasDenied(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(cause -> cause.toString().contains(IllegalCallerException.class.getName()));
    }

    static SugarcubeException denial(Throwable cause) {
        Module own = NativeAccess.class.getModule();
        String modules = own.isNamed() ? own.getName() + ",org.lwjgl" : "ALL-UNNAMED";
        return new SugarcubeException(
                "This JVM does not let Sugarcube call the GPU's driver.\nFix: start java with --enable-native-access="
                        + modules,
                cause);
    }
}
