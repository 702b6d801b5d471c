package dev.sugarcube.compiler.lower.memory;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.Rewriter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Gives each element a variable, in a private array whose indices are all constants. Straight-line code passes values on
 * directly, since an assembler takes as long over a move as over any other instruction.
 */
public final class ScalarizeArrays extends Rewriter {
    private record Slot(Memory array, Value index) {}

    private final Set<Memory> scattered;
    private final Map<Slot, Variable> variables = new HashMap<>();

    /** What variables hold, since the last branch or jump. */
    private final Map<Variable, Value> known = new HashMap<>();

    /** Those of them that have yet to be assigned. */
    private final Set<Variable> pending = new LinkedHashSet<>();

    private ScalarizeArrays(Set<Memory> scattered) {
        this.scattered = scattered;
    }

    public static Kernel apply(Kernel kernel) {
        Set<Memory> arrays = arraysIn(kernel);
        return arrays.isEmpty() ? kernel : new ScalarizeArrays(arrays).rewrite(kernel);
    }

    /** Those that this pass, or a driver, can keep in registers. */
    public static Set<Memory> arraysIn(Kernel kernel) {
        Set<Memory> arrays = new HashSet<>();
        kernel.localArrays().stream().filter(LocalArray::isPrivate).forEach(arrays::add);
        arrays.removeAll(kernel.atomicMemories());
        arrays.removeAll(kernel.commonArrays());
        kernel.accesses().stream()
                .filter(access -> !(access.index() instanceof Constant))
                .forEach(access -> arrays.remove(access.memory()));
        return arrays;
    }

    @Override
    protected Value expr(Expr expr) {
        return expr instanceof Load(var memory, var index) && scattered.contains(memory)
                ? known.computeIfAbsent(variable(memory, index), ir::get)
                : ir.emit(expr);
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (stmt instanceof Store store && scattered.contains(store.memory())) {
            Variable variable = variable(store.memory(), store.index());
            known.put(variable, value(store.value()));
            pending.add(variable);
            return;
        }
        if (!stmt.regions().isEmpty() || !Regions.completes(stmt)) {
            assignPending();
        }
        super.stmt(stmt);
    }

    @Override
    public void append(List<Stmt> stmts) {
        super.append(stmts);
        assignPending();
    }

    private void assignPending() {
        pending.forEach(variable -> ir.assign(variable, requireNonNull(known.get(variable))));
        pending.clear();
        known.clear();
    }

    private Variable variable(Memory array, Value index) {
        return variables.computeIfAbsent(
                new Slot(array, index), _ -> new Variable(array.element().type()));
    }
}
