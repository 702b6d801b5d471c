package dev.sugarcube.ir;

public enum UnaryOp {
    NOT,
    NEGATE,
    /** This and the rest take floats only. */
    ABS,
    FLOOR,
    CEIL,
    RINT
}
