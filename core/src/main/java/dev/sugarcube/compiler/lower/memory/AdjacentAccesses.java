package dev.sugarcube.compiler.lower.memory;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.analysis.BaseOffset;
import dev.sugarcube.compiler.analysis.Divisibility;
import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Finds runs of accesses to adjacent elements of a buffer or a shared array that can become one aligned vector access. */
final class AdjacentAccesses {
    /**
     * Loads that can all move up to the first of them, or stores that can all move down to the last.
     *
     * @param lanes in the order of their elements
     * @param anchor the one of them that stays where it is
     */
    record Run(Memory memory, BaseOffset start, List<Stmt> lanes, Stmt anchor) {}

    /** The indices of a stream's accesses are the sum of its terms, and of a constant for each. */
    private record Stream(Memory memory, List<Value> terms, boolean writes) {}

    private static final int MAX_DEPTH = 4;

    private final boolean buffersOverlap;
    private final Function<Memory, List<Integer>> widths;
    private final Kernel kernel;
    private final Set<Memory> atomic;
    private @Nullable Divisibility multiples;

    /** By displacement, in the order of the code. */
    private final Map<Stream, SequencedMap<Long, Stmt>> pending = new LinkedHashMap<>();

    /** The run that each load or store is a part of. */
    final IdentityHashMap<Stmt, Run> runs = new IdentityHashMap<>();

    /** The runs are aligned if these hold, and each buffer starts at a multiple of its number of lanes. */
    final Set<Divisibility.Condition> conditions = new LinkedHashSet<>();

    final Map<Buffer, Integer> alignments = new LinkedHashMap<>();

    AdjacentAccesses(Kernel kernel, Function<Memory, List<Integer>> widths) {
        this.kernel = kernel;
        this.buffersOverlap = kernel.buffersOverlap();
        this.widths = widths;
        // WGSL cannot declare one buffer both as atomics and as vectors.
        this.atomic = kernel.atomicMemories();
        region(kernel.body());
    }

    private void region(List<Stmt> region) {
        for (Stmt stmt : region) {
            switch (stmt) {
                case Let(var _, Load(var memory, var index), var _) -> access(stmt, memory, index, false);
                case Store(var memory, var index, var _, var _) -> access(stmt, memory, index, true);
                case Let(var _, var expr, var _) when expr.isPure() || expr instanceof Get -> {}
                case Assign _ -> {}
                default -> {
                    close(_ -> true);
                    stmt.regions().forEach(this::region);
                }
            }
        }
        close(_ -> true);
    }

    private void access(Stmt stmt, Memory memory, Value index, boolean writes) {
        if (!(memory instanceof Buffer) && widths.apply(memory).isEmpty()) {
            return;
        }
        List<Value> terms = new ArrayList<>();
        long displacement = split(index, terms, MAX_DEPTH);
        Stream own = new Stream(memory, terms, writes);
        boolean repeats = pending.containsKey(own) && pending.get(own).containsKey(displacement);
        close(other ->
                (writes || other.writes()) && mayOverlap(memory, other.memory()) && (repeats || !other.equals(own)));
        pending.computeIfAbsent(own, _ -> new LinkedHashMap<>()).putIfAbsent(displacement, stmt);
    }

    /** Returns the constant of a sum. A function of row and column has it in an inner sum, as in {@code a + (b + 1)}. */
    private static long split(Value index, List<Value> terms, int depth) {
        BaseOffset at = BaseOffset.of(index);
        if (depth > 0 && at.base().definition() instanceof Binary(var op, var left, var right) && op == BinaryOp.ADD) {
            return at.displacement() + split(left, terms, depth - 1) + split(right, terms, depth - 1);
        }
        terms.add(at.base());
        return at.displacement();
    }

    private boolean mayOverlap(Memory one, Memory other) {
        return one.equals(other) || (buffersOverlap && one instanceof Buffer && other instanceof Buffer);
    }

    private void close(Predicate<Stream> conflicts) {
        for (Stream stream : pending.keySet().stream().filter(conflicts).toList()) {
            SequencedMap<Long, Stmt> accesses = requireNonNull(pending.remove(stream));
            if (accesses.size() > 1 && !atomic.contains(stream.memory())) {
                widths.apply(stream.memory()).forEach(width -> gather(stream, accesses, width));
            }
        }
    }

    /** Takes the whole runs of one width out of the accesses. */
    private void gather(Stream stream, SequencedMap<Long, Stmt> accesses, int width) {
        for (long first : List.copyOf(accesses.keySet())) {
            List<Long> wanted = LongStream.range(first, first + width).boxed().toList();
            if (first % width != 0 || !accesses.keySet().containsAll(wanted)) {
                continue;
            }
            multiples = multiples != null ? multiples : new Divisibility(kernel);
            Set<Divisibility.Condition> needed = multiples.conditions(stream.terms(), width);
            if (needed == null) {
                return;
            }
            List<Long> inOrder =
                    accesses.keySet().stream().filter(wanted::contains).toList();
            Stmt anchor = requireNonNull(accesses.get(stream.writes() ? inOrder.getLast() : inOrder.getFirst()));
            List<Stmt> lanes = wanted.stream().map(accesses::remove).toList();
            BaseOffset own = BaseOffset.of(requireNonNull(Access.of(anchor)).index());
            long anchorLane = (stream.writes() ? inOrder.getLast() : inOrder.getFirst()) - first;
            Run run = new Run(
                    stream.memory(), new BaseOffset(own.base(), own.displacement() - anchorLane), lanes, anchor);
            lanes.forEach(lane -> runs.put(lane, run));
            conditions.addAll(needed);
            if (stream.memory() instanceof Buffer buffer) {
                alignments.merge(buffer, width, Math::max);
            }
        }
    }
}
