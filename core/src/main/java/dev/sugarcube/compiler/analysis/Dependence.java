package dev.sugarcube.compiler.analysis;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Exchange;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds what each value, and whether each store runs at all, may depend on. A value with no item bit is uniform. */
final class Dependence {
    /** Computed from the item's position. With groups, its column is its place in the group, and its row is the group. */
    static final int COLUMN = 1;

    static final int ROW = 2;

    /** Shifted by this, an axis's bit says that the value is loaded from an index which is computed from that position. */
    private static final int LOADED = 2;

    /** Computed from memory or from floats, so beyond the reach of {@link Ranges}. */
    static final int OPAQUE = 16;

    /** Changes from one iteration of a loop to the next. */
    static final int LOOP = 32;

    /** Comes from other items, through an atomic, an exchange or a shared array, so it may or may not differ between them. */
    static final int TOLD = 64;

    static final int POSITION = COLUMN | ROW;

    private final Map<Object, Integer> masks = new HashMap<>();
    private final Map<Label, List<Temp>> targets = new HashMap<>();
    private final IdentityHashMap<Store, List<Value>> guards = new IdentityHashMap<>();
    private final Map<Label, Integer> guardsOutside = new HashMap<>();
    private final boolean isGrouped;
    private boolean changed = true;

    Dependence(Kernel kernel) {
        isGrouped = kernel.shape().isGrouped();
        while (changed) {
            changed = false;
            region(kernel.body(), new ArrayList<>());
        }
    }

    /** The bits that say a value differs along one axis, given as {@link #COLUMN} or {@link #ROW}. */
    static int along(int axis) {
        return axis | axis << LOADED;
    }

    int of(Value value) {
        return masks.getOrDefault(value, 0);
    }

    /** The tests that decide whether the store runs, leaving out the checks that only lead to a failure. */
    List<Value> guardsOf(Store store) {
        return requireNonNull(guards.get(store));
    }

    /** Returns the labels that the region jumps to, each with the tests inside the region that decide the jump. */
    private Map<Label, Set<Value>> region(List<Stmt> region, List<Value> outerGuards) {
        List<Value> active = new ArrayList<>(outerGuards);
        Map<Label, Set<Value>> jumps = new HashMap<>();
        for (Stmt stmt : region) {
            Map<Label, Set<Value>> inner = step(stmt, active);
            inner.forEach((label, tests) ->
                    jumps.computeIfAbsent(label, _ -> new HashSet<>()).addAll(tests));
            for (Set<Value> tests : inner.values()) {
                tests.stream().filter(test -> !active.contains(test)).forEach(active::add);
            }
        }
        return jumps;
    }

    private Map<Label, Set<Value>> step(Stmt stmt, List<Value> active) {
        switch (stmt) {
            case Let let -> grow(let.result(), of(let.expr()));
            case Store store -> {
                guards.put(store, List.copyOf(active));
                if (store.memory() instanceof LocalArray array) {
                    grow(array, of(store.operands()) | of(active) | LOOP);
                }
            }
            case If branch -> {
                List<Value> inside = new ArrayList<>(active);
                inside.add(branch.test());
                Map<Label, Set<Value>> jumps = region(branch.then(), inside);
                region(branch.otherwise(), inside)
                        .forEach((label, tests) -> jumps.computeIfAbsent(label, _ -> new HashSet<>())
                                .addAll(tests));
                jumps.values().forEach(tests -> tests.add(branch.test()));
                return jumps;
            }
            case Block block -> {
                return labelled(block.label(), block.results(), block.body(), active);
            }
            case Loop loop -> {
                for (int i = 0; i < loop.parameters().size(); i++) {
                    grow(loop.parameters().get(i), of(loop.initial().get(i)) | LOOP);
                }
                return labelled(loop.label(), loop.parameters(), loop.body(), active);
            }
            case Break jump -> {
                return jump(jump.label(), jump.values(), active);
            }
            case Continue jump -> {
                return jump(jump.label(), jump.values(), active);
            }
            case TileStep step -> {
                step.results().forEach(result -> grow(result, TOLD | OPAQUE));
                if (step.op().writes()) {
                    grow(step.memories().getFirst(), TOLD | OPAQUE);
                }
            }
            case Assign _, Barrier _, Allocate _, LoadWide _, StoreWide _, Fail _ -> {}
        }
        return Map.of();
    }

    private Map<Label, Set<Value>> labelled(Label label, List<Temp> temps, List<Stmt> body, List<Value> active) {
        targets.put(label, temps);
        guardsOutside.put(label, active.size());
        Map<Label, Set<Value>> jumps = region(body, active);
        Set<Value> own = jumps.remove(label);
        // An item that stays inside does not take the jumps that come after it there.
        if (own != null) {
            jumps.values().forEach(tests -> tests.addAll(own));
        }
        return jumps;
    }

    private Map<Label, Set<Value>> jump(Label label, List<Value> values, List<Value> active) {
        int control = of(active.subList(requireNonNull(guardsOutside.get(label)), active.size()));
        List<Temp> temps = requireNonNull(targets.get(label));
        for (int i = 0; i < values.size(); i++) {
            grow(temps.get(i), of(values.get(i)) | control);
        }
        return Map.of(label, Set.of());
    }

    private int of(Expr expr) {
        int operands = of(expr.operands());
        return switch (expr) {
            case Position(var coordinate) ->
                switch (coordinate) {
                    case COLUMN -> isGrouped ? POSITION : COLUMN;
                    case INDEX_IN_GROUP, SUBGROUP_INDEX, HARDWARE_LANE -> COLUMN;
                    case ROW, GROUP_INDEX, GROUP_X, GROUP_Y, GROUP_Z -> ROW;
                    case GROUP_COUNT_X, GROUP_COUNT_Y, GROUP_COUNT_Z -> 0;
                };
            case Atomic _, Exchange _ -> TOLD | OPAQUE;
            case Load(LocalArray array, var _) when array.isShared() -> TOLD | OPAQUE;
            case Load(LocalArray array, var _) -> operands | masks.getOrDefault(array, 0) | OPAQUE;
            case Load _ -> (operands & ~POSITION) | (operands & POSITION) << LOADED | OPAQUE;
            default ->
                expr.operands().stream().anyMatch(value -> value.type().isFloat()) ? operands | OPAQUE : operands;
        };
    }

    private int of(List<Value> values) {
        int mask = 0;
        for (Value value : values) {
            mask |= of(value);
        }
        return mask;
    }

    private void grow(Object tempOrArray, int more) {
        int before = masks.getOrDefault(tempOrArray, 0);
        if ((before | more) != before) {
            masks.put(tempOrArray, before | more);
            changed = true;
        }
    }
}
