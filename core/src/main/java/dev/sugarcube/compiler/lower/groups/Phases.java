package dev.sugarcube.compiler.lower.groups;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.lower.control.ReportFaults;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Splits a kernel with structured exits into its {@link UniformSlice}, which items run together, and the phases in
 * between, which each item runs independently. Only a phase can fail. The output leaves loops by blocks again, as
 * other passes expect.
 */
abstract class Phases extends ReportFaults {
    final UniformSlice groupSlice;
    final UniformSlice subgroupSlice;
    private final Map<Object, Integer> mentions;
    private final Map<Label, Label> exits = new HashMap<>();

    Phases(Kernel kernel) {
        super(kernel);
        this.groupSlice = new UniformSlice(kernel, Scope.GROUP);
        this.subgroupSlice = new UniformSlice(kernel, Scope.SUBGROUP);
        this.mentions = mentionsIn(kernel.body());
    }

    abstract boolean isTogether(Stmt stmt);

    /** Appends a statement that items run together, or leaves some of it to the next phase, which is empty so far. */
    abstract void together(Stmt stmt, List<Stmt> nextPhase);

    abstract void alone(List<Stmt> phase);

    final void split(List<Stmt> region) {
        List<Stmt> phase = new ArrayList<>();
        for (Stmt stmt : region) {
            if (!isTogether(stmt)) {
                phase.add(stmt);
            } else if (stmt instanceof Let && isHarmless(stmt)) {
                // It needs nothing from the phase, so it goes first and leaves that whole.
                stmt(stmt);
            } else {
                end(phase);
                phase = new ArrayList<>();
                together(stmt, phase);
            }
        }
        end(phase);
    }

    private void end(List<Stmt> phase) {
        if (!phase.isEmpty()) {
            alone(phase);
        }
    }

    /** Whether the statement ends and touches no memory, whatever its operands are. */
    static boolean isHarmless(Stmt stmt) {
        return switch (stmt) {
            case Let(var _, Binary(var op, var _, var right), var _)
            when op.isDivision() && right.type().isInteger() ->
                right instanceof Constant divisor && divisor.bits() != 0;
            case Let let -> let.expr().isPure() || let.expr() instanceof Get;
            case If branch -> branch.regions().stream().flatMap(List::stream).allMatch(Phases::isHarmless);
            default -> stmt instanceof Assign;
        };
    }

    /** The temps, variables and local arrays that the phase has in common with other code. */
    final List<Object> sharedWithOthers(List<Stmt> phase) {
        Map<Object, Integer> own = mentionsIn(phase);
        return own.keySet().stream()
                .filter(storage -> !requireNonNull(own.get(storage)).equals(mentions.get(storage)))
                .toList();
    }

    /** The temps that the phase defines for later code. */
    final List<Temp> resultsOf(List<Stmt> phase) {
        Set<Object> shared = new HashSet<>(sharedWithOthers(phase));
        return phase.stream()
                .flatMap(stmt -> stmt.defined().stream())
                .filter(shared::contains)
                .toList();
    }

    static List<Variable> variablesIn(List<Stmt> region) {
        return mentionsIn(region).keySet().stream()
                .filter(Variable.class::isInstance)
                .map(Variable.class::cast)
                .toList();
    }

    static Map<Object, Integer> mentionsIn(List<Stmt> region) {
        Map<Object, Integer> counts = new LinkedHashMap<>();
        Consumer<Object> count = storage -> counts.merge(storage, 1, Integer::sum);
        Regions.forEach(region, stmt -> {
            stmt.operands().stream().filter(Temp.class::isInstance).forEach(count);
            stmt.defined().forEach(count);
            Access access = Access.of(stmt);
            if (stmt instanceof Assign assign) {
                count.accept(assign.variable());
            } else if (stmt instanceof Let(var _, Get get, var _)) {
                count.accept(get.variable());
            } else if (access != null && access.memory() instanceof LocalArray array) {
                count.accept(array);
            }
        });
        return counts;
    }

    final void repeat(Loop loop, Runnable body) {
        ir.block(exit -> {
            exits.put(loop.label(), exit);
            Label again = fresh(loop.label());
            ir.add(new Loop(again, List.of(), List.of(), ir.region(() -> {
                body.run();
                ir.add(new Continue(again, List.of()));
            })));
        });
    }

    final void leave(Label loop) {
        ir.leave(requireNonNull(exits.get(loop)));
    }

    @Override
    protected void stmt(Stmt stmt) {
        switch (stmt) {
            case Loop loop -> repeat(loop, () -> append(loop.body()));
            case Break jump -> leave(jump.label());
            default -> super.stmt(stmt);
        }
    }
}
