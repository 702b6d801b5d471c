package dev.sugarcube.compiler.frontend.calls;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.calls.Calls.Call;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Failure;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.abi.FaultRecord;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a failure in a procedure name all its callers. After Ball and Larus, the chains of calls that reach a procedure are
 * numbered so that each call adds a constant to its caller's number. That number is one more parameter, and one more value of
 * each failure.
 */
public final class CallPaths {
    /** The chains that reach one procedure. */
    private static final class Chains {
        /** By the first number that it gives, each call with the chains that reach its caller. */
        final NavigableMap<Long, Link> links = new TreeMap<>();

        long count;
    }

    private record Link(Site call, Chains caller) {}

    private final Calls calls;
    private final Site outermost;
    private final @Nullable Site base;
    private final Map<Procedure, Chains> chains = new LinkedHashMap<>();
    private final IdentityHashMap<Call, Long> offsets = new IdentityHashMap<>();

    private CallPaths(Calls calls, Site outermost, @Nullable Site base) {
        this.calls = calls;
        this.outermost = outermost;
        this.base = base;
    }

    /**
     * Redefines the procedures, unless they recur or have more chains than a long counts.
     *
     * @param outermost the site of the main procedure's call, in which all their sites end
     * @param base what a whole chain ends in
     */
    public static void number(Calls calls, Procedure main, Site outermost, @Nullable Site base) {
        CallPaths paths = new CallPaths(calls, outermost, base);
        if (paths.count(main)) {
            Type type = paths.chains.values().stream().allMatch(chains -> chains.count <= Integer.MAX_VALUE)
                    ? Type.I32
                    : Type.I64;
            paths.chains.forEach((procedure, chains) -> paths.redefine(procedure, chains, type));
        }
    }

    /** Visits each procedure after all its callers, and returns whether that numbers them all. */
    private boolean count(Procedure main) {
        Map<Procedure, Integer> unvisitedCalls = new HashMap<>();
        List<Procedure> all = new ArrayList<>(List.of(main));
        for (int i = 0; i < all.size(); i++) {
            calls.in(all.get(i).body).stream()
                    .map(Call::callee)
                    .filter(callee -> unvisitedCalls.merge(callee, 1, Integer::sum) == 1)
                    .forEach(all::add);
        }
        all.forEach(procedure -> chains.put(procedure, new Chains()));
        requireNonNull(chains.get(main)).count = 1;
        List<Procedure> ready = new ArrayList<>(List.of(main));
        for (int i = 0; i < ready.size(); i++) {
            Chains caller = requireNonNull(chains.get(ready.get(i)));
            for (Call call : calls.in(ready.get(i).body)) {
                Chains callee = requireNonNull(chains.get(call.callee()));
                offsets.put(call, callee.count);
                callee.links.put(callee.count, new Link(call.site(), caller));
                callee.count += caller.count;
                if (callee.count < 0) {
                    return false;
                }
                if (unvisitedCalls.merge(call.callee(), -1, Integer::sum) == 0) {
                    ready.add(call.callee());
                }
            }
        }
        return ready.size() == all.size();
    }

    private void redefine(Procedure procedure, Chains reaching, Type type) {
        List<Temp> parameters = new ArrayList<>(procedure.parameters);
        Value number = Constant.zero(type);
        if (!reaching.links.isEmpty()) {
            parameters.add(new Temp(type));
            number = parameters.getLast();
        }
        procedure.define(parameters, region(procedure.body, number, reaching), procedure.results);
    }

    private List<Stmt> region(List<Stmt> region, Value number, Chains reaching) {
        List<Stmt> result = new ArrayList<>();
        for (Stmt stmt : region) {
            Call call = calls.of(stmt);
            if (call != null) {
                Expr sum = new Binary(
                        BinaryOp.ADD, number, new Constant(number.type(), requireNonNull(offsets.get(call))));
                Let let = new Let(new Temp(sum), sum, call.site());
                result.add(let);
                result.add(calls.statementFor(
                        new Call(call.callee(), with(call.arguments(), let.result()), call.results(), call.site())));
            } else if (stmt instanceof Fail fail
                    && !fail.isMark()
                    && fail.values().size() < FaultRecord.MAX_VALUES) {
                Failure failure = fail.failure();
                result.add(new Fail(
                        failure.locatedBy(
                                locator(failure.site(), reaching, fail.values().size(), outermost, base)),
                        with(fail.values(), number)));
            } else {
                result.add(Regions.map(stmt, inner -> region(inner, number, reaching)));
            }
        }
        return result;
    }

    /** Static, so that a kernel's failures do not keep its procedures alive. */
    private static Function<long[], Site> locator(
            Site failed, Chains reaching, int position, Site outermost, @Nullable Site base) {
        return values -> {
            List<StackTraceElement> frames = within(failed, outermost);
            long number = values[position];
            for (var link = reaching.links.floorEntry(number);
                    link != null;
                    link = link.getValue().caller().links.floorEntry(number)) {
                frames.addAll(within(link.getValue().call(), outermost));
                number -= link.getKey();
            }
            Site site = base;
            for (StackTraceElement frame : frames.reversed()) {
                site = new Site(frame, site);
            }
            return Objects.requireNonNullElse(site, failed);
        };
    }

    /** The frames of a site that lie in its procedure. */
    private static List<StackTraceElement> within(Site site, Site outermost) {
        List<StackTraceElement> frames = new ArrayList<>();
        for (Site inner = site; inner != null && !inner.equals(outermost); inner = inner.caller()) {
            frames.add(inner.frame());
        }
        return frames;
    }

    private static List<Value> with(List<Value> values, Value last) {
        return Stream.concat(values.stream(), Stream.of(last)).toList();
    }
}
