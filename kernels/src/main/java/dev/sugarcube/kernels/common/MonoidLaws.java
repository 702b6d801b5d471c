package dev.sugarcube.kernels.common;

import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.RealType;
import org.jspecify.annotations.Nullable;

/** Tries a combiner on the host with a few numbers. That proves no law, but the usual mistakes show at once. */
record MonoidLaws<T extends Number>(Arguments arguments, ElementType<T> type, T identity, Operator<T> combiner) {
    /** Floats are associative only up to their rounding. */
    private static final double TOLERANCE = 1e-3;

    void require(boolean commutes) {
        T twice = combine(identity, identity);
        boolean areZeros = twice != null && twice.doubleValue() == 0 && identity.doubleValue() == 0;
        if (twice != null && !twice.equals(identity) && !areZeros) {
            throw notIdentity(arguments, identity, identity, twice);
        }
        // A long often packs two numbers, of which these would make no valid pair.
        if (identity instanceof Long) {
            return;
        }
        T one = type.cast(1);
        T two = type.cast(2);
        T started = combine(identity, two);
        if (differ(started, combine(started, identity))) {
            throw notIdentity(arguments, identity, started, combine(started, identity));
        }
        requireAssociative();
        if (commutes && differ(combine(one, two), combine(two, one))) {
            throw arguments.refusal(
                    "the combiner is not commutative: 1 and 2 make " + combine(one, two) + ", but 2 and 1 make "
                            + combine(two, one),
                    "use a scan, which keeps the order, and take its last element");
        }
    }

    void requireAssociative() {
        T leftFirst = combine(combine(type.cast(1), type.cast(2)), type.cast(3));
        T rightFirst = combine(type.cast(1), combine(type.cast(2), type.cast(3)));
        if (differ(leftFirst, rightFirst)) {
            throw arguments.refusal(
                    "the combiner is not associative: 1, 2 and 3 make " + leftFirst + " from the left and " + rightFirst
                            + " from the right",
                    "let it treat both arguments as partial results, and transform the elements before it");
        }
    }

    static <T> IllegalArgumentException notIdentity(
            Arguments arguments, T identity, @Nullable T value, @Nullable T result) {
        return arguments.refusal(
                identity + " is no identity, since combining " + value + " with it gives " + result,
                "pass the value that changes no other, and bring any starting value in afterwards");
    }

    /** Null if the combiner does not take the numbers. */
    private @Nullable T combine(@Nullable T left, @Nullable T right) {
        try {
            return left == null || right == null ? null : combiner.combine(left, right);
        } catch (RuntimeException | AssertionError _) {
            return null;
        }
    }

    private boolean differ(@Nullable T first, @Nullable T second) {
        if (first == null || second == null) {
            return false;
        }
        double a = first.doubleValue();
        double b = second.doubleValue();
        return Math.abs(a - b) > (type instanceof RealType ? TOLERANCE * Math.max(1, Math.abs(a)) : 0);
    }
}
