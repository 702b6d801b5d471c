package dev.sugarcube.compiler.frontend.value;

import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Computes with references that have several options, by selects and without branches. */
public final class Choices {
    private Choices() {}

    /** Whether the reference turns out to be the given option. */
    public static Value is(Builder ir, Operand reference, Ref option) {
        return ir.compare(Relation.EQUAL, reference.value(), Constant.of(option.id()));
    }

    /** The function's number for whichever option the reference turns out to be. */
    public static Value select(Builder ir, Operand reference, Function<Ref, Value> function) {
        List<Ref> options = reference.options();
        Value result = function.apply(options.getFirst());
        for (Ref option : options.subList(1, options.size())) {
            result = ir.select(is(ir, reference, option), function.apply(option), result);
        }
        return result;
    }

    /** Like {@link #select}, where the results may be references. */
    public static Operand map(Builder ir, Operand reference, Function<Ref, Operand> function) {
        if (reference instanceof Ref only) {
            return function.apply(only);
        }
        Set<Ref> options = new LinkedHashSet<>();
        List<Operand> results = reference.options().stream().map(function).toList();
        results.forEach(result -> options.addAll(result.options()));
        return Operand.of(
                select(
                        ir,
                        reference,
                        ref -> results.get(reference.options().indexOf(ref)).value()),
                options);
    }

    /** Like {@link #map}, for each of the fields that the function gives for an option. */
    public static List<Operand> mapFields(Builder ir, Operand reference, Function<Ref, List<Operand>> fields) {
        return IntStream.range(0, fields.apply(reference.options().getFirst()).size())
                .mapToObj(i -> map(ir, reference, ref -> fields.apply(ref).get(i)))
                .toList();
    }

    /** One of two numbers, or one of two references. */
    public static Operand either(Builder ir, Value test, Operand ifTrue, Operand ifFalse) {
        if (test instanceof Constant known) {
            return known.bits() != 0 ? ifTrue : ifFalse;
        }
        Set<Ref> options = new LinkedHashSet<>(ifFalse.options());
        options.addAll(ifTrue.options());
        return Operand.of(ir.select(test, ifTrue.value(), ifFalse.value()), options);
    }
}
