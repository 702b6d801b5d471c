package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One call of a method that has an {@link Intrinsic}.
 *
 * @param state the caller's, without the arguments
 * @param arguments any receiver, and then the rest
 */
public record Invocation(Evaluator evaluator, State state, JavaMethod method, List<Operand> arguments) {
    Heap heap() {
        return evaluator.heap();
    }

    Builder ir() {
        return evaluator.ir();
    }

    Operand first() {
        return arguments.getFirst();
    }

    Operand last() {
        return arguments.getLast();
    }

    Value value(int position) {
        return arguments.get(position).value();
    }

    /** The values of the arguments from a position on. */
    List<Value> valuesFrom(int position) {
        return arguments.stream().skip(position).map(Operand::value).toList();
    }

    State returns(Operand result) {
        state.push(result);
        return state;
    }

    State returns(Value result) {
        return returns(new Primitive(result));
    }

    /** Evaluates the method's own bytecode after all. */
    @Nullable
    State inline() {
        return evaluator.inline(state, method, arguments);
    }

    /** Goes on with a virtual call as for any other receiver. */
    @Nullable
    State dispatch() {
        return evaluator.call(state, ((Ref) first()).select(method), arguments);
    }

    /** Evaluates a call for each object that an argument may be, with that object in its place. A null fails. */
    @Nullable
    State dereference(int position, BiFunction<Invocation, Ref, @Nullable State> action) {
        return heap().dereference(state, arguments.get(position), (path, object) -> {
            List<Operand> decided = new ArrayList<>(arguments);
            decided.set(position, object);
            return action.apply(new Invocation(evaluator, path, method, decided), object);
        });
    }
}
