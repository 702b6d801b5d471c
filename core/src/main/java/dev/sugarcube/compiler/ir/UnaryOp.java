package dev.sugarcube.compiler.ir;

public enum UnaryOp {
    NOT,
    NEGATE,
    /** This and the next three take ints only. */
    BIT_COUNT,
    LEADING_ZEROS,
    TRAILING_ZEROS,
    REVERSE_BITS,
    /** This and the rest take floats only. */
    ABS,
    FLOOR,
    CEIL,
    RINT;

    public boolean countsBits() {
        return this == BIT_COUNT || this == LEADING_ZEROS || this == TRAILING_ZEROS;
    }
}
