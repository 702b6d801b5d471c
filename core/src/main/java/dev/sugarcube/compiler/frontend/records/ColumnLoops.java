package dev.sugarcube.compiler.frontend.records;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;
import static java.lang.invoke.MethodType.methodType;

import dev.sugarcube.compiler.frontend.records.RecordLayout.Column;
import dev.sugarcube.compiler.frontend.records.RecordLayout.Nested;
import dev.sugarcube.compiler.frontend.records.RecordLayout.Part;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

/** The loops that move one class of records to its columns and back. Each class has its own, so that they run as if written by hand. */
abstract class ColumnLoops {
    abstract void pack(Object[] records, int from, int count, Object[] columns);

    abstract void unpack(Object[] columns, Object[] records, int from, int count);

    abstract Object fromWords(IntUnaryOperator word);

    static ColumnLoops generate(RecordLayout layout) {
        HandleClass generated = new HandleClass();
        ClassDesc base = ClassDesc.of(ColumnLoops.class.getName());
        Consumer<ClassBuilder> members = builder -> builder.withSuperclass(base)
                .withMethodBody(
                        INIT_NAME,
                        MTD_void,
                        0,
                        code -> code.aload(0)
                                .invokespecial(base, INIT_NAME, MTD_void)
                                .return_())
                .withMethodBody(
                        "pack",
                        descriptor(void.class, Object[].class, int.class, int.class, Object[].class),
                        ClassFile.ACC_FINAL,
                        code -> new Emitter(generated, code, layout, 1, 4).pack())
                .withMethodBody(
                        "unpack",
                        descriptor(void.class, Object[].class, Object[].class, int.class, int.class),
                        ClassFile.ACC_FINAL,
                        code -> new Emitter(generated, code, layout, 2, 1).unpack())
                .withMethodBody(
                        "fromWords",
                        descriptor(Object.class, IntUnaryOperator.class),
                        ClassFile.ACC_FINAL,
                        code -> emitFromWords(generated, code, layout));
        try {
            Class<?> loops = generated.define(MethodHandles.lookup(), members).lookupClass();
            return (ColumnLoops) loops.getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The class has that constructor", e);
        }
    }

    private static MethodTypeDesc descriptor(Class<?> result, Class<?>... parameters) {
        return methodType(result, parameters).describeConstable().orElseThrow();
    }

    @SuppressWarnings("UnusedMethod") // Called through a handle.
    private static Object constantAt(Column column, Object[] constants, int ordinal) {
        if (ordinal < 0 || ordinal >= constants.length) {
            throw new IllegalStateException(
                    column.describeBadOrdinal() + ordinal + ".\nFix: " + column.fixForOrdinal());
        }
        return constants[ordinal];
    }

    /** Pushes the part's value. The action pushes a column's number, and is given the columns in their order. */
    private static void gather(HandleClass generated, CodeBuilder code, Part part, Consumer<Column> load) {
        switch (part) {
            case Nested nested ->
                generated.call(
                        code,
                        RecordMaker.of(nested.type()),
                        () -> nested.parts().forEach(inner -> gather(generated, code, inner, load)));
            case Column column
            when column.type().isEnum() -> generated.call(code, constants(column), () -> load.accept(column));
            case Column column -> {
                load.accept(column);
                if (column.type() == char.class) {
                    code.i2c();
                } else if (column.type() == boolean.class) {
                    // Any byte but zero is true: the sign of b | -b.
                    code.dup().ineg().ior().loadConstant(Integer.SIZE - 1).iushr();
                }
            }
        }
    }

    private static void emitFromWords(HandleClass generated, CodeBuilder code, RecordLayout layout) {
        int[] next = {0};
        Runnable word = () -> code.aload(1)
                .loadConstant(next[0]++)
                .invokeinterface(
                        ClassDesc.of(IntUnaryOperator.class.getName()), "applyAsInt", descriptor(int.class, int.class));
        gather(generated, code, layout.root(), column -> {
            word.run();
            if (RecordWords.count(column) == 2) {
                code.i2l().loadConstant(0xFFFF_FFFFL).land();
                word.run();
                code.i2l().loadConstant(Integer.SIZE).lshl().lor();
            }
            switch (column.element()) {
                case BYTE -> code.i2b();
                case SHORT -> code.i2s();
                case FLOAT ->
                    code.invokestatic(ConstantDescs.CD_Float, "intBitsToFloat", descriptor(float.class, int.class));
                case DOUBLE ->
                    code.invokestatic(
                            ConstantDescs.CD_Double, "longBitsToDouble", descriptor(double.class, long.class));
                default -> {}
            }
        });
        code.areturn();
    }

