package dev.sugarcube.compiler.ir;

/** What an {@link Expr.Atomic} does to an element. All but the first and the last take one value. */
public enum AtomicOp {
    GET,
    EXCHANGE,
    ADD,
    MIN,
    MAX,
    AND,
    OR,
    XOR,
    /** Takes the expected value, whose bits are compared, and then the new one. It never fails spuriously. */
    COMPARE_AND_EXCHANGE;

    public int arity() {
        return this == GET ? 0 : this == COMPARE_AND_EXCHANGE ? 2 : 1;
    }
}
