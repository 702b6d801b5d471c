package dev.sugarcube.generator;

import static dev.sugarcube.generator.Dice.choice;

import java.util.List;
import java.util.function.Supplier;

/**
 * Writes array accesses in the shapes that range analysis reasons about. Safe shapes have near misses, off by one or
 * open to overflow, whose checks the compiler has to keep.
 */
final class Accesses {
    private final Draft draft;

    Accesses(Draft draft) {
        this.draft = draft;
    }

    String read(Primitive type, Scope scope) {
        Scope.ArrayVariable array = readable(type, scope);
        if (draft.dice.percent(60)) {
            return element(array, scope);
        }
        Guarded access = guarded(array, scope);
        return "(%s ? %s : %s)".formatted(access.guard(), access.element(), draft.expressions.of(type, scope, 0));
    }

    /** Writes a statement that adds an element to the hash, if a guard lets it. */
    String guardedRead(Scope scope) {
        Primitive type = scope.inLambda
                ? draft.dice.type()
                : draft.dice.pick(scope.arrays).type();
        Guarded access = guarded(readable(type, scope), scope);
        return "if (" + access.guard() + ") " + Statements.braces(Statements.mix(type, access.element()));
    }

    String element(Scope.ArrayVariable array, Scope scope) {
        return array.name() + "[" + (draft.takeHazard(20) ? unsafeIndex(array, scope) : safeIndex(array, scope)) + "]";
    }

    /** Writes a statement whose check must stay, for a kernel that has yet to place its hazard. */
    String unsafeRead(Scope scope) {
        Scope.ArrayVariable array = readable(draft.dice.type(), scope);
        return Statements.mix(array.type(), array.name() + "[" + unsafeIndex(array, scope) + "]");
    }

    Scope.ArrayVariable readable(Primitive type, Scope scope) {
        List<Scope.ArrayVariable> local = scope.arrays(type);
        if (!scope.inLambda || (!local.isEmpty() && draft.dice.percent(60))) {
            return draft.dice.pick(local);
        }
        return draft.dice.percent(60) ? draft.fullInput(type) : draft.shortInput(type);
    }

    private String safeIndex(Scope.ArrayVariable array, Scope scope) {
        Dice dice = draft.dice;
        int length = array.leastLength();
        List<Scope.Counter> fitting = scope.counters.stream()
                .filter(counter -> counter.most() < length)
                .toList();
        return dice.choose(
                choice(fitting.isEmpty() ? 0 : 8, () -> affine(dice.pick(fitting), length - 1)),
                choice(
                        fitting.isEmpty() ? 0 : 2,
                        () -> array.name() + ".length - 1 - "
                                + dice.pick(fitting).name()),
                choice(1, () -> String.valueOf(dice.below(length))),
                choice(2, () -> anyInt(scope) + " & " + (Integer.highestOneBit(length) - 1)),
                choice(2, () -> "(%s >>> 1) %% %s.length".formatted(anyInt(scope), array.name())),
                choice(1, () -> "Math.abs(%s %% %s.length)".formatted(anyInt(scope), array.name())),
                choice(1, () -> "Math.floorMod(%s, %s.length)".formatted(anyInt(scope), array.name())),
                choice(2, () -> "Math.min(Math.max(%s, 0), %s.length - 1)".formatted(anyInt(scope), array.name())));
    }

    private String unsafeIndex(Scope.ArrayVariable array, Scope scope) {
        Dice dice = draft.dice;
        int length = array.leastLength();
        Supplier<Scope.Counter> counter = () -> dice.pick(scope.counters);
        int ifCounter = scope.counters.isEmpty() ? 0 : 1;
        return dice.choose(
                choice(4 * ifCounter, () -> endingAt(counter.get(), length)),
                choice(ifCounter, () -> counter.get().name() + " - 1"),
                choice(
                        ifCounter,
                        () -> array.name() + ".length - " + counter.get().name()),
                choice(
                        ifCounter,
                        () -> "%s * 0x40000000 / 0x40000000"
                                .formatted(counter.get().name())),
                choice(1, () -> anyInt(scope) + " & " + (2 * Integer.highestOneBit(length) - 1)),
                choice(1, () -> "%s %% %s.length".formatted(anyInt(scope), array.name())),
                choice(1, () -> "Math.abs(%s << 30) %% %s.length".formatted(anyInt(scope), array.name())),
                choice(1, () -> "Math.min(Math.max(%s, 0), %s.length)".formatted(anyInt(scope), array.name())),
                choice(1, () -> "Math.min((byte) %s, %s.length - 1)".formatted(anyInt(scope), array.name())));
    }

    /** Writes {@code counter * stride + offset}, between zero and {@code last}, and often reaching it. */
    private String affine(Scope.Counter counter, int last) {
        int stride = draft.dice.between(1, Math.min(3, Math.max(1, last / Math.max(1, counter.most()))));
        int slack = last - stride * counter.most();
        int offset = draft.dice.percent(40) ? slack : draft.dice.between(0, Math.min(slack, 3));
        return counter.name() + (stride == 1 ? "" : " * " + stride) + (offset == 0 ? "" : " + " + offset);
    }

    private String endingAt(Scope.Counter counter, int last) {
        return counter.most() <= last ? counter.name() + " + " + (last - counter.most()) : counter.name();
    }

    private record Guarded(String guard, String element) {}

    /** In the templates, {@code #} is an {@code int} variable and {@code @} the array's length. */
    private record Shape(String guard, String index) {}

    private static final List<Shape> SAFE = List.of(
            new Shape("# >= 0 && # < @", "#"),
            new Shape("# > 0 && # <= @", "# - 1"),
            new Shape("!(# < -1 || # >= @ - 1)", "# + 1"),
            new Shape("# * 3 + 1 >= 0 && @ > # * 3 + 1", "# * 3 + 1"),
            new Shape("0 <= # && # / 2 < @", "# / 2"),
            new Shape("# < 0 && # >= -@", "@ + #"));

    private static final List<Shape> UNSAFE = List.of(
            new Shape("# >= 0 && # <= @", "#"),
            new Shape("# >= 0 && # < @", "# - 1"),
            new Shape("# >= 0 && # < @", "# + 1"),
            new Shape("# >= 0 || # < @", "#"),
            new Shape("# >= 0 && # + 0x7ffffffe < @", "# + 0x7ffffffe"),
            new Shape("# >= 0 && # * 0x20000000 < @", "# * 0x20000000"));

    private Guarded guarded(Scope.ArrayVariable array, Scope scope) {
        Dice dice = draft.dice;
        String variable = dice.pick(scope.variables(Primitive.INT)).name();
        Shape shape = dice.pick(draft.takeHazard(20) ? UNSAFE : SAFE);
        if (scope.inLambda && array.leastLength() >= draft.items && dice.percent(40) && SAFE.contains(shape)) {
            // Half of each bound goes unsaid: it follows from the size of the launch.
            variable = "i";
            shape = dice.pick(List.of(new Shape("# > 0", "# - 1"), new Shape("# + 2 < @", "# + 2")));
        }
        String length = array.name() + ".length";
        return new Guarded(
                shape.guard().replace("#", variable).replace("@", length),
                array.name() + "[" + shape.index().replace("#", variable).replace("@", length) + "]");
    }

    private String anyInt(Scope scope) {
        return draft.expressions.of(Primitive.INT, scope, draft.dice.percent(25) ? 1 : 0);
    }
}
