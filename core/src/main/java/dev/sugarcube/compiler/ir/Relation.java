package dev.sugarcube.compiler.ir;

/** A comparison. As in Java, a NaN makes all but {@link #NOT_EQUAL} false. */
public enum Relation {
    EQUAL,
    NOT_EQUAL,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL,
    UNSIGNED_LESS,
    UNSIGNED_GREATER_OR_EQUAL;

    /** The relation that holds between integers when this one does not. */
    public Relation negated() {
        return switch (this) {
            case EQUAL -> NOT_EQUAL;
            case NOT_EQUAL -> EQUAL;
            case LESS -> GREATER_OR_EQUAL;
            case LESS_OR_EQUAL -> GREATER;
            case GREATER -> LESS_OR_EQUAL;
            case GREATER_OR_EQUAL -> LESS;
            case UNSIGNED_LESS -> UNSIGNED_GREATER_OR_EQUAL;
            case UNSIGNED_GREATER_OR_EQUAL -> UNSIGNED_LESS;
        };
    }

    public boolean isUnsigned() {
        return this == UNSIGNED_LESS || this == UNSIGNED_GREATER_OR_EQUAL;
    }

    public boolean holds(long left, long right) {
        return switch (this) {
            case EQUAL -> left == right;
            case NOT_EQUAL -> left != right;
            case LESS -> left < right;
            case LESS_OR_EQUAL -> left <= right;
            case GREATER -> left > right;
            case GREATER_OR_EQUAL -> left >= right;
            case UNSIGNED_LESS -> Long.compareUnsigned(left, right) < 0;
            case UNSIGNED_GREATER_OR_EQUAL -> Long.compareUnsigned(left, right) >= 0;
        };
    }
}
