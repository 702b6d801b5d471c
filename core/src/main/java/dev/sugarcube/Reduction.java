package dev.sugarcube;

/** How a {@link Subgroup} combines its items' values. Each is Java's operator, or its method of {@link Math}. */
public enum Reduction {
    SUM,
    PRODUCT,
    MIN,
    MAX,
    /** Like {@link #OR} and {@link #XOR}, it takes only ints and longs. */
    AND,
    OR,
    XOR;

    private static final String INTEGERS_ONLY = "AND, OR and XOR take only ints and longs";

    int apply(int a, int b) {
        return switch (this) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
        };
    }

    long apply(long a, long b) {
        return switch (this) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
        };
    }

    float apply(float a, float b) {
        return switch (this) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND, OR, XOR -> throw new IllegalArgumentException(INTEGERS_ONLY);
        };
    }

    double apply(double a, double b) {
        return switch (this) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case AND, OR, XOR -> throw new IllegalArgumentException(INTEGERS_ONLY);
        };
    }

    /** The result for no values, given the extremes of their type. */
    <T> T identity(T zero, T one, T least, T greatest, T allBits) {
        return switch (this) {
            case SUM, OR, XOR -> zero;
            case PRODUCT -> one;
            case MIN -> greatest;
            case MAX -> least;
            case AND -> allBits;
        };
    }
}
