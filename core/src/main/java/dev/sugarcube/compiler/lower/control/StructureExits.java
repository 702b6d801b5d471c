package dev.sugarcube.compiler.lower.control;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.analysis.Collective;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.build.DeadCode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * For targets whose only jumps are {@code break} and {@code continue} of the innermost loop. A jump further out sets a
 * flag, and what it would skip is guarded by that flag; most flags are never read and vanish. The input has left SSA,
 * and the output has no blocks.
 */
public final class StructureExits {
    /** Each jump can nest the rest of its block one level deeper. Past this many, the block becomes a loop that runs once. */
    private static final int MAX_GUARDED_JUMPS = 10;

    /** The innermost loop of the output, the blocks open inside it, and the labels beyond it that are jumped to. */
    private record Scope(@Nullable Label loop, Set<Label> blocks, Set<Label> exits) {
        Scope(@Nullable Label loop) {
            this(loop, new HashSet<>(), new LinkedHashSet<>());
        }
    }

    private final Builder ir = new Builder();
    private final Map<Label, Variable> flags = new HashMap<>();
    private final Map<Label, Integer> jumpCounts = new HashMap<>();
    private final Set<Label> repeating = new HashSet<>();

    private StructureExits() {}

    public static Kernel apply(Kernel kernel) {
        StructureExits pass = new StructureExits();
        return DeadCode.remove(kernel.mapBodies(pass::body));
    }

    private List<Stmt> body(List<Stmt> body) {
        Regions.all(body, Break.class).forEach(jump -> jumpCounts.merge(jump.label(), 1, Integer::sum));
        return region(body, new Scope(null), new LinkedHashSet<>());
    }

    private List<Stmt> region(List<Stmt> stmts, Scope scope, Set<Label> pending) {
        return ir.region(() -> pending.addAll(append(stmts, scope)));
    }

    /** Returns the blocks whose flag may be set when control reaches the end of what was appended. */
    private Set<Label> append(List<Stmt> stmts, Scope scope) {
        Set<Label> pending = new LinkedHashSet<>();
        for (int i = 0; i < stmts.size(); i++) {
            List<Stmt> rest = stmts.subList(i + 1, stmts.size());
            switch (stmts.get(i)) {
                case If(var test, var then, var otherwise) -> {
                    List<Stmt> newThen = region(then, scope, pending);
                    if (!pending.isEmpty() && !Regions.completes(then)) {
                        List<Stmt> both =
                                Stream.concat(otherwise.stream(), rest.stream()).toList();
                        ir.add(new If(test, newThen, region(both, scope, pending)));
                        return pending;
                    }
                    ir.add(new If(test, newThen, region(otherwise, scope, pending)));
                }
                case Block block -> pending.addAll(block(block, scope));
                case Loop loop -> {
                    repeating.add(loop.label());
                    pending.addAll(loop(loop.label(), loop.body(), scope));
                }
                case Break jump -> pending.addAll(jump(jump.label(), scope));
                case Continue jump -> pending.addAll(jump(jump.label(), scope));
                case Stmt other -> ir.add(other);
            }
            if (!pending.isEmpty() && !rest.isEmpty()) {
                Value skips = Constant.FALSE;
                for (Label label : pending) {
                    skips = ir.binary(BinaryOp.OR, skips, ir.emit(new Get(flag(label))));
                }
                ir.when(ir.not(skips), () -> pending.addAll(append(rest, scope)));
                return pending;
            }
        }
        return pending;
    }

    private Set<Label> block(Block block, Scope scope) {
        Label label = block.label();
        // A divergent exit from such a loop would make its collectives seem divergent.
        if (jumpCounts.getOrDefault(label, 0) > MAX_GUARDED_JUMPS && !Collective.isIn(block.body())) {
            return loop(label, block.body(), scope);
        }
        ir.add(new Assign(flag(label), Constant.FALSE));
        scope.blocks().add(label);
        Set<Label> pending = append(block.body(), scope);
        pending.remove(label);
        return pending;
    }

    /** Appends a loop, then the jumps that carry on with those that left it. */
    private Set<Label> loop(Label label, List<Stmt> body, Scope outer) {
        Scope inner = new Scope(label);
        boolean repeats = repeating.contains(label);
        ir.add(new Loop(label, List.of(), List.of(), ir.region(() -> {
            ir.add(new Assign(flag(label), Constant.FALSE));
            append(body, inner);
            if (!repeats) {
                ir.leave(label);
            }
        })));
        Set<Label> pending = new LinkedHashSet<>();
        for (Label exit : inner.exits()) {
            if (outer.blocks().contains(exit)) {
                pending.add(exit);
            } else if (repeats && inner.exits().size() == 1) {
                jump(exit, outer);
            } else {
                ir.when(ir.emit(new Get(flag(exit))), () -> jump(exit, outer));
            }
        }
        return pending;
    }

    private Set<Label> jump(Label target, Scope scope) {
        if (target == scope.loop()) {
            ir.add(repeating.contains(target) ? new Continue(target, List.of()) : new Break(target, List.of()));
            return Set.of();
        }
        ir.add(new Assign(flag(target), Constant.TRUE));
        if (scope.blocks().contains(target)) {
            return Set.of(target);
        }
        scope.exits().add(target);
        ir.leave(requireNonNull(scope.loop()));
        return Set.of();
    }

    private Variable flag(Label label) {
        return flags.computeIfAbsent(label, _ -> new Variable(Type.BOOL));
    }
}