    private static MethodHandle constants(Column column) {
        try {
            MethodHandle lookUp = MethodHandles.lookup()
                    .findStatic(
                            ColumnLoops.class,
                            "constantAt",
                            methodType(Object.class, Column.class, Object[].class, int.class));
            return MethodHandles.insertArguments(
                    lookUp, 0, column, column.type().getEnumConstants());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The method is in this class", e);
        }
    }

    /** Emits one of the two loops. */
    private static final class Emitter {
        private final HandleClass generated;
        private final CodeBuilder code;
        private final RecordLayout layout;

        /** The slot of the records, which the first one's index and their count follow. */
        private final int records;

        private final int[] arrays;
        private final int index;

        Emitter(HandleClass generated, CodeBuilder code, RecordLayout layout, int records, int columns) {
            this.generated = generated;
            this.code = code;
            this.layout = layout;
            this.records = records;
            this.index = code.allocateLocal(TypeKind.INT);
            this.arrays = new int[layout.columns().size()];
            for (Column column : layout.columns()) {
                arrays[column.index()] = code.allocateLocal(TypeKind.REFERENCE);
                code.aload(columns).loadConstant(column.index()).aaload();
                code.checkcast(column.element()
                        .javaType()
                        .arrayType()
                        .describeConstable()
                        .orElseThrow());
                code.astore(arrays[column.index()]);
            }
        }

        void pack() {
            forEachRecord(() -> {
                code.aaload();
                scatter(layout.root());
            });
        }

        void unpack() {
            forEachRecord(() -> {
                gather(
                        generated,
                        code,
                        layout.root(),
                        column -> code.aload(arrays[column.index()])
                                .iload(index)
                                .arrayLoad(TypeKind.from(column.element().javaType())));
                code.aastore();
            });
        }

        /** The body finds the array of records and an index on the stack. */
        private void forEachRecord(Runnable body) {
            Label end = code.newLabel();
            code.iconst_0().istore(index);
            Label start = code.newBoundLabel();
            code.iload(index).iload(records + 2).if_icmpge(end);
            code.aload(records).iload(records + 1).iload(index).iadd();
            body.run();
            code.iinc(index, 1).goto_(start).labelBinding(end).return_();
        }

        /** Takes the record from the stack. */
        private void scatter(Nested nested) {
            int record = code.allocateLocal(TypeKind.REFERENCE);
            code.dup().astore(record);
            // A record without components may not be null either.
            code.invokevirtual(CD_Object, "getClass", MethodTypeDesc.of(ConstantDescs.CD_Class))
                    .pop();
            for (int i = 0; i < nested.parts().size(); i++) {
                MethodHandle getter = getter(nested.fields().get(i));
                Runnable read = () -> generated.call(code, getter, () -> code.aload(record));
                switch (nested.parts().get(i)) {
                    case Nested inner -> {
                        read.run();
                        scatter(inner);
                    }
                    case Column column -> store(column, read);
                }
            }
        }

        private void store(Column column, Runnable value) {
            code.aload(arrays[column.index()]).iload(index);
            value.run();
            if (column.type().isEnum()) {
                code.checkcast(ConstantDescs.CD_Enum)
                        .invokevirtual(ConstantDescs.CD_Enum, "ordinal", MethodTypeDesc.of(ConstantDescs.CD_int));
            }
            code.arrayStore(TypeKind.from(column.element().javaType()));
        }

        private static MethodHandle getter(Field field) {
            try {
                return MethodHandles.lookup().unreflectGetter(field);
            } catch (IllegalAccessException e) {
                throw new IllegalStateException("The layout has opened the field", e);
            }
        }
    }
}
