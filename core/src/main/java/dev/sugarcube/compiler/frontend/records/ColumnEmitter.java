package dev.sugarcube.compiler.frontend.records;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.invoke.MethodType.methodType;

import dev.sugarcube.compiler.frontend.records.RecordLayout.Column;
import dev.sugarcube.compiler.frontend.records.RecordLayout.Nested;
import dev.sugarcube.compiler.frontend.records.RecordLayout.Part;
import dev.sugarcube.compiler.ir.Element;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntUnaryOperator;

/** Emits one method of {@link ColumnLoops}. */
final class ColumnEmitter {
    private final HandleClass generated;
    private final CodeBuilder code;
    private final RecordLayout layout;
    private int nextWord;

    ColumnEmitter(HandleClass generated, CodeBuilder code, RecordLayout layout) {
        this.generated = generated;
        this.code = code;
        this.layout = layout;
    }

    void pack() {
        int[] arrays = arraysIn(code.parameterSlot(3));
        forEachRecord(code.parameterSlot(0), index -> {
            code.aaload();
            scatter(layout.root(), (column, number) -> {
                code.aload(arrays[column.index()]).iload(index);
                number.run();
                code.arrayStore(kindOf(column));
            });
        });
    }

    void unpack() {
        int[] arrays = arraysIn(code.parameterSlot(0));
        forEachRecord(code.parameterSlot(1), index -> {
            gather(
                    layout.root(),
                    column -> code.aload(arrays[column.index()]).iload(index).arrayLoad(kindOf(column)));
            code.aastore();
        });
    }

    void toWords() {
        code.aload(code.parameterSlot(0));
        scatter(layout.root(), (column, number) -> {
            for (int half = 0; half < column.words(); half++) {
                code.aload(code.parameterSlot(1)).loadConstant(nextWord++);
                number.run();
                if (column.element() == Element.FLOAT) {
                    code.invokestatic(ConstantDescs.CD_Float, "floatToRawIntBits", descriptor(int.class, float.class));
                } else if (column.element() == Element.DOUBLE) {
                    code.invokestatic(
                            ConstantDescs.CD_Double, "doubleToRawLongBits", descriptor(long.class, double.class));
                } else if (column.element() == Element.SHORT) {
                    code.i2s();
                }
                if (column.words() == 2) {
                    code.loadConstant(half * Integer.SIZE).lshr().l2i();
                }
                code.iastore();
            }
        });
        code.return_();
    }

    void fromWords() {
        gather(layout.root(), column -> {
            askForWord();
            if (column.words() == 2) {
                code.i2l().loadConstant(0xFFFF_FFFFL).land();
                askForWord();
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

    private void askForWord() {
        code.aload(code.parameterSlot(0))
                .loadConstant(nextWord++)
                .invokeinterface(
                        ClassDesc.of(IntUnaryOperator.class.getName()), "applyAsInt", descriptor(int.class, int.class));
    }

    /** Gives the slot of each column's array. */
    private int[] arraysIn(int columns) {
        int[] arrays = new int[layout.columns().size()];
        for (Column column : layout.columns()) {
            arrays[column.index()] = code.allocateLocal(TypeKind.REFERENCE);
            code.aload(columns).loadConstant(column.index()).aaload();
            code.checkcast(kindOf(column).upperBound().arrayType()).astore(arrays[column.index()]);
        }
        return arrays;
    }

    /**
     * Takes the slot of the records, which the first one's index and their count follow. The body is given the slot of the
     * counter, and finds the array of records and an index on the stack.
     */
    private void forEachRecord(int records, IntConsumer body) {
        int index = code.allocateLocal(TypeKind.INT);
        Label end = code.newLabel();
        code.iconst_0().istore(index);
        Label start = code.newBoundLabel();
        code.iload(index).iload(records + 2).if_icmpge(end);
        code.aload(records).iload(records + 1).iload(index).iadd();
        body.accept(index);
        code.iinc(index, 1).goto_(start).labelBinding(end).return_();
    }

    /** Takes the record from the stack. The action is given each column in turn, with what pushes its number. */
    private void scatter(Nested nested, BiConsumer<Column, Runnable> store) {
        int record = code.allocateLocal(TypeKind.REFERENCE);
        code.dup().astore(record);
        // A record without components may not be null either.
        code.invokevirtual(CD_Object, "getClass", descriptor(Class.class)).pop();
        for (int i = 0; i < nested.parts().size(); i++) {
            MethodHandle getter = getter(nested.fields().get(i));
            Runnable read = () -> generated.call(code, getter, () -> code.aload(record));
            switch (nested.parts().get(i)) {
                case Nested inner -> {
                    read.run();
                    scatter(inner, store);
                }
                case Column column ->
                    store.accept(column, () -> {
                        read.run();
                        if (column.type().isEnum()) {
                            code.checkcast(ConstantDescs.CD_Enum)
                                    .invokevirtual(ConstantDescs.CD_Enum, "ordinal", descriptor(int.class));
                        }
                    });
            }
        }
    }

    /** Pushes the part's value. The action pushes a column's number, and is given the columns in their order. */
    private void gather(Part part, Consumer<Column> load) {
        switch (part) {
            case Nested nested ->
                generated.call(
                        code,
                        RecordMaker.of(nested.type()),
                        () -> nested.parts().forEach(inner -> gather(inner, load)));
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

    private static TypeKind kindOf(Column column) {
        return TypeKind.from(column.element().javaType());
    }

    static MethodTypeDesc descriptor(Class<?> result, Class<?>... parameters) {
        return methodType(result, parameters).describeConstable().orElseThrow();
    }

    private static MethodHandle getter(Field field) {
        try {
            return MethodHandles.lookup().unreflectGetter(field);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The layout has opened the field", e);
        }
    }

    private static MethodHandle constants(Column column) {
        try {
            MethodHandle lookUp = MethodHandles.lookup()
                    .findStatic(
                            ColumnEmitter.class,
                            "constantAt",
                            methodType(Object.class, Column.class, Object[].class, int.class));
            return MethodHandles.insertArguments(
                    lookUp, 0, column, column.type().getEnumConstants());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("The method is in this class", e);
        }
    }

    @SuppressWarnings("UnusedMethod") // Called through a handle.
    private static Object constantAt(Column column, Object[] constants, int ordinal) {
        if (ordinal < 0 || ordinal >= constants.length) {
            throw new IllegalStateException(
                    column.describeBadOrdinal() + ordinal + ".\nFix: " + column.fixForOrdinal());
        }
        return constants[ordinal];
    }
}
