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
 * Keeps a failed item from hanging its group on a GPU. The item skips its later phases, but follows the {@link UniformSlice} to
 * every meeting. Since it has skipped checks too, items vote at each pass of the spine's loops and before its loads and
 * divisions: if one has failed, all count as failed, and leave that loop or that access out.
 *
 * <p>What a failed item did not store or offer could also keep another in a loop of its own. If a kernel has such a loop,
 * failures travel with the data: every meeting of the group is a vote, and subgroups vote before each phase that loops.
 */
public final class ContainFaults extends Phases {
    private final GroupScratch scratch;
    private final Variable failed = new Variable(Type.BOOL);

    /** For a barrier that carries a loop's vote, that loop. */
    private final IdentityHashMap<Stmt, Label> voting = new IdentityHashMap<>();

    private final boolean othersSteerLoops;
    private final boolean subgroupsMeet;
    private boolean mayHaveFailed;

    private ContainFaults(Kernel kernel, GroupScratch scratch) {
        super(kernel);
        this.scratch = scratch;
        UniformSlice loops = new UniformSlice(kernel, stmt -> stmt instanceof Loop && !groupSpine.has(stmt));
        Predicate<Buffer> changes = kernel.changingBuffers();
        this.othersSteerLoops = Regions.any(kernel.body(), stmt -> loops.has(stmt) && hearsOthers(stmt, changes));
        this.subgroupsMeet = Regions.any(kernel.body(), stmt -> Collective.of(stmt) != null && !groupSpine.has(stmt));
    }

    private static boolean hearsOthers(Stmt stmt, Predicate<Buffer> changes) {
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
            // The spine may read a variable that only a failed path would have left unassigned.
            variablesIn(structured.body())
                    .forEach(variable -> pass.ir.assign(variable, Constant.zero(variable.type())));
            pass.ir.assign(pass.failed, Constant.FALSE);
            pass.split(structured.body());
        });
    }

    @Override
    boolean isTogether(Stmt stmt) {
        return subgroupSpine.has(stmt);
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

    private boolean spreadsFailures(Stmt meeting) {
        return mayHaveFailed && othersSteerLoops && groupSpine.has(meeting);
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
                // A group that has passed its vote is whole, so the loops within need none of their own.
                mayHaveFailed = barrier.isPresent() || !groupSpine.has(loop);
            }
            split(loop.body());
        });
        mayHaveFailed |= votes;
    }

    /** Finds whether any item has failed, among those whose way the statement decides. */
    private Value vote(Stmt stmt) {
        Value own = ir.get(failed);
        return agree(
                groupSpine.has(stmt)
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
        if (mayHaveFailed && othersSteerLoops && subgroupsMeet && Regions.any(phase, Loop.class::isInstance)) {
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
