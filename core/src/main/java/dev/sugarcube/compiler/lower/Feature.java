package dev.sugarcube.compiler.lower;

import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.lower.arithmetic.ExpandByteDots;
import dev.sugarcube.compiler.lower.arithmetic.SplitLongs;
import dev.sugarcube.compiler.lower.memory.CarryLongSums;
import dev.sugarcube.compiler.lower.memory.LowerAtomics;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A type or an operation that some devices lack. */
public enum Feature {
    /** Never missed: {@link SplitLongs} takes its place. */
    LONG("64-bit integers"),
    /** Only with {@link #LONG}, since the routines for doubles work on their bits. */
    DOUBLE("double"),
    BYTE_ARRAYS("arrays of byte or boolean"),
    SHORT_ARRAYS("arrays of short or char"),
    LONG_ATOMICS(
            "atomics on longs or doubles", "use ints or floats, or only add to longs and leave the results unused"),
    SUBGROUP_BARRIERS("subgroup barriers", "use item.barrier() or a shuffle"),
    /** Never missed: a loop of {@link LowerAtomics} takes its place. */
    NATIVE_FLOAT_ATOMICS("an atomic addition of floats"),
    /** Likewise. */
    NATIVE_DOUBLE_ATOMICS("an atomic addition of doubles"),
    /** Never missed: {@link ExpandByteDots} takes its place. */
    NATIVE_BYTE_DOTS("a dot product of bytes");

    private final String description;
    private final String alternative;

    Feature(String description) {
        this(description, "use int and float (1.0f, FloatMath)");
    }

    Feature(String description, String alternative) {
        this.description = description;
        this.alternative = alternative;
    }

    /** Refuses a kernel at its first use of a feature that is not among those given. */
    public static void require(Kernel kernel, Set<Feature> available) {
        Set<Memory> carried = available.contains(LONG_ATOMICS) ? Set.of() : CarryLongSums.buffersIn(kernel);
        Regions.forEachThroughCalls(kernel.body(), stmt -> {
            Set<Feature> used = EnumSet.noneOf(Feature.class);
            Stream.concat(stmt.operands().stream(), stmt.defined().stream())
                    .forEach(value -> used.addAll(of(Element.of(value.type() == Type.BOOL ? Type.I32 : value.type()))));
            Access access = Access.of(stmt);
            used.addAll(access == null ? List.of() : of(access.memory().element()));
            if (stmt instanceof Let(var _, Atomic atomic, var _)
                    && atomic.type().bits() == Long.SIZE) {
                used.addAll(carried.contains(atomic.memory()) ? List.of() : List.of(LONG_ATOMICS));
            } else if (stmt instanceof Barrier barrier && barrier.scope() == Scope.SUBGROUP) {
                used.add(SUBGROUP_BARRIERS);
            }
            used.removeAll(available);
            if (!used.isEmpty()) {
                Feature missing = used.iterator().next();
                Site site = switch (stmt) {
                    case Let let -> let.site();
                    case Store store -> store.site();
                    case Invoke call -> call.site();
                    case Barrier barrier -> barrier.site();
                    default -> Site.GENERATED;
                };
                throw new Diagnostic(
                                "The kernel uses " + missing.description + ", which this device lacks",
                                site.equals(Site.GENERATED) ? kernel.site() : site,
                                missing.alternative + ", or open another device, such as \"cpu\".")
                        .toRefusal();
            }
        });
    }

    private static List<Feature> of(Element element) {
        return switch (element) {
            case BOOLEAN, BYTE -> List.of(BYTE_ARRAYS);
            case SHORT, CHAR -> List.of(SHORT_ARRAYS);
            case DOUBLE -> List.of(DOUBLE);
            case INT, LONG, FLOAT -> List.of();
        };
    }
}
