package dev.sugarcube.compiler.frontend.records;

import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The code that takes one class of records apart and makes them again. Each class has its own, so that it runs as if written by hand. */
abstract class ColumnLoops {
    abstract void pack(Object[] records, int from, int count, Object[] columns);

    abstract void unpack(Object[] columns, Object[] records, int from, int count);

    abstract void toWords(@Nullable Object record, int[] words);

    abstract Object fromWords(IntUnaryOperator word);

    static ColumnLoops generate(RecordLayout layout) {
        HandleClass generated = new HandleClass();
        ClassDesc base = ClassDesc.of(ColumnLoops.class.getName());
        Map<String, Consumer<ColumnEmitter>> bodies = Map.of(
                "pack", ColumnEmitter::pack,
                "unpack", ColumnEmitter::unpack,
                "toWords", ColumnEmitter::toWords,
                "fromWords", ColumnEmitter::fromWords);
        Consumer<ClassBuilder> members = builder -> {
            builder.withSuperclass(base)
                    .withMethodBody(
                            INIT_NAME,
                            MTD_void,
                            0,
                            code -> code.aload(0)
                                    .invokespecial(base, INIT_NAME, MTD_void)
                                    .return_());
            for (Method method : ColumnLoops.class.getDeclaredMethods()) {
                Consumer<ColumnEmitter> body = bodies.get(method.getName());
                if (body != null) {
                    builder.withMethodBody(
                            method.getName(),
                            ColumnEmitter.descriptor(method.getReturnType(), method.getParameterTypes()),
                            ClassFile.ACC_FINAL,
                            code -> body.accept(new ColumnEmitter(generated, code, layout)));
                }
            }
        };
        try {
            Class<?> loops = generated.define(MethodHandles.lookup(), members).lookupClass();
            return (ColumnLoops) loops.getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The class has that constructor", e);
        }
    }
}
