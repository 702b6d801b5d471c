package dev.sugarcube.compiler.frontend.calls;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.calls.Calls.Call;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Inlines the procedures that have one call, and the small ones that do not recur. A tree of captured objects so becomes
 * straight code, however deep it is, and only its shared nodes stay procedures.
 */
final class Inliner extends Renamer {
    /** In statements. */
    private static final int MAX_COPIED = 100;

    /** Under more branches and loops than this a call stays one, since drivers take only so many. */
    private static final int MAX_NESTING = 16;

    /** A call that stays saves the values of all that is inlined round it, so only this many procedures are. */
    private static final int MAX_DEPTH_ROUND_CALL = 16;

    /** Code that is being copied, in place of a call if there is one. */
    private record Frame(Iterator<Stmt> rest, @Nullable Call call) {}

    private final Calls calls;
    private final Map<Procedure, Integer> callCounts = new HashMap<>();

    /** The procedures of which no call would be left, each with its size once all are inlined. */
    private final Map<Procedure, Integer> flatSizes = new HashMap<>();

    private final List<Procedure> remaining = new ArrayList<>();
    private final Set<Procedure> called = new HashSet<>();
    private int nesting;
    private int depth;

    Inliner(Builder ir, Calls calls, Procedure main) {
        super(ir);
        this.calls = calls;
        remaining.add(main);
        List<Procedure> all = new ArrayList<>(remaining);
        Map<Procedure, List<Procedure>> callees = new HashMap<>();
        for (int i = 0; i < all.size(); i++) {
            Procedure procedure = all.get(i);
            keepTempsOf(procedure.body);
            keep(procedure.results);
            List<Procedure> own =
                    calls.in(procedure.body).stream().map(Call::callee).toList();
            callees.put(procedure, own);
            own.stream()
                    .filter(callee -> callCounts.merge(callee, 1, Integer::sum) == 1)
                    .forEach(all::add);
        }
        for (int known = -1; known < flatSizes.size(); ) {
            known = flatSizes.size();
            all.reversed().forEach(procedure -> measure(procedure, requireNonNull(callees.get(procedure))));
        }
    }

    private void measure(Procedure procedure, List<Procedure> callees) {
        if (!flatSizes.containsKey(procedure)
                && callees.stream().allMatch(callee -> isSmall(callee) || (hasOneCall(callee) && isFlat(callee)))) {
            flatSizes.put(
                    procedure,
                    Regions.size(procedure.body)
                            + callees.stream()
                                    .mapToInt(callee -> flatSizes.getOrDefault(callee, 0))
                                    .sum());
        }
    }

    private boolean isFlat(Procedure procedure) {
        return flatSizes.containsKey(procedure);
    }

    private boolean isSmall(Procedure procedure) {
        return flatSizes.getOrDefault(procedure, Integer.MAX_VALUE) <= MAX_COPIED;
    }

    private boolean hasOneCall(Procedure procedure) {
        return callCounts.getOrDefault(procedure, 0) == 1;
    }

    /** Redefines the procedures that remain and returns them, the main one first. */
    List<Procedure> run() {
        for (int i = 0; i < remaining.size(); i++) {
            Procedure procedure = remaining.get(i);
            List<Temp> parameters = fresh(procedure.parameters);
            List<Stmt> body = region(procedure.body);
            List<Value> results = Regions.completes(body) ? values(procedure.results) : List.of();
            procedure.define(parameters, body, results);
        }
        return remaining;
    }

    /** Does not recurse at a call, since there may be thousands within each other. */
    @Override
    public void append(List<Stmt> stmts) {
        nesting++;
        int outerDepth = depth;
        Deque<Frame> frames = new ArrayDeque<>(List.of(new Frame(stmts.iterator(), null)));
        while (!frames.isEmpty() && ir.isReachable()) {
            if (!frames.getFirst().rest().hasNext()) {
                Call returned = frames.pop().call();
                if (returned != null) {
                    bind(returned.results(), values(returned.callee().results));
                }
                continue;
            }
            depth = outerDepth + frames.size() - 1;
            Stmt stmt = frames.getFirst().rest().next();
            Call call = calls.of(stmt);
            if (call == null) {
                stmt(stmt);
            } else if (inlines(call.callee())) {
                bind(call.callee().parameters, values(call.arguments()));
                frames.push(new Frame(call.callee().body.iterator(), call));
            } else {
                if (called.add(call.callee())) {
                    remaining.add(call.callee());
                }
                ir.at(call.site());
                calls.append(ir, call.callee(), values(call.arguments()), fresh(call.results()));
            }
        }
        depth = outerDepth;
        nesting--;
    }

    private boolean inlines(Procedure callee) {
        return isSmall(callee)
                || (hasOneCall(callee) && nesting <= MAX_NESTING && (isFlat(callee) || depth < MAX_DEPTH_ROUND_CALL));
    }
}
