package dev.sugarcube.compiler.ir.build;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.TempMap;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Removes what cannot affect a buffer or a failure: values, block results, loop parameters and private stores. */
public final class DeadCode {
    private final boolean keepsStores;

    /** For a variable, a local array or a temp without a definition: what it is computed from. */
    private final Map<Object, List<Object>> sources = new HashMap<>();

    private final Map<Label, List<Temp>> targets = new HashMap<>();
    private final Deque<Object> unvisited = new ArrayDeque<>();
    private final TempMap<Boolean> liveTemps = new TempMap<>();
    private final Set<Object> live = new HashSet<>();

    private DeadCode(boolean keepsStores) {
        this.keepsStores = keepsStores;
    }

    public static Kernel remove(Kernel kernel) {
        DeadCode pass = new DeadCode(true);
        for (Subroutine subroutine : kernel.subroutines()) {
            pass.unvisited.addAll(subroutine.results());
            Regions.forEach(subroutine.body(), pass::survey);
        }
        pass.mark(kernel.body());
        return kernel.mapBodies(pass::sweep);
    }

    /** Takes one that has its local arrays to itself, and leaves its callees alone. */
    public static Subroutine remove(Subroutine subroutine) {
        DeadCode pass = new DeadCode(true);
        pass.unvisited.addAll(subroutine.results());
        return subroutine.withBody(pass.run(subroutine.body()));
    }

    /** The part of a kernel that decides whether it fails, for analysis only. Its failures are the same objects. */
    public static Kernel keepFailures(Kernel kernel) {
        return kernel.withBody(new DeadCode(false).run(kernel.body()));
    }

    private List<Stmt> run(List<Stmt> body) {
        mark(body);
        return sweep(body);
    }

    private void mark(List<Stmt> body) {
        Regions.forEach(body, this::survey);
        while (!unvisited.isEmpty()) {
            visit(unvisited.pop());
        }
    }

    private void visit(Object next) {
        if (!(next instanceof Temp temp ? liveTemps.put(temp, true) : live.add(next))) {
            return;
        }
        Expr expr = next instanceof Temp temp ? temp.definition() : null;
        for (Object source : expr != null ? expr.operands() : sources.getOrDefault(next, List.of())) {
            if (!(source instanceof Constant)) {
                unvisited.push(source);
            }
        }
        if (expr instanceof Load load) {
            unvisited.push(load.memory());
        } else if (expr instanceof Get get) {
            unvisited.push(get.variable());
        }
    }

    private void survey(Stmt stmt) {
        switch (stmt) {
            case Let(var result, var expr, var _) -> {
                if (expr instanceof Atomic atomic) {
                    unvisited.add(atomic.memory());
                    unvisited.add(result);
                }
            }
            case Store store -> {
                flows(store.memory(), store.memory() instanceof LocalArray ? stmt.operands() : List.of());
                if (store.memory() instanceof Buffer && keepsStores) {
                    unvisited.addAll(stmt.operands());
                }
            }
            case Invoke call -> {
                call.results().forEach(result -> flows(result, call.arguments()));
                unvisited.addAll(call.callee().writes() ? call.arguments() : List.of());
            }
            case Assign assign -> flows(assign.variable(), stmt.operands());
            case Block block -> targets.put(block.label(), block.results());
            case Loop loop -> {
                targets.put(loop.label(), loop.parameters());
                passes(loop.label(), loop.initial());
            }
            case Break jump -> passes(jump.label(), jump.values());
            case Continue jump -> passes(jump.label(), jump.values());
            case Fail _ -> unvisited.addAll(keepsStores ? stmt.operands() : List.of());
            case TileStep step -> {
                unvisited.addAll(step.operands());
                unvisited.addAll(step.memories());
            }
            case LoadWide load -> unvisited.addAll(List.of(load.memory(), load.index()));
            case StoreWide store -> {
                unvisited.addAll(store.operands());
                unvisited.add(store.memory());
            }
            case If _, Barrier _, Allocate _ -> unvisited.addAll(stmt.operands());
        }
    }

    private void passes(Label label, List<Value> values) {
        for (int i = 0; i < values.size(); i++) {
            flows(requireNonNull(targets.get(label)).get(i), List.of(values.get(i)));
        }
    }

    private void flows(Object into, List<?> from) {
        sources.computeIfAbsent(into, _ -> new ArrayList<>(2)).addAll(from);
    }

    private List<Stmt> sweep(List<Stmt> region) {
        List<Stmt> kept = new ArrayList<>(region.size());
        for (Stmt stmt : region) {
            Stmt swept = switch (stmt) {
                case Let let -> liveTemps.get(let.result()) != null ? stmt : null;
                case Store(Buffer _, var _, var _, var _) -> keepsStores ? stmt : null;
                case Store store -> live.contains(store.memory()) ? stmt : null;

                case Invoke call ->
                    call.callee().writes() || call.results().stream().anyMatch(result -> liveTemps.get(result) != null)
                            ? stmt
                            : null;
                case Assign assign -> live.contains(assign.variable()) ? stmt : null;
                case If(var test, var then, var otherwise) -> {
                    If branch = new If(test, sweep(then), sweep(otherwise));
                    yield branch.then().isEmpty() && branch.otherwise().isEmpty() ? null : branch;
                }
                case Block(var label, var results, var body) -> new Block(label, needed(label, results), sweep(body));
                case Loop(var label, var parameters, var initial, var body) ->
                    new Loop(label, needed(label, parameters), needed(label, initial), sweep(body));
                case Break(var label, var values) -> new Break(label, needed(label, values));
                case Continue(var label, var values) -> new Continue(label, needed(label, values));
                case Allocate allocate -> live.contains(allocate.array()) ? stmt : null;
                case Fail _, Barrier _, LoadWide _, StoreWide _, TileStep _ -> stmt;
            };
            if (swept != null) {
                kept.add(swept);
            }
        }
        return kept;
    }

    private <T> List<T> needed(Label label, List<T> passed) {
        List<Temp> temps = requireNonNull(targets.get(label));
        List<T> needed = new ArrayList<>();
        for (int i = 0; i < passed.size(); i++) {
            if (liveTemps.get(temps.get(i)) != null) {
                needed.add(passed.get(i));
            }
        }
        return needed;
    }
}
