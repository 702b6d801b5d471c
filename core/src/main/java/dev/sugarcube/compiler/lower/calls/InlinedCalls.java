package dev.sugarcube.compiler.lower.calls;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Finds the runs of statements that the front end has made of one call each. It goes by their sites, of which those of one call
 * have the very same caller. A wrong guess costs only size, since any run can become a function.
 */
@SuppressWarnings("ReferenceEquality") // Equal sites may belong to different calls.
final class InlinedCalls {
    /**
     * Consecutive statements of a region, whose end can be reached.
     *
     * @param call the site of the call
     * @param start a number for its first statement, from which the others count on at any depth. Runs overlap if those numbers do.
     * @param size the number of its statements, with those that later passes are expected to add
     * @param isInLoop or in a subroutine, which may run several times too
     */
    record Run(List<Stmt> stmts, Site call, int start, int size, boolean isInLoop) {
        static int sizeOf(List<Stmt> stmts, ToIntFunction<Stmt> growth) {
            return Regions.all(stmts, Stmt.class).stream()
                    .mapToInt(stmt -> 1 + growth.applyAsInt(stmt))
                    .sum();
        }

        /** A site in the called method. */
        Site inside() {
            for (Let let : Regions.all(stmts, Let.class)) {
                for (Site site = let.site(); site != null; site = site.caller()) {
                    if (site.caller() == call) {
                        return site;
                    }
                }
            }
            return call;
        }
    }

    /** A branch of the caller round a call has no site of its own, and adds only so many statements. */
    private static final int MAX_WRAPPING = 4;

    private final int minSize;
    private final ToIntFunction<Stmt> growth;
    private final List<Run> runs = new ArrayList<>();
    private final IdentityHashMap<Site, List<Site>> chains = new IdentityHashMap<>();
    private int count;
    private int loops;

    private InlinedCalls(int minSize, ToIntFunction<Stmt> growth) {
        this.minSize = minSize;
        this.growth = growth;
    }

    static List<Run> in(Kernel kernel, int minSize, ToIntFunction<Stmt> growth) {
        InlinedCalls calls = new InlinedCalls(minSize, growth);
        for (List<Stmt> body : kernel.bodies()) {
            calls.loops = body == kernel.body() ? 0 : 1;
            calls.region(body);
        }
        return calls.runs;
    }

    /** Returns the calls that hold all of the region, outermost first, or null if no statement has a site. */
    private @Nullable List<Site> region(List<Stmt> region) {
        List<Site> common = null;
        List<Site> open = List.of();
        List<Integer> firsts = new ArrayList<>();
        int[] starts = new int[region.size() + 1];
        int end = 0;
        for (int i = 0; i < region.size(); i++) {
            starts[i] = count;
            count += 1 + growth.applyAsInt(region.get(i));
            List<Site> chain = chainOf(region.get(i));
            starts[i + 1] = count;
            common = shared(common, chain);
            if (chain != null && (i < region.size() - 1 || Regions.completes(region))) {
                close(region, starts, open, firsts, sharedLength(open, chain), end);
                while (firsts.size() < chain.size()) {
                    firsts.add(i);
                }
                open = chain;
                end = i + 1;
            }
        }
        close(region, starts, open, firsts, 0, end);
        return common;
    }

    /** Ends the runs of all but so many open calls. Of those that have the same statements, one is enough. */
    private void close(List<Stmt> region, int[] starts, List<Site> open, List<Integer> firsts, int kept, int end) {
        for (int previous = -1; firsts.size() > kept; ) {
            int first = firsts.removeLast();
            int size = starts[end] - starts[first];
            if (first != previous && size >= minSize) {
                runs.add(new Run(region.subList(first, end), open.get(firsts.size()), starts[first], size, loops > 0));
            }
            previous = first;
        }
    }

    private @Nullable List<Site> chainOf(Stmt stmt) {
        Site site = switch (stmt) {
            case Let let -> let.site();
            case Store store -> store.site();
            case Invoke call -> call.site();
            default -> Site.GENERATED;
        };
        List<Site> chain = site == Site.GENERATED ? null : chainTo(site.caller());
        int known = runs.size();
        int start = count;
        loops += stmt instanceof Loop ? 1 : 0;
        for (List<Stmt> inner : stmt.regions()) {
            chain = shared(chain, region(inner));
        }
        loops -= stmt instanceof Loop ? 1 : 0;
        if (chain != null) {
            dropParts(runs.subList(known, runs.size()), chain, count - start);
        }
        return chain;
    }

    /** Takes the runs within a statement of some size, and drops those that are only parts of the calls that hold it. */
    private static void dropParts(List<Run> inner, List<Site> chain, int size) {
        inner.removeIf(run -> size - run.size() > MAX_WRAPPING && chain.stream().anyMatch(call -> call == run.call()));
    }

    private List<Site> chainTo(@Nullable Site call) {
        List<Site> chain = call == null ? List.of() : chains.get(call);
        if (chain == null) {
            chain = new ArrayList<>(chainTo(requireNonNull(call).caller()));
            chain.add(call);
            chains.put(call, chain);
        }
        return chain;
    }

    private static @Nullable List<Site> shared(@Nullable List<Site> first, @Nullable List<Site> second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        int length = sharedLength(first, second);
        return length == first.size() ? first : first.subList(0, length);
    }

    private static int sharedLength(List<Site> first, List<Site> second) {
        int length = Math.min(first.size(), second.size());
        while (length > 0 && first.get(length - 1) != second.get(length - 1)) {
            length--;
        }
        return length;
    }
}
