package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A loop that counts up to a fixed end and has no other exit and no side effect, so that its iterations can be run
 * speculatively.
 *
 * @param iteration what lies between the test of the counter and the jump back
 * @param next the parameters of the next iteration
 */
public record CountedLoop(Loop loop, Temp counter, Value end, int step, List<Stmt> iteration, List<Value> next) {
    private static final int MAX_STEP = 1 << 20;

    public static @Nullable CountedLoop of(Loop loop) {
        if (!(LoopCounter.of(loop)
                        instanceof LoopCounter(var counter, var relation, var end, long step, var exit, var next))
                || relation != Relation.GREATER_OR_EQUAL
                || counter.type() != Type.I32
                || loop.parameters().contains(end)
                || !exit.otherwise().isEmpty()
                || step <= 0
                || step > MAX_STEP) {
            return null;
        }
        List<Stmt> iteration = loop.body().subList(2, loop.body().size() - 1);
        return onlyComputes(iteration)
                        && !Regions.any(iteration, stmt -> stmt.operands().contains(exit.test()))
                        && !next.contains(exit.test())
                ? new CountedLoop(loop, counter, end, (int) step, iteration, next)
                : null;
    }

    private static boolean onlyComputes(List<Stmt> iteration) {
        Set<Label> inner =
                Regions.all(iteration, Block.class).stream().map(Block::label).collect(Collectors.toSet());
        return !Regions.any(
                iteration,
                stmt -> !switch (stmt) {
                    case Let let -> let.expr().isPure() || let.expr() instanceof Load;
                    case Break jump -> inner.contains(jump.label());
                    case If _, Block _, LoadWide _ -> true;
                    default -> false;
                });
    }

    /** Whether the results of the given expressions may decide where, or whether, a later load reads. */
    public boolean decidesLoads(Predicate<Expr> source) {
        Set<Value> derived = new HashSet<>(loop.parameters());
        derived.remove(counter);
        List<Stmt> inOrder = new ArrayList<>();
        Regions.forEach(iteration, inOrder::add);
        boolean hasBranched = false;
        for (Stmt stmt : inOrder) {
            boolean uses = !Collections.disjoint(stmt.operands(), derived);
            if (Access.of(stmt) != null && (uses || hasBranched)) {
                return true;
            }
            hasBranched |= uses && stmt instanceof If;
            if (uses || stmt instanceof Block || (stmt instanceof Let let && source.test(let.expr()))) {
                derived.addAll(stmt.defined());
            }
        }
        return false;
    }
}
