package dev.sugarcube.compiler.frontend.pack;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import dev.sugarcube.compiler.frontend.records.HandleClass;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A loop between objects and columns. Each has a class of its own, so that it runs as if written by hand. */
abstract class FieldLoop {
    private List<Object> keys = List.of();

    abstract void run(int from, int to, @Nullable Object[] objects, Object[] arrays);

    /** Runs it on several cores if it is long. The function gives the array for each key that its body has named. */
    final void spread(int from, int to, @Nullable Object[] objects, Function<Object, Object> arrayFor) {
        Object[] arrays = new Object[keys.size()];
        for (int i = 0; i < arrays.length; i++) {
            arrays[i] = arrayFor.apply(keys.get(i));
        }
        Chunks.run(from, to, (start, end) -> run(start, end, objects, arrays));
    }

    static FieldLoop of(Consumer<LoopCode> body) {
        HandleClass generated = new HandleClass();
        ClassDesc base = ClassDesc.of(FieldLoop.class.getName());
        AtomicReference<List<Object>> keys = new AtomicReference<>(List.of());
        MethodHandles.Lookup made = generated.define(
                MethodHandles.lookup(),
                members -> members.withSuperclass(base)
                        .withMethodBody(
                                INIT_NAME,
                                MTD_void,
                                0,
                                code -> code.aload(0)
                                        .invokespecial(base, INIT_NAME, MTD_void)
                                        .return_())
                        .withMethodBody(
                                "run",
                                MethodTypeDesc.of(
                                        CD_void, CD_int, CD_int, CD_Object.arrayType(), CD_Object.arrayType()),
                                ClassFile.ACC_FINAL,
                                code -> keys.set(new LoopCode(generated, code).emit(body))));
        try {
            FieldLoop loop =
                    (FieldLoop) made.lookupClass().getDeclaredConstructor().newInstance();
            loop.keys = List.copyOf(keys.get());
            return loop;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The class has that constructor", e);
        }
    }
}
