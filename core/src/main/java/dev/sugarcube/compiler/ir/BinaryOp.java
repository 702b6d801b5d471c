package dev.sugarcube.compiler.ir;

/** Both operands and the result share one type, except that a shift's distance is always an int. */
public enum BinaryOp {
    ADD,
    SUBTRACT,
    MULTIPLY,
    /** An integer divisor must not be zero. */
    DIVIDE,
    REMAINDER,
    /** This and the next take integers only. */
    DIVIDE_UNSIGNED,
    REMAINDER_UNSIGNED,
    MIN,
    MAX,
    AND,
    OR,
    XOR,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    SHIFT_RIGHT_UNSIGNED;

    public boolean isShift() {
        return this == SHIFT_LEFT || this == SHIFT_RIGHT || this == SHIFT_RIGHT_UNSIGNED;
    }

    public boolean isLogic() {
        return this == AND || this == OR || this == XOR;
    }

    public boolean isDivision() {
        return this == DIVIDE || this == REMAINDER || isUnsignedDivision();
    }

    public boolean isUnsignedDivision() {
        return this == DIVIDE_UNSIGNED || this == REMAINDER_UNSIGNED;
    }
}
