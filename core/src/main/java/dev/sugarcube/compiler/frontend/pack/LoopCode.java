package dev.sugarcube.compiler.frontend.pack;

import static java.lang.constant.ConstantDescs.CD_Class;
import static java.lang.constant.ConstantDescs.CD_Object;

import dev.sugarcube.compiler.frontend.records.HandleClass;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Emits {@link FieldLoop#run}. The body names each array by a key, and finds it in a local variable. */
final class LoopCode {
    /** The slots of the parameters. The first is the loop's counter. */
    private static final int INDEX = 1;

    private static final int END = 2;
    private static final int OBJECTS = 3;
    private static final int ARRAYS = 4;

    private record Input(int slot, Class<?> element) {}

    final CodeBuilder code;

    /** Where the body goes on to the next index. */
    final Label next;

    private final HandleClass generated;
    private final Map<Object, Input> inputs = new LinkedHashMap<>();

    LoopCode(HandleClass generated, CodeBuilder code) {
        this.generated = generated;
        this.code = code;
        this.next = code.newLabel();
    }

    /** Returns the keys of the arrays that it takes. */
    List<Object> emit(Consumer<LoopCode> body) {
        Label prologue = code.newLabel();
        Label end = code.newLabel();
        Label start = code.goto_(prologue).newBoundLabel();
        code.iload(INDEX).iload(END).if_icmpge(end);
        body.accept(this);
        code.labelBinding(next).iinc(INDEX, 1).goto_(start);
        code.labelBinding(end).return_().labelBinding(prologue);
        int position = 0;
        for (Input input : inputs.values()) {
            code.aload(ARRAYS).loadConstant(position++).aaload();
            code.checkcast(input.element.arrayType().describeConstable().orElseThrow());
            code.astore(input.slot);
        }
        code.goto_(start);
        return List.copyOf(inputs.keySet());
    }

    void call(MethodHandle handle, Runnable arguments) {
        generated.call(code, handle, arguments);
    }

    /** Pushes an array. */
    void array(Object key, Class<?> element) {
        code.aload(inputs.computeIfAbsent(key, _ -> new Input(code.allocateLocal(TypeKind.REFERENCE), element)).slot);
    }

    /** Pushes an array's element at the index. */
    void load(Object key, Class<?> element) {
        array(key, element);
        code.iload(INDEX).arrayLoad(TypeKind.from(element));
    }

    void load(Column column) {
        load(column, column.buffer.element().javaType());
    }

    /** The action pushes the value. */
    void store(Object key, Class<?> element, Runnable value) {
        array(key, element);
        code.iload(INDEX);
        value.run();
        code.arrayStore(TypeKind.from(element));
    }

    void storeObject(Runnable value) {
        code.aload(OBJECTS).iload(INDEX);
        value.run();
        code.aastore();
    }

    /** Moves a reference from the stack to a new local variable. */
    int keep() {
        int slot = code.allocateLocal(TypeKind.REFERENCE);
        code.astore(slot);
        return slot;
    }

    /** The variable of the object at the index. */
    int object() {
        code.aload(OBJECTS).iload(INDEX).aaload();
        return keep();
    }

    /** The same, where the loop skips any that is not of this very class. */
    int object(Class<?> type) {
        int object = object();
        code.aload(object).ifnull(next);
        jumpUnless(object, type, next);
        return object;
    }

    void jumpUnless(int object, Class<?> type, Label other) {
        code.aload(object).invokevirtual(CD_Object, "getClass", MethodTypeDesc.of(CD_Class));
        call(MethodHandles.constant(Object.class, type), () -> {});
        code.if_acmpne(other);
    }
}
