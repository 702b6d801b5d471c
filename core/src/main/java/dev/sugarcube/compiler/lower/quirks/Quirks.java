package dev.sugarcube.compiler.lower.quirks;

import dev.sugarcube.compiler.lower.Pass;
import java.util.List;
import java.util.stream.Stream;

/**
 * The workarounds that a driver needs, one list for each. A pass that guards against what a specification allows, or
 * against a translator that every vendor is reached through, is no quirk: it belongs in the target's own list.
 *
 * <p>To add a quirk, write its pass in this package and add it to its driver's list. {@code QuirksTest} then asks for the
 * test that fails without it, and {@code PassSnapshotTest} for a small example.
 */
public record Quirks(List<Quirk> list) {
    /** The places in a target's list where quirks run, in order. */
    public enum Point {
        /** Float operations and divisions are still Java's. */
        BEFORE_MATH,
        /** Every operation is one instruction. */
        AFTER_MATH,
        /** Types and memory accesses are the target's. */
        BEFORE_LEAVING_SSA,
        /** Only variables, branches and loops are left. PTX keeps its jumps, and has no such point. */
        AFTER_STRUCTURING
    }

    public record Quirk(Point point, Pass pass) {}

    public static final Quirks NONE = of();

    public static final Quirks AMD = of();

    public static final Quirks APPLE = of();

    public static final Quirks INTEL = of();

    /** NVIDIA's back end, which takes PTX and shaders alike. */
    public static final Quirks NVIDIA_PTX = of(
            new Quirk(Point.BEFORE_MATH, Pass.of("HideLengths", HideLengths::apply)),
            new Quirk(Point.AFTER_MATH, Pass.of("HideNegations", HideNegations::apply)),
            new Quirk(Point.BEFORE_LEAVING_SSA, Pass.of("HideShifts", HideShifts::apply)));

    /** NVIDIA's shader compiler, and that back end. */
    public static final Quirks NVIDIA = of(
                    new Quirk(Point.AFTER_MATH, Pass.of("BranchOnUnsignedOrder", BranchOnUnsignedOrder::apply)),
                    new Quirk(Point.AFTER_MATH, Pass.of("HideLowBits", HideLowBits::apply)))
            .plus(NVIDIA_PTX);

    /** These faults lie in llvmpipe's own code generator, so Mesa's other drivers do not share them. */
    public static final Quirks LAVAPIPE = of(
            new Quirk(Point.BEFORE_LEAVING_SSA, Pass.of("VaryLoads", VaryLoads::apply)),
            new Quirk(Point.AFTER_STRUCTURING, Pass.of("HideExits", HideExits::apply)),
            new Quirk(Point.AFTER_STRUCTURING, Pass.of("LimitMaskDepth", HideExits::limitMaskDepth)));

    /** SPIR-V that is translated to Metal's language. A module with these goes without {@code NoContraction}. */
    public static final Quirks MOLTEN_VK = of(new Quirk(
            Point.BEFORE_LEAVING_SSA,
            Pass.of("RoundProducts", RoundProducts::apply).onlyIf((_, context) -> !context.takesAnyRounding())));

    private static Quirks of(Quirk... list) {
        return new Quirks(List.of(list));
    }

    public Quirks plus(Quirks others) {
        return new Quirks(Stream.concat(list.stream(), others.list.stream()).toList());
    }

    public boolean includes(Quirks others) {
        return list.containsAll(others.list);
    }

    /** How many statements the driver may add by inlining one subroutine, and still compile it in a second or two. */
    public int maxGrowth() {
        return includes(LAVAPIPE) ? 3000 : 20_000;
    }

    /** How many checks in a row make one piece of a long chain. */
    public int checksInPiece() {
        return includes(LAVAPIPE) ? 8 : 64;
    }

    public List<Pass> at(Point point) {
        return list.stream()
                .filter(quirk -> quirk.point == point)
                .map(Quirk::pass)
                .toList();
    }
}
