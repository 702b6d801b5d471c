package dev.sugarcube.compiler.lower.calls;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.Underflow;
import dev.sugarcube.compiler.lower.calls.InlinedCalls.Run;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** A run of statements, taken apart into its form and what fills the form's holes. Runs of equal form can share a function. */
final class Copy {
    final Run run;

    /** The statements without their holes, and with numbers for the names that are the run's own. */
    final List<Object> form = new ArrayList<>();

    /** Each operand that the run does not define, in order. */
    final List<Value> holes = new ArrayList<>();

    /** The temps that it defines, in order. */
    final List<Temp> defined = new ArrayList<>();

    /** The positions of those that are used after it. */
    final Set<Integer> results = new TreeSet<>();

    /** A jump to each place outside it. */
    final List<Stmt> exits = new ArrayList<>();

    /** Those that are also used outside it. */
    final List<Variable> variables = new ArrayList<>();

    /** Whether it uses a private array that outlasts it. */
    boolean borrowsArray;

    /** How many of its accesses to such arrays would go to memory in a function, and to registers as it is. */
    int spills;

    private final Set<Memory> inRegisters;
    private final Uses everywhere;
    private final Uses inside;
    private final Map<Object, Integer> numbers = new HashMap<>();

    Copy(Run run, Uses everywhere, Set<Memory> inRegisters) {
        this.inRegisters = inRegisters;
        this.run = run;
        this.everywhere = everywhere;
        this.inside = Uses.in(run.stmts());
        Regions.forEach(run.stmts(), this::add);
        for (int i = 0; i < defined.size(); i++) {
            if (everywhere.exceeds(inside, defined.get(i))) {
                results.add(i);
            }
        }
    }

    boolean defines(Value value) {
        return numbers.containsKey(value);
    }

    /** The position among the {@link #exits} of one that goes where the statement does, or -1. */
    int exitOf(Stmt stmt) {
        for (int i = 0; i < exits.size(); i++) {
            if (exits.get(i).getClass() == stmt.getClass()
                    && Objects.equals(Regions.target(exits.get(i)), Regions.target(stmt))) {
                return i;
            }
        }
        return -1;
    }

    private void add(Stmt stmt) {
        form.add(stmt.getClass());
        switch (stmt) {
            case Let(var _, Atomic atomic, var _) -> form.add(atomic.op());
            case Let(var _, Load _, var _), Let(var _, Get _, var _) -> {}
            case Let(var _, var expr, var site) -> {
                form.add(expr.map(operand -> Constant.zero(operand.type())));
                form.add(Underflow.mayFlush(expr, site));
            }
            case Invoke call -> form.add(call.callee());
            case Block block -> numbers.put(block.label(), numbers.size());
            case Loop loop -> numbers.put(loop.label(), numbers.size());
            case Break _, Continue _ -> addJump(stmt);
            default -> {}
        }
        Object storage = Uses.storageOf(stmt);
        if (storage != null) {
            addStorage(storage);
        }
        form.add(stmt.regions().stream().map(List::size).toList());
        for (Value operand : stmt.operands()) {
            form.add(defines(operand) ? requireNonNull(numbers.get(operand)) : operand.type());
            if (!defines(operand)) {
                holes.add(operand);
            }
        }
        form.add(stmt.defined().stream().map(Temp::type).toList());
        stmt.defined().forEach(temp -> numbers.put(temp, numbers.size()));
        defined.addAll(stmt.defined());
    }

    private void addJump(Stmt jump) {
        Integer label = numbers.get(Regions.target(jump));
        if (label == null && exitOf(jump) < 0) {
            exits.add(jump);
        }
        form.add(label != null ? label : -1 - exitOf(jump));
    }

    /** Whether what one execution of the run stores may be read by the next. */
    private boolean mayOutlast(LocalArray array) {
        return run.isInLoop() && array.isPrivate() && !array.isCleared();
    }

    private void addStorage(Object storage) {
        boolean isOwn = !everywhere.exceeds(inside, storage);
        boolean isNew = !numbers.containsKey(storage);
        switch (storage) {
            case Variable variable -> {
                form.add(List.of(numbers.computeIfAbsent(variable, _ -> numbers.size()), isOwn));
                if (isNew && !isOwn) {
                    variables.add(variable);
                }
            }
            case LocalArray array
            when isOwn && !array.isShared() && !mayOutlast(array) -> {
                form.add(numbers.computeIfAbsent(array, _ -> numbers.size()));
                if (isNew) {
                    form.add(List.of(array.declared(), array.length(), array.table()));
                }
            }
            default -> {
                form.add(storage);
                borrowsArray |= storage instanceof LocalArray array && array.isPrivate();
                spills += storage instanceof Memory memory && inRegisters.contains(memory) ? 1 : 0;
            }
        }
    }
}
