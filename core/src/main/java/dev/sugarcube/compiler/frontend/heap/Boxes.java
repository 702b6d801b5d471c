package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Boxed primitives, which dissolve like any other object. */
public final class Boxes {
    private static final Set<Class<?>> BOXES = Set.of(
            Boolean.class,
            Byte.class,
            Short.class,
            Character.class,
            Integer.class,
            Long.class,
            Float.class,
            Double.class);

    /** An option of the JVM's raises this. */
    private static final int LARGEST_SHARED_INT = largestSharedInt();

    private Boxes() {}

    @SuppressWarnings({"BoxedPrimitiveEquality", "IdentityBinaryExpression", "ReferenceEquality"})
    private static int largestSharedInt() {
        int largest = Byte.MAX_VALUE;
        while (Integer.valueOf(largest + 1) == Integer.valueOf(largest + 1)) {
            largest++;
        }
        return largest;
    }

    /** What {@code valueOf} gives for the value of a box of an integer. */
    public static Object boxAgain(Object box) {
        return switch (box) {
            case Byte number -> Byte.valueOf(number.byteValue());
            case Short number -> Short.valueOf(number.shortValue());
            case Character letter -> Character.valueOf(letter.charValue());
            case Integer number -> Integer.valueOf(number.intValue());
            default -> Long.valueOf(((Long) box).longValue());
        };
    }

    public static boolean isBox(Class<?> type) {
        return BOXES.contains(type);
    }

    public static Class<?> of(Class<?> primitive) {
        return MethodType.methodType(primitive).wrap().returnType();
    }

    public static Operand box(Evaluation evaluation, State state, Class<?> type, Value value) {
        if (type != Boolean.class) {
            return evaluation.instance(state, type, 1, List.of(new Primitive(value)));
        }
        Operand yes = evaluation.captures.readStatic(Linker.field(Boolean.class, "TRUE"));
        Operand no = evaluation.captures.readStatic(Linker.field(Boolean.class, "FALSE"));
        return evaluation.either(evaluation.ir.compare(Relation.NOT_EQUAL, value, Constant.of(0)), yes, no);
    }

    public static Value valueOf(Evaluation evaluation, State state, Ref box) {
        return ((Primitive) Fields.read(evaluation, state, box, Linker.field(box.type(), "value"))).value();
    }

    /** Pushes a box's value, widened to the type. */
    public static @Nullable State unbox(Evaluation evaluation, State state, Operand box, Type type) {
        return evaluation.dereference(state, box, (path, ref) -> {
            if (!isBox(ref.type())) {
                return evaluation.fail(
                        FormatString.of("The object cannot be unboxed"),
                        List.of(),
                        "pass a number of the declared type.");
            }
            path.push(evaluation.ir.convert(type, valueOf(evaluation, path, ref)));
            return path;
        });
    }

    /** Whether two boxes of one class, made apart, are one object: Java shares those of small integers. */
    static Value areShared(Evaluation evaluation, State state, Ref first, Ref second) {
        Builder ir = evaluation.ir;
        Value value = valueOf(evaluation, state, first);
        if (value.type().isFloat()) {
            return Constant.FALSE;
        }
        int count = 129 + (first.type() == Integer.class ? LARGEST_SHARED_INT : Byte.MAX_VALUE);
        Value small = ir.compare(Relation.UNSIGNED_LESS, ir.plus(value, 128), new Constant(value.type(), count));
        Value same =
                ir.binary(BinaryOp.AND, small, ir.compare(Relation.EQUAL, value, valueOf(evaluation, state, second)));
        // The host may have made its box with new.
        return (first instanceof Captured ? first : second) instanceof Captured captured
                ? ir.binary(
                        BinaryOp.AND,
                        same,
                        ir.compare(Relation.NOT_EQUAL, evaluation.captures.isShared(captured), Constant.of(0)))
                : same;
    }
}
