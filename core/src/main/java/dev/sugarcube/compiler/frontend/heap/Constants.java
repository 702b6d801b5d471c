package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.capture.Captures;
import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes values constant where the code needs them to be, by specializing the kernel on the captures that they come from. */
public final class Constants {
    private record Phi(List<Value> incoming, List<Stmt> body) {}

    private final Captures captures;
    private final SpeculationLog speculations;
    private final Consumer<Value> indexHints;
    private final Map<Temp, Phi> phis = new HashMap<>();

    Constants(Captures captures, SpeculationLog speculations, Consumer<Value> indexHints) {
        this.captures = captures;
        this.speculations = speculations;
        this.indexHints = indexHints;
    }

    /** Notes that an index would be better as a constant, which unrolling a loop may make it. */
    void prefer(Value index) {
        indexHints.accept(index);
    }

    /** Notes that a block's result is one of some values, by the branches in its body. */
    void recordPhi(Temp result, List<Value> incoming, List<Stmt> body) {
        phis.put(result, new Phi(incoming, body));
    }

    /** Insists on what {@code @Comptime} promises of a parameter or a variable. */
    public void requireComptime(State state, Operand operand) {
        requireComptime(state, operand, new HashSet<>());
    }

    private void requireComptime(State state, Operand operand, Set<Instance> seen) {
        if (operand instanceof Captured captured) {
            SpeculationLog.restartIfNew(speculations.constants, captured.path());
        } else if (operand instanceof Instance made) {
            if (seen.add(made)) {
                state.fields(made).forEach(field -> requireComptime(state, field, seen));
            }
        } else if (demand(operand.value()) == null) {
            throw new Refusal(
                    "A @Comptime parameter or variable gets a value that is known only as the kernel runs",
                    "compute it from constants and captured values, mark the loop that counts it @Unroll, or remove"
                            + " @Comptime.");
        }
    }

    /**
     * The value as a constant, or null if it can differ between items. If only captured numbers keep it from being a
     * constant, the evaluation starts again with those as constants.
     */
    public @Nullable Constant demand(Value demanded) {
        if (demanded instanceof Constant constant) {
            return constant;
        }
        Set<Value> seen = new HashSet<>();
        Set<Scalar> scalars = new HashSet<>();
        Deque<Value> unvisited = new ArrayDeque<>(List.of(demanded));
        while (!unvisited.isEmpty()) {
            Value value = unvisited.pop();
            Expr definition = value.definition();
            Phi phi = phis.get(value);
            if (!seen.add(value) || value instanceof Constant) {
                continue;
            }
            if (value instanceof Scalar scalar) {
                scalars.add(scalar);
            } else if (definition != null && definition.isPure() && !(definition instanceof Position)) {
                unvisited.addAll(definition.operands());
            } else if (phi != null) {
                unvisited.addAll(phi.incoming());
                Regions.all(phi.body(), If.class).forEach(branch -> unvisited.add(branch.test()));
            } else {
                return null;
            }
        }
        captures.restartWithConstants(scalars);
        return null;
    }
}
