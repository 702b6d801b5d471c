package dev.sugarcube.compiler.ir;

/** An operation on numbers that some targets compute by a routine. Most give their operands' type. */
public enum MathFunction {
    SQRT("sqrt", 1),
    FMA("fma", 3),
    EXP("exp", 1),
    EXPM1("expm1", 1),
    LOG("log", 1),
    LOG10("log10", 1),
    LOG1P("log1p", 1),
    POW("pow", 2),
    CBRT("cbrt", 1),
    HYPOT("hypot", 2),
    SIN("sin", 1),
    COS("cos", 1),
    TAN("tan", 1),
    ASIN("asin", 1),
    ACOS("acos", 1),
    ATAN("atan", 1),
    ATAN2("atan2", 2),
    SINH("sinh", 1),
    COSH("cosh", 1),
    TANH("tanh", 1),
    /** Only for floats, and only on a GPU. */
    ERF("erf", 1),
    /** The float that the low 16 bits of an int stand for. */
    FROM_HALF("float16ToFloat", 1),
    /** An int whose low 16 bits are the nearest half. */
    TO_HALF("floatToFloat16", 1),
    /** This and the next two are the methods of {@code ByteMath}, on ints. */
    DOT("dot", 3),
    DOT_UNSIGNED("dotUnsigned", 3),
    DOT_MIXED("dotMixed", 3),

    /** A GPU's own instructions, with the error that its specification allows. */
    HARDWARE_DIVIDE("divide", 2),
    HARDWARE_INVERSE_SQRT("inverseSqrt", 1),
    HARDWARE_MULTIPLY_ADD("multiplyAdd", 3),
    HARDWARE_NEGATE("negate", 1),
    HARDWARE_MIN("min", 2),
    HARDWARE_MAX("max", 2),
    HARDWARE_SQRT("sqrt", 1),
    HARDWARE_EXP2("exp2", 1),
    HARDWARE_LOG2("log2", 1),
    HARDWARE_SIN("sin", 1),
    HARDWARE_COS("cos", 1);

    private final String javaName;
    private final int arity;

    MathFunction(String javaName, int arity) {
        this.javaName = javaName;
        this.arity = arity;
    }

    /** The name of the method in {@code Math}, or for a hardware instruction in {@code Hardware}. */
    public String javaName() {
        return javaName;
    }

    public int arity() {
        return arity;
    }

    public boolean takes(Type operand) {
        return (this == FROM_HALF || isByteDot())
                ? operand == Type.I32
                : this == TO_HALF ? operand == Type.F32 : operand.isFloat();
    }

    public Type resultFor(Type operand) {
        return this == FROM_HALF ? Type.F32 : this == TO_HALF ? Type.I32 : operand;
    }

    public boolean convertsHalves() {
        return this == FROM_HALF || this == TO_HALF;
    }

    public boolean isByteDot() {
        return this == DOT || this == DOT_UNSIGNED || this == DOT_MIXED;
    }

    public boolean isHardware() {
        return name().startsWith("HARDWARE_");
    }
}
