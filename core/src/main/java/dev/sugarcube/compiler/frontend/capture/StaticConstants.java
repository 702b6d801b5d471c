package dev.sugarcube.compiler.frontend.capture;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Local;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Type;
import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** The static final fields whose values are compiled in: primitives, and tables that nothing ever changes. */
public final class StaticConstants {
    private StaticConstants() {}

    static boolean has(Field field) {
        return field.getType().isPrimitive() || field.getName().startsWith("$SwitchMap$") || isMathTable(field);
    }

    /** A kernel that is launched while a class initializes sees zero in the fields that come later. */
    static boolean mayBeUnassigned(Field field) {
        return field.getType().isPrimitive()
                && !field.isSynthetic()
                && Constant.ofBoxed(requireNonNull(CapturePlan.readObject(Linker.open(field), null)))
                                .bits()
                        == 0;
    }

    private static boolean isMathTable(Field field) {
        return field.getType().isArray() && field.getDeclaringClass().getName().startsWith("java.lang.FdLibm");
    }

    static Operand of(Field field, IntSupplier ids) {
        if (field.getName().equals("$assertionsDisabled")
                && Libraries.isJdk(field.getDeclaringClass().getName())) {
            return new Primitive(Constant.of(1));
        }
        List<Constant> table;
        if (isMathTable(field)) {
            table = initializedTable(field);
        } else {
            Object value = requireNonNull(CapturePlan.readObject(Linker.open(field), null));
            if (field.getType().isPrimitive()) {
                return new Primitive(Constant.ofBoxed(value));
            }
            table = elementsOf(value);
        }
        Type type = Element.of(field.getType().getComponentType()).type();
        return new Local(ids.getAsInt(), field.getType(), new LocalArray(type, table));
    }

    static List<Constant> elementsOf(Object array) {
        return IntStream.range(0, Array.getLength(array))
                .mapToObj(i -> Constant.ofBoxed(Array.get(array, i)))
                .toList();
    }

    /** Where javac keeps the cases of a switch on an enum in a field, ECJ has a method that fills them in when asked. */
    public static boolean isSwitchTable(JavaMethod method) {
        return method.isSynthetic() && method.name().startsWith("$SWITCH_TABLE$");
    }

    public static Local switchTable(JavaMethod method, int id) {
        try {
            Object cases =
                    Linker.open(method.owner().getDeclaredMethod(method.name())).invoke(null);
            return new Local(id, int[].class, new LocalArray(Type.I32, elementsOf(cases)));
        } catch (ReflectiveOperationException _) {
            throw Refusal.needsJvm(method.toString());
        }
    }

    /** The JDK's fields are closed to reflection, so this follows the array initializer in the class's own code. */
    private static List<Constant> initializedTable(Field field) {
        JavaMethod initializer = requireNonNull(Linker.declared(field.getDeclaringClass(), "<clinit>", "()V"));
        List<Constant> table = new ArrayList<>();
        Constant last = null;
        for (int i = 0; i < initializer.bytecode().size(); i++) {
            Instruction element = initializer.bytecode().get(i);
            if (element instanceof NewPrimitiveArrayInstruction) {
                table = new ArrayList<>();
            } else if (element instanceof ArrayStoreInstruction && last != null) {
                table.add(last);
            } else if (element instanceof ArrayStoreInstruction) {
                break;
            } else if (element instanceof FieldInstruction store
                    && store.opcode() == Opcode.PUTSTATIC
                    && store.name().equalsString(field.getName())) {
                return table;
            }
            last = element instanceof ConstantInstruction constant && constant.constantValue() instanceof Number number
                    ? Constant.ofBoxed(number)
                    : null;
        }
        throw Refusal.needsJvm(field.getDeclaringClass().getName());
    }
}
