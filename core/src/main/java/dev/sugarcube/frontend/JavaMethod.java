package dev.sugarcube.frontend;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.MethodModel;
import java.lang.classfile.TypeKind;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Modifier;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A method of a loaded class, as its class file has it. */
final class JavaMethod {
    private final Class<?> owner;
    private final MethodModel model;
    private final @Nullable String sourceFile;
    private final int flags;
    private @Nullable Bytecode bytecode;
    private @Nullable Structure structure;

    JavaMethod(Class<?> owner, MethodModel model, @Nullable String sourceFile) {
        this.owner = owner;
        this.model = model;
        this.sourceFile = sourceFile;
        this.flags = model.flags().flagsMask();
    }

    Class<?> owner() {
        return owner;
    }

    String name() {
        return model.methodName().stringValue();
    }

    MethodTypeDesc type() {
        return model.methodTypeSymbol();
    }

    /** Whether any of the given {@link Modifier} bits is set. */
    boolean is(int modifiers) {
        return (flags & modifiers) != 0;
    }

    boolean isSynthetic() {
        return is(ClassFile.ACC_SYNTHETIC);
    }

    synchronized Bytecode bytecode() {
        if (bytecode == null) {
            bytecode = new Bytecode(this, model);
        }
        return bytecode;
    }

    int maxLocals() {
        return model.findAttribute(Attributes.code()).orElseThrow().maxLocals();
    }

    synchronized Structure structure() {
        if (structure == null) {
            structure = new Structure(FlowGraph.of(bytecode()));
        }
        return structure;
    }

    /** The slot of a parameter, counting the receiver. */
    int slotOf(int position) {
        int receivers = is(Modifier.STATIC) ? 0 : 1;
        int slot = Math.min(position, receivers);
        for (int i = receivers; i < position; i++) {
            slot += TypeKind.from(type().parameterType(i - receivers)).slotSize();
        }
        return slot;
    }

    /** The name of a parameter, counting the receiver, if the class was compiled with local variable names. */
    @Nullable
    String parameterName(int position) {
        int slot = slotOf(position);
        var table = model.code().flatMap(code -> code.findAttribute(Attributes.localVariableTable()));
        for (var variable : table.map(names -> names.localVariables()).orElse(List.of())) {
            if (variable.slot() == slot && variable.startPc() == 0) {
                return variable.name().stringValue();
            }
        }
        return null;
    }

    /** Whether this method's class refers to a type anywhere. */
    boolean classMentions(Class<?> type) {
        String descriptor = type.descriptorString();
        for (PoolEntry entry : model.parent().orElseThrow().constantPool()) {
            if (entry instanceof Utf8Entry text && text.equalsString(descriptor)) {
                return true;
            }
        }
        return false;
    }

    StackTraceElement frame(int line) {
        return new StackTraceElement(owner.getName(), name(), sourceFile, line);
    }

    @Override
    public String toString() {
        return owner.getName() + "." + name();
    }
}
