package dev.sugarcube.compiler.ir;

import dev.sugarcube.compiler.ir.source.Site;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What one item of a launch does.
 *
 * @param site where the user's lambda or method starts
 * @param buffersOverlap whether a written buffer shares some memory with another buffer
 */
public record Kernel(Site site, Shape shape, boolean buffersOverlap, List<Stmt> body) {
    public Kernel withBody(List<Stmt> newBody) {
        return new Kernel(site, shape, buffersOverlap, newBody);
    }

    public int dimensions() {
        return shape.dimensions();
    }

    /** Those that the body reaches, each after those that it calls. */
    public List<Subroutine> subroutines() {
        return Regions.subroutines(body);
    }

    /** The bodies of the {@link #subroutines}, and last its own. */
    public List<List<Stmt>> bodies() {
        return Stream.concat(subroutines().stream().map(Subroutine::body), Stream.of(body))
                .toList();
    }

    /** A copy with other {@link #bodies}. Each must define the temps that its subroutine returns. */
    public Kernel mapBodies(UnaryOperator<List<Stmt>> change) {
        Map<Subroutine, Subroutine> changed = new HashMap<>();
        Function<Stmt, List<Stmt>> link = stmt -> List.of(
                stmt instanceof Stmt.Invoke(var results, var callee, var arguments, var at)
                        ? new Stmt.Invoke(results, changed.getOrDefault(callee, callee), arguments, at)
                        : stmt);
        for (Subroutine subroutine : subroutines()) {
            changed.put(subroutine, subroutine.withBody(change.apply(Regions.replace(subroutine.body(), link))));
        }
        return withBody(change.apply(changed.isEmpty() ? body : Regions.replace(body, link)));
    }

    /** Whether the body or a subroutine has such a statement, at any depth. */
    public boolean has(Predicate<Stmt> test) {
        return has(body, test, new HashSet<>());
    }

    private static boolean has(List<Stmt> region, Predicate<Stmt> test, Set<Subroutine> seen) {
        return Regions.any(
                region,
                stmt -> test.test(stmt)
                        || (stmt instanceof Stmt.Invoke call
                                && seen.add(call.callee())
                                && has(call.callee().body(), test, seen)));
    }

    /** The same for an expression. */
    public boolean computes(Predicate<Expr> test) {
        return has(stmt -> stmt instanceof Stmt.Let let && test.test(let.expr()));
    }

    public boolean hasTileSteps() {
        return Regions.any(body, Stmt.TileStep.class::isInstance);
    }

    /** The scalars that the body reads, by index. */
    public List<Scalar> scalars() {
        Set<Scalar> used = new TreeSet<>(Comparator.comparingInt(Scalar::index));
        Regions.forEach(body, stmt -> {
            if (stmt instanceof Stmt.Invoke call) {
                call.callee().inputs().stream()
                        .filter(Scalar.class::isInstance)
                        .forEach(scalar -> used.add((Scalar) scalar));
            }
            for (Value operand : stmt.operands()) {
                if (operand instanceof Scalar scalar) {
                    used.add(scalar);
                }
            }
        });
        return List.copyOf(used);
    }

    /** The buffers that the body touches, by index. */
    public List<Buffer> buffers() {
        Set<Buffer> used = new TreeSet<>(Comparator.comparingInt(Buffer::index));
        for (Access access : accesses()) {
            if (access.memory() instanceof Buffer buffer) {
                used.add(buffer);
            }
        }
        return List.copyOf(used);
    }

    /** The local arrays that the body touches, in order of first use. */
    public List<LocalArray> localArrays() {
        Set<LocalArray> used = new LinkedHashSet<>();
        for (Access access : accesses()) {
            if (access.memory() instanceof LocalArray array) {
                used.add(array);
            }
        }
        return List.copyOf(used);
    }

    /**
     * The private arrays that outlast a call: those that several {@link #bodies} touch, and those that a subroutine does not
     * clear. Any other belongs to its one body.
     */
    public Set<LocalArray> commonArrays() {
        Set<LocalArray> seen = new HashSet<>(Regions.localArrays(body));
        Set<LocalArray> common = new HashSet<>();
        for (Subroutine subroutine : subroutines()) {
            Regions.localArrays(subroutine.body()).stream()
                    .filter(array -> array.isPrivate() && !(seen.add(array) && array.isCleared()))
                    .forEach(common::add);
        }
        return common;
    }

    /** The memories that an atomic touches. */
    public Set<Memory> atomicMemories() {
        Set<Memory> atomic = new HashSet<>();
        accesses().stream()
                .filter(access -> access.reads() && access.writes())
                .forEach(access -> atomic.add(access.memory()));
        return atomic;
    }

    /** Whether anything that the kernel does may change what a buffer holds. */
    public Predicate<Buffer> changingBuffers() {
        Set<Memory> written = new HashSet<>();
        accesses().stream().filter(Access::writes).forEach(access -> written.add(access.memory()));
        return buffer -> buffersOverlap || written.contains(buffer);
    }

    /** Every access to memory, in order. */
    public List<Access> accesses() {
        List<Access> accesses = new ArrayList<>();
        Regions.forEachThroughCalls(body, stmt -> Access.allOf(stmt).forEach(accesses::add));
        return accesses;
    }

    /** What one item's own arrays take. */
    public long privateBytes() {
        return localArrays().stream()
                .filter(LocalArray::isPrivate)
                .mapToLong(array -> (long) array.length() * array.element().bytes())
                .sum();
    }
}
