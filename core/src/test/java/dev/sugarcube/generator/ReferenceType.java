package dev.sugarcube.generator;

/** The types of a random kernel's references, which {@link Model} declares. Only a box may be null. */
enum ReferenceType {
    POINT("Point", "Model.digest(%s)"),
    CELL("Cell", "Model.digest(%s)"),
    SHAPE("Shape", "%s.size()"),
    OPERATOR("IntUnaryOperator", "%s.applyAsInt(3)"),
    BOX("Integer", "(%1$s == null ? 5 : %1$s)"),
    /** This and the next have two elements. */
    INTS("int[]", "(3 * %1$s[0] + %1$s[1])"),
    CELLS("Cell[]", "(3 * %1$s[0].count + %1$s[1].count)");

    private final String source;
    private final String digest;

    ReferenceType(String source, String digest) {
        this.source = source;
        this.digest = digest;
    }

    /** Returns an {@code int} expression that depends on the object in a variable. */
    String digest(String variable) {
        return digest.formatted(variable);
    }

    @Override
    public String toString() {
        return source;
    }
}
