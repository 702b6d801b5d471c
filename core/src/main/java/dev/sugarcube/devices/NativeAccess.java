package dev.sugarcube.devices;

import dev.sugarcube.SugarcubeException;
import java.util.Objects;
import java.util.stream.Stream;

/** Turns the JVM's refusal to call native code into the flag that allows it. */
final class NativeAccess {
    private NativeAccess() {}

    /** A library that was refused while a class initialized fails later calls too, with only the text of the cause. */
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
