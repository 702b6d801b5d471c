package dev.sugarcube.compiler.frontend.records;

import static java.lang.constant.ConstantDescs.BSM_CLASS_DATA_AT;
import static java.lang.constant.ConstantDescs.CD_MethodHandle;
import static java.lang.constant.ConstantDescs.DEFAULT_NAME;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Generates a hidden class whose code reaches the user's classes through constant method handles. It cannot name those
 * classes, which may be private or of another loader, and the JIT compiler inlines such handles.
 */
public final class HandleClass {
    private final List<MethodHandle> handles = new ArrayList<>();

    /** Emits a call, with every reference as an {@code Object}. The action pushes the arguments. */
    public void call(CodeBuilder code, MethodHandle handle, Runnable arguments) {
        code.ldc(DynamicConstantDesc.ofNamed(BSM_CLASS_DATA_AT, DEFAULT_NAME, CD_MethodHandle, handles.size()));
        handles.add(handle.asType(handle.type().erase()));
        arguments.run();
        code.invokevirtual(
                CD_MethodHandle,
                "invokeExact",
                handle.type().erase().describeConstable().orElseThrow());
    }

    /** Defines it in the package of the lookup, and returns the lookup of the new class. */
    public MethodHandles.Lookup define(MethodHandles.Lookup host, Consumer<ClassBuilder> members) {
        ClassDesc name = ClassDesc.of(host.lookupClass().getName() + "$Generated");
        byte[] bytes = ClassFile.of(ClassFile.ShortJumpsOption.FIX_SHORT_JUMPS).build(name, members);
        try {
            return host.defineHiddenClassWithClassData(bytes, List.copyOf(handles), true);
        } catch (IllegalAccessException e) {
            throw new IllegalArgumentException("The lookup lacks full access", e);
        }
    }
}
