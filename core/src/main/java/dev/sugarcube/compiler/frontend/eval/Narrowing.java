package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.compiler.frontend.heap.ReferenceArrays;
import dev.sugarcube.compiler.frontend.value.Operand.Choice;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.ConstantFolder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a value comes to for each option of a reference, where it depends on nothing else. A branch on such a value rules
 * options out, so that the cast after an {@code instanceof}, or the call after a test for null, needs no check.
 */
record Narrowing(Choice reference, Map<Ref, Constant> byOption) {
    /** Returns null if no reference in the state decides the value. */
    static @Nullable Narrowing of(State state, Value value) {
        if (!mayDependOnChoice(value)) {
            return null;
        }
        for (Choice choice : state.choices()) {
            Map<Ref, Constant> byOption = new LinkedHashMap<>();
            for (Ref option : choice.options()) {
                Map<Value, Constant> known = new HashMap<>(Map.of(choice.value(), Constant.of(option.id())));
                Constant outcome = evaluate(value, known, 0);
                if (outcome == null) {
                    break;
                }
                byOption.put(option, outcome);
            }
            if (byOption.size() == choice.options().size()) {
                return new Narrowing(choice, byOption);
            }
        }
        return null;
    }

    private static boolean mayDependOnChoice(Value value) {
        return value.definition() != null
                && !(value.definition() instanceof Compare(var _, var left, var _) && left.type() != Type.I32);
    }

    private static @Nullable Constant evaluate(Value value, Map<Value, Constant> known, int depth) {
        Constant result = value instanceof Constant constant ? constant : known.get(value);
        Expr definition = value.definition();
        if (result != null || definition == null || depth > 2 * ReferenceArrays.MAX_LENGTH) {
            return result;
        }
        for (Value operand : definition.operands()) {
            if (evaluate(operand, known, depth + 1) == null) {
                return null;
            }
        }
        Expr applied = definition.map(
                operand -> known.getOrDefault(operand, operand instanceof Constant c ? c : Constant.FALSE));
        result = applied instanceof Select(Constant test, Constant ifTrue, Constant ifFalse)
                ? test.bits() != 0 ? ifTrue : ifFalse
                : ConstantFolder.fold(applied);
        if (result != null) {
            known.put(value, result);
        }
        return result;
    }

    /** The options for each result of a function of the value. */
    <T> Map<T, Set<Ref>> groupedBy(Function<Constant, T> result) {
        Map<T, Set<Ref>> groups = new LinkedHashMap<>();
        byOption.forEach((option, outcome) -> groups.computeIfAbsent(result.apply(outcome), _ -> new LinkedHashSet<>())
                .add(option));
        return groups;
    }
}
