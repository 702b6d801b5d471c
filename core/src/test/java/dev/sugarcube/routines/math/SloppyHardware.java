package dev.sugarcube.routines.math;

import static java.lang.invoke.MethodType.methodType;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Collections;
import java.util.Objects;

/** A copy of a class of routines in which every {@link Hardware} estimate is off by a fixed number of ulps. */
final class SloppyHardware {
    private final MethodHandles.Lookup copy;

    SloppyHardware(Class<?> routines, int ulps) {
        CodeTransform perturb = (code, element) -> {
            code.with(element);
            if (element instanceof InvokeInstruction call
                    && call.owner().matches(describe(Hardware.class))
                    && !call.name().equalsString("negate")) {
                var type = methodType(float.class, float.class, int.class);
                code.loadConstant(ulps)
                        .invokestatic(
                                describe(Floats.class),
                                "step",
                                type.describeConstable().orElseThrow());
            }
        };
        try (var in = Objects.requireNonNull(routines.getResourceAsStream(routines.getSimpleName() + ".class"))) {
            var files = ClassFile.of();
            var model = files.parse(in.readAllBytes());
            byte[] bytes = files.transformClass(model, ClassTransform.transformingMethodBodies(perturb));
            copy = MethodHandles.lookup().defineHiddenClass(bytes, true);
        } catch (IOException | IllegalAccessException e) {
            throw new IllegalStateException("Cannot copy " + routines, e);
        }
    }

    /** Finds a routine whose operands and result all have one type. */
    MethodHandle routine(String name, Class<?> type, int operands) throws ReflectiveOperationException {
        return copy.findStatic(copy.lookupClass(), name, methodType(type, Collections.nCopies(operands, type)));
    }

    private static ClassDesc describe(Class<?> type) {
        return ClassDesc.of(type.getName());
    }
}
