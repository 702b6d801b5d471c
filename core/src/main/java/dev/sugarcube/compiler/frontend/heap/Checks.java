package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Failure;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The checks that the JVM makes as it runs. Each fails the item where Java would throw. */
public final class Checks {
    private Checks() {}

    /** Ends the item with a failure, and so returns no state. */
    public static @Nullable State fail(Builder ir, FormatString message, List<Value> values, String fix) {
        ir.add(new Fail(new Failure(message.fragments(), message.formats(), ir.site(), fix, false), values));
        return null;
    }

    /** Fails where the test holds, and returns whether any item can get past. */
    public static boolean failWhen(Builder ir, Value test, String message, String fix) {
        ir.when(test, () -> fail(ir, FormatString.of(message), List.of(), fix));
        return ir.isReachable();
    }

    /** Like {@link #failWhen}, for a check that an unchecked launch goes without. */
    public static boolean optional(Builder ir, Value fails, FormatString message, List<Value> values, String fix) {
        Failure failure = new Failure(message.fragments(), message.formats(), ir.site(), fix, true);
        ir.when(fails, () -> ir.add(new Fail(failure, values)));
        return ir.isReachable();
    }

    /** Fails where the operation divides an integer by zero, and returns whether any item can get past. */
    public static boolean divisor(Builder ir, BinaryOp op, Value left, Value right) {
        return !op.isDivision()
                || !left.type().isInteger()
                || optional(
                        ir,
                        ir.compare(Relation.EQUAL, right, Constant.zero(right.type())),
                        FormatString.of("Division by zero: ")
                                .then(FormatString.gap(Element.of(left.type())))
                                .then(op == BinaryOp.DIVIDE || op == BinaryOp.DIVIDE_UNSIGNED ? " / 0" : " % 0"),
                        List.of(left),
                        "test the divisor first.");
    }

    /** Pushes the reference without the options that fail the cast. Returns null if no item gets past it. */
    public static @Nullable State cast(Builder ir, State state, Operand reference, Class<?> type) {
        Set<Ref> passing = new LinkedHashSet<>(reference.options());
        passing.removeIf(ref -> !(ref instanceof Null) && !ref.isInstanceOf(type));
        Value fails = Choices.select(ir, reference, ref -> Constant.of(!passing.contains(ref)));
        if (!failWhen(
                ir, fails, "The object cannot be cast to " + type.getTypeName(), "test it with instanceof first.")) {
            return null;
        }
        state.push(Operand.of(reference.value(), passing));
        return state;
    }

    /** Fails where the reference is null. Returns its other options, or null if no item gets past. */
    public static @Nullable Operand nonNull(Builder ir, State state, Operand reference) {
        if (!reference.options().contains(new Null())) {
            return reference;
        }
        Value isNull = Choices.is(ir, reference, new Null());
        if (!failWhen(ir, isNull, "A reference is null", "give every reference that the kernel uses a value.")) {
            return null;
        }
        Set<Ref> objects = new LinkedHashSet<>(reference.options());
        objects.remove(new Null());
        state.assume(reference, objects);
        return Operand.of(reference.value(), objects);
    }
}
