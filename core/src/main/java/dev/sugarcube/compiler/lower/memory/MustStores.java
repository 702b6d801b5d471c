package dev.sugarcube.compiler.lower.memory;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.lower.memory.StoreLog.Entry;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A must analysis: finds the stores that an item makes on every path from a branch to the end of an enclosing
 * statement, unless it fails. Their indices are computed early, at the builder's position. A null set stands for a
 * point that no such path reaches.
 */
final class MustStores {
    private final Builder ir;
    private final Buffer buffer;
    private final Function<Value, @Nullable Value> atBranch;
    private final Map<Value, @Nullable Value> ahead = new HashMap<>();
    private final Map<Label, Set<Entry>> arrivals = new HashMap<>();
    private final Set<@Nullable Entry> possible = new LinkedHashSet<>();
    private final Set<Entry> sure;
    private @Nullable If branch;

    /** The function gives the builder's value for one that is defined before the branch, or null if that is not known. */
    MustStores(Builder ir, Buffer buffer, Function<Value, @Nullable Value> atBranch, If branch, Stmt around) {
        this.ir = ir;
        this.buffer = buffer;
        this.atBranch = atBranch;
        this.branch = branch;
        this.sure = new LinkedHashSet<>(Objects.requireNonNullElse(after(List.of(around), null), Set.of()));
    }

    /** Whether some path leaves the statement by a jump, so that nothing is known. */
    boolean escapes() {
        return !arrivals.isEmpty();
    }

    Set<Entry> stores() {
        return sure;
    }

    /** Whether no path has other stores. */
    boolean areAll() {
        return sure.containsAll(possible);
    }

    private @Nullable Set<Entry> after(List<Stmt> region, @Nullable Set<Entry> before) {
        Set<Entry> stored = before;
        for (Stmt stmt : region) {
            if (stmt == branch) {
                branch = null;
                stored = Set.of();
            }
            stored = after(stmt, stored);
        }
        return stored;
    }

    private @Nullable Set<Entry> after(Stmt stmt, @Nullable Set<Entry> before) {
        Set<Entry> stored = switch (stmt) {
            case If(var _, var then, var otherwise) -> both(after(then, before), after(otherwise, before));
            case Block block -> {
                after(block.body(), before);
                yield arrivals.remove(block.label());
            }
            case Loop loop -> {
                follow(loop, before);
                yield null;
            }
            default -> before == null ? null : step(stmt, before);
        };
        if (stored != null && !(stmt instanceof Let)) {
            stmt.defined().forEach(temp -> ahead.put(temp, null));
        }
        return stored;
    }

    private void follow(Loop loop, @Nullable Set<Entry> before) {
        if (before == null) {
            after(loop.body(), null);
        }
        Set<Entry> atTop = before != null ? before : arrivals.remove(loop.label());
        if (atTop != null) {
            loop.parameters().forEach(parameter -> ahead.put(parameter, null));
            after(loop.body(), atTop);
            arrivals.remove(loop.label());
        }
    }

    private @Nullable Set<Entry> step(Stmt stmt, Set<Entry> before) {
        Label target = Regions.target(stmt);
        Entry store = Entry.of(stmt);
        if (target != null) {
            arrivals.merge(target, before, MustStores::both);
        } else if (stmt instanceof Let(var result, var expr, var _)) {
            ahead.put(result, compute(expr));
        } else if (store != null && store.buffer().equals(buffer)) {
            Value index = known(store.index());
            possible.add(index == null ? null : store.at(index));
            if (index != null) {
                Set<Entry> more = new LinkedHashSet<>(before);
                more.add(store.at(index));
                return more;
            }
        }
        return Regions.completes(stmt) ? before : null;
    }

    private @Nullable Value compute(Expr expr) {
        return expr.isPure()
                        && !expr.type().isFloat()
                        && expr.operands().stream().allMatch(operand -> known(operand) != null)
                ? ir.emit(expr.map(operand -> Objects.requireNonNull(known(operand))))
                : null;
    }

    private @Nullable Value known(Value value) {
        return ahead.containsKey(value) ? ahead.get(value) : atBranch.apply(value);
    }

    private static @Nullable Set<Entry> both(@Nullable Set<Entry> first, @Nullable Set<Entry> second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        Set<Entry> common = new LinkedHashSet<>(first);
        common.retainAll(second);
        return common;
    }
}
