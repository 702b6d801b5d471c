package dev.sugarcube.compiler.lower.groups;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.analysis.Collective;
import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.ExchangeOp;
import dev.sugarcube.compiler.ir.Expr.Exchange;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Keeps a failed item from deadlocking its group on a GPU. The item skips its later phases, but still runs the {@link
 * UniformSlice}, and so reaches every collective. It has skipped checks too, so items vote in each iteration of the
 * slice's loops, and before its loads and divisions. If one has failed, all count as failed, and leave that loop or
 * skip that access.
 *
 * <p>A value that a failed item never stored or exchanged could also keep another item in a loop outside the slice. If
 * a kernel has such a loop, every collective of the group is also a vote, and subgroups vote before each phase that
 * loops.
 */
public final class ContainFaults extends Phases {
    private final GroupScratch scratch;
    private final Variable failed = new Variable(Type.BOOL);

    /** For a barrier that carries a loop's vote, that loop. */
    private final IdentityHashMap<Stmt, Label> voting = new IdentityHashMap<>();

    private final boolean loopsDependOnOthers;
    private final boolean hasSubgroupCollectives;
    private boolean mayHaveFailed;

    private ContainFaults(Kernel kernel, GroupScratch scratch) {
        super(kernel);
        this.scratch = scratch;
        UniformSlice loops = new UniformSlice(kernel, stmt -> stmt instanceof Loop && !groupSlice.has(stmt));
        Predicate<Buffer> changes = kernel.changingBuffers();
        this.loopsDependOnOthers =
                Regions.any(kernel.body(), stmt -> loops.has(stmt) && readsFromOthers(stmt, changes));
        this.hasSubgroupCollectives =
                Regions.any(kernel.body(), stmt -> Collective.of(stmt) != null && !groupSlice.has(stmt));
    }

    private static boolean readsFromOthers(Stmt stmt, Predicate<Buffer> changes) {
        Access access = Access.of(stmt);
        if (access == null) {
            return Collective.of(stmt) != null;
        }
        return access.memory() instanceof Buffer buffer
                ? changes.test(buffer)
                : ((LocalArray) access.memory()).isShared();
    }

    public static Result apply(Kernel structured, GroupScratch scratch) {
        ContainFaults pass = new ContainFaults(structured, scratch);
        return pass.result(structured, () -> {
            // The slice may read a variable that only a failed path would have left unassigned.
            variablesIn(structured.body())
                    .forEach(variable -> pass.ir.assign(variable, Constant.zero(variable.type())));
            pass.ir.assign(pass.failed, Constant.FALSE);
            pass.split(structured.body());
        });
    }

    @Override
    boolean isTogether(Stmt stmt) {
        return subgroupSlice.has(stmt);
    }

    @Override
    void together(Stmt stmt, List<Stmt> nextPhase) {
        switch (stmt) {
            case If(var test, var then, var otherwise) ->
                ir.branch(value(test), () -> split(then), () -> split(otherwise));
            case Loop loop -> loop(loop);
            case Barrier barrier
            when voting.containsKey(barrier) ->
                ir.when(
                        agree(scratch.vote(ir, ir.get(failed), barrier)),
                        () -> leave(requireNonNull(voting.get(barrier))));
            case Barrier barrier when spreadsFailures(barrier) -> agree(scratch.vote(ir, ir.get(failed), barrier));
            case Assign _, Break _, Continue _ -> stmt(stmt);
            default -> {
                if (mayHaveFailed && Collective.of(stmt) == null) {
                    vote(stmt);
                    alone(List.of(stmt));
                } else {
                    if (spreadsFailures(stmt)) {
                        vote(stmt);
                    }
                    stmt(stmt);
                }
            }
        }
    }

    private boolean spreadsFailures(Stmt collective) {
        return mayHaveFailed && loopsDependOnOthers && groupSlice.has(collective);
    }

    private void loop(Loop loop) {
        mayHaveFailed |= canFail(loop.body());
        Optional<Stmt> barrier = loop.body().stream()
                .takeWhile(stmt -> !Regions.any(
                        List.of(stmt), inner -> inner instanceof Continue next && next.label() == loop.label()))
                .filter(stmt -> stmt instanceof Barrier found && found.scope() == Scope.GROUP)
                .findFirst();
        boolean votes = mayHaveFailed;
        repeat(loop, () -> {
            if (votes) {
                barrier.ifPresentOrElse(
                        carrier -> voting.put(carrier, loop.label()),
                        () -> ir.when(vote(loop), () -> leave(loop.label())));
                // No item of a group that has passed its vote has failed, so the loops within need none of their own.
                mayHaveFailed = barrier.isPresent() || !groupSlice.has(loop);
            }
            split(loop.body());
        });
        mayHaveFailed |= votes;
    }

    /** Votes on whether any item has failed, in the scope whose control flow depends on the statement. */
    private Value vote(Stmt stmt) {
        Value own = ir.get(failed);
        return agree(
                groupSlice.has(stmt)
                        ? scratch.vote(ir, own, new Barrier(Scope.GROUP, false, Site.GENERATED))
                        : ir.compare(
                                Relation.NOT_EQUAL,
                                ir.emit(new Exchange(ExchangeOp.BALLOT, List.of(own))),
                                Constant.of(0)));
    }

    private Value agree(Value anyFailed) {
        ir.assign(failed, anyFailed);
        return anyFailed;
    }

    @Override
    void alone(List<Stmt> phase) {
        boolean fails = canFail(phase);
        if (!fails && (!mayHaveFailed || phase.stream().allMatch(Phases::isHarmless))) {
            append(phase);
            return;
        }
        if (mayHaveFailed
                && loopsDependOnOthers
                && hasSubgroupCollectives
                && Regions.any(phase, Loop.class::isInstance)) {
            vote(phase.getFirst());
        }
        List<Temp> results = resultsOf(phase);
        List<Variable> carriers =
                results.stream().map(result -> new Variable(result.type())).toList();
        carriers.forEach(carrier -> ir.assign(carrier, Constant.zero(carrier.type())));
        Runnable code = () -> {
            append(phase);
            for (int i = 0; i < results.size() && ir.isReachable(); i++) {
                ir.assign(carriers.get(i), value(results.get(i)));
            }
        };
        ir.when(
                mayHaveFailed ? ir.not(ir.get(failed)) : Constant.TRUE,
                fails ? () -> catching(code, () -> ir.assign(failed, Constant.TRUE)) : code);
        bind(results, carriers.stream().map(ir::get).toList());
        mayHaveFailed = true;
    }
}
