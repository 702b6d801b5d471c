package dev.sugarcube.compiler.lower.calls;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.ir.build.Underflow;
import dev.sugarcube.compiler.ir.print.SourceLines;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.lower.calls.InlinedCalls.Run;
import dev.sugarcube.compiler.lower.memory.ScalarizeArrays;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToIntFunction;

/**
 * Makes functions of the large methods that have several calls. The front end inlines them, so that each call has its own
 * proofs, updates and failures. Here the copies that are still alike become one again, innermost first. The like
 * parts of long {@link Chains} follow.
 */
public final class OutlineMethods extends Rewriter {
    /** In statements. */
    private static final int MIN_SIZE = 16;

    /**
     * A call costs a short method much, as it also keeps its neighbours from overlapping with it. So the further copies may have
     * this many statements over the square of the size: one of 250 is a function from two calls on, and one of 100 from sixteen.
     */
    public static final int ALLOWANCE = 14_000_000;

    /** About how many statements a call takes once {@link ShareCallees} has made it a jump. */
    private static final int JUMP_SIZE = 8;

    private record Replacement(MergedCopies function, Copy copy) {}

    /** By the first statement of each copy. */
    private final IdentityHashMap<Stmt, Replacement> replacements = new IdentityHashMap<>();

    private OutlineMethods(List<MergedCopies> functions) {
        functions.forEach(function -> function.copies.forEach(
                copy -> replacements.put(copy.run.stmts().getFirst(), new Replacement(function, copy))));
    }

    /** Takes a kernel that cannot fail and has no dead code. */
    public static Kernel apply(Kernel kernel, int allowance) {
        return apply(kernel, allowance, _ -> 0);
    }

    /** The same, before a pass that will add so many statements for each one. A long row of calls is divided too. */
    public static Kernel before(Kernel kernel, ToIntFunction<Stmt> growth) {
        return apply(kernel, ALLOWANCE, stmt -> stmt instanceof Stmt.Invoke ? JUMP_SIZE : growth.applyAsInt(stmt));
    }

    @SuppressWarnings("ReferenceEquality") // Nothing has been outlined.
    private static Kernel apply(Kernel kernel, int allowance, ToIntFunction<Stmt> growth) {
        Kernel result = kernel;
        for (List<MergedCopies> round = choose(result, allowance, growth);
                !round.isEmpty();
                round = choose(result, allowance, growth)) {
            result = new OutlineMethods(round).rewrite(result);
        }
        // Once its callers are merged, a function may have few calls left.
        return result == kernel ? kernel : InlineCalls.ofMethods(result, callee -> share(allowance, callee, growth));
    }

    /** Functions whose copies do not overlap. One that is bound to its caller's array waits until its callers are merged. */
    private static List<MergedCopies> choose(Kernel kernel, int allowance, ToIntFunction<Stmt> growth) {
        // Otherwise a call and its exits could be merged again without end.
        ToIntFunction<Stmt> ownGrowth = stmt -> stmt instanceof Stmt.Invoke ? 0 : growth.applyAsInt(stmt);
        List<MergedCopies> candidates = candidates(kernel, InlinedCalls.in(kernel, MIN_SIZE, ownGrowth), allowance);
        if (candidates.isEmpty()) {
            candidates = candidates(kernel, Chains.runsIn(kernel, growth), allowance);
        }
        if (candidates.stream().anyMatch(function -> !function.copies.getFirst().borrowsArray)) {
            candidates.removeIf(function -> function.copies.getFirst().borrowsArray);
        }
        List<MergedCopies> chosen = new ArrayList<>();
        BitSet taken = new BitSet();
        for (MergedCopies function : candidates) {
            List<Run> runs = function.copies.stream().map(copy -> copy.run).toList();
            if (runs.stream()
                    .allMatch(run ->
                            taken.get(run.start(), run.start() + run.size()).isEmpty())) {
                chosen.add(function);
            }
            runs.forEach(run -> taken.set(run.start(), run.start() + run.size()));
        }
        return chosen;
    }

    /** The smallest come first. */
    private static List<MergedCopies> candidates(Kernel kernel, List<Run> all, int allowance) {
        Map<Integer, List<Run>> bySize = new TreeMap<>();
        for (Run run : all) {
            bySize.computeIfAbsent(run.size(), _ -> new ArrayList<>()).add(run);
        }
        bySize.values().removeIf(runs -> !areTooMany(runs, allowance));
        List<MergedCopies> candidates = new ArrayList<>();
        // Tiles lie in registers, and their code is tuned as it is unrolled.
        if (bySize.isEmpty()
                || kernel.hasTileSteps()
                || kernel.localArrays().stream().anyMatch(LocalArray::isOfTile)) {
            return candidates;
        }
        Uses uses = Uses.in(kernel);
        Set<Memory> inRegisters = ScalarizeArrays.arraysIn(kernel);
        for (List<Run> runs : bySize.values()) {
            Map<List<Object>, List<Copy>> byForm = new LinkedHashMap<>();
            runs.stream()
                    .filter(run -> !isTuned(run) && !Regions.any(run.stmts(), stmt -> !Subroutine.mayHold(stmt)))
                    .map(run -> new Copy(run, uses, inRegisters))
                    .forEach(copy -> byForm.computeIfAbsent(copy.form, _ -> new ArrayList<>())
                            .add(copy));
            byForm.values().stream()
                    .filter(copies ->
                            areTooMany(copies.stream().map(copy -> copy.run).toList(), allowance))
                    .map(MergedCopies::new)
                    .filter(MergedCopies::isWorthwhile)
                    .forEach(candidates::add);
        }
        return candidates;
    }

    /** Whether the call is a ready kernel's, with none of the user's code on the way to it. It is unrolled on purpose. */
    private static boolean isTuned(Run run) {
        return run.inside().calls().stream()
                .map(StackTraceElement::getClassName)
                .allMatch(name -> SourceLines.isLibrary(name) || name.startsWith(Underflow.READY_KERNELS));
    }

    /** The copies that the launch stage makes of one call, to overlap them, count once. */
    private static boolean areTooMany(List<Run> runs, int allowance) {
        Set<Site> calls = Collections.newSetFromMap(new IdentityHashMap<>());
        runs.forEach(run -> calls.add(run.call()));
        int size = runs.getFirst().size();
        return (calls.size() - 1L) * size > share(allowance, size);
    }

    /** In statements as they are now. */
    private static int share(int allowance, Subroutine callee, ToIntFunction<Stmt> growth) {
        int size = Regions.size(callee.body());
        int grown = Run.sizeOf(callee.body(), growth);
        return size == 0 ? allowance : (int) ((long) share(allowance, grown) * size / grown);
    }

    private static int share(int allowance, int size) {
        return size == 0 ? allowance : allowance / size / size;
    }

    @Override
    public void append(List<Stmt> stmts) {
        for (int i = 0; i < stmts.size() && ir.isReachable(); ) {
            if (replacements.get(stmts.get(i)) instanceof Replacement(var function, var copy)) {
                function.call(ir, copy, this::value, this::callee, this::jump)
                        .forEach((temp, value) -> bind(List.of(temp), List.of(value)));
                i += copy.run.stmts().size();
            } else {
                stmt(stmts.get(i++));
            }
        }
    }

    private void jump(Stmt like, List<Value> values) {
        Label target = label(requireNonNull(Regions.target(like)));
        ir.add(like instanceof Break ? new Break(target, values) : new Continue(target, values));
    }
}
