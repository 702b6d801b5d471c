package dev.sugarcube.headroom;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.invoke.MethodHandles;

/**
 * Makes a method that throws {@link StackOverflowError} unless its thread has so much stack left, and does nothing else.
 *
 * <p>The method declares that many local variables. Compiled code must leave room for the interpreter's frame, to which
 * it may fall back at any call, so HotSpot touches one word in each page of it on entry. That takes a few nanoseconds,
 * where a recursion to the same depth takes microseconds.
 */
final class StackProbe {
    /** More than HotSpot inlines, so that the check stays at the call. */
    private static final int PADDING_BYTES = 400;

    private StackProbe() {}

    static Runnable of(int bytes) {
        ClassDesc self = ClassDesc.of(StackProbe.class.getName().concat("$Frame"));
        byte[] classFile = ClassFile.of()
                .build(
                        self,
                        type -> type.withInterfaceSymbols(ClassDesc.of(Runnable.class.getName()))
                                .withField("never", CD_boolean, ClassFile.ACC_PRIVATE)
                                .withMethodBody(
                                        INIT_NAME,
                                        MTD_void,
                                        ClassFile.ACC_PUBLIC,
                                        code -> code.aload(0)
                                                .invokespecial(CD_Object, INIT_NAME, MTD_void)
                                                .return_())
                                .withMethodBody(
                                        "run", MTD_void, ClassFile.ACC_PUBLIC, code -> probe(code, self, bytes)));
        try {
            return (Runnable) MethodHandles.lookup()
                    .defineHiddenClass(classFile, true)
                    .lookupClass()
                    .getDeclaredConstructor()
                    .newInstance();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    private static void probe(CodeBuilder code, ClassDesc self, int bytes) {
        code.aload(0).getfield(self, "never", CD_boolean).ifThen(never -> {
            for (int i = 0; i < PADDING_BYTES; i++) {
                never.nop();
            }
            never.iconst_0().istore(bytes / Long.BYTES);
            never.invokestatic(ClassDesc.of(Thread.class.getName()), "yield", MTD_void);
        });
        code.return_();
    }
}
