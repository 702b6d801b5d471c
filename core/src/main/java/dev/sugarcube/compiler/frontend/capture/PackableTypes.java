package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.DeviceArray;
import dev.sugarcube.FloatParam;
import dev.sugarcube.IntParam;
import dev.sugarcube.RecordArray;
import dev.sugarcube.Tensor;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.counters.CounterType;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which classes packed data may have. */
final class PackableTypes {
    /** Each such object is a buffer of the launch, and a kernel has a fixed set of those. */
    private static final List<Class<?>> BUFFERS = List.of(
            DeviceArray.class,
            RecordArray.class,
            Tensor.class,
            TiledMatrix.class,
            IntParam.class,
            FloatParam.class,
            MemorySegment.class,
            Buffer.class);

    private PackableTypes() {}

    static void require(Class<?> type, String holder) {
        if (Throwable.class.isAssignableFrom(type)
                || (JdkTypes.isString(type) && type != String.class && !Buffer.class.isAssignableFrom(type))) {
            throw Refusal.ownCause(cannotPack(type, holder), "keep numbers, enums or strings there.");
        }
        boolean isCounter = CounterType.of(type) != null;
        if (isCounter || BUFFERS.stream().anyMatch(buffer -> buffer.isAssignableFrom(type))) {
            throw Refusal.ownCause(
                    cannotPack(type, holder),
                    isCounter
                            ? "use a plain int or long field, whose updates are atomic in a kernel, or capture an array of counters."
                            : "capture it in a variable of its own, and keep offsets into it in the objects.");
        }
    }

    /** Takes the refusal to read one of the object's fields. */
    static Refusal closed(Class<?> type, String holder, Refusal reason) {
        return Libraries.isJdk(type.getName()) && !reason.isOwnCause()
                ? Refusal.ownCause(
                        cannotPack(type, holder) + ", whose fields the JDK keeps private",
                        "keep the numbers that the kernel needs in fields of their own.")
                : reason;
    }

    private static String cannotPack(Class<?> type, String holder) {
        return "A kernel cannot pack " + holder + ": it holds a " + type.getTypeName();
    }

    /**
     * The classes that later data is likely to have where this type is declared.
     *
     * @param isEmpty whether the present data has only nulls there
     */
    static Set<Class<?>> likely(Class<?> declared, boolean isEmpty) {
        Set<Class<?>> classes = new HashSet<>();
        if (declared.isSealed() && !declared.isEnum() && !Libraries.isJdk(declared.getName())) {
            for (Class<?> permitted : declared.getPermittedSubclasses()) {
                classes.addAll(likely(permitted, true));
            }
        }
        boolean isConcrete = declared.isArray() || declared.isEnum() || !Modifier.isAbstract(declared.getModifiers());
        if (isEmpty && isConcrete && declared != Object.class) {
            classes.add(declared);
        }
        return classes;
    }
}
