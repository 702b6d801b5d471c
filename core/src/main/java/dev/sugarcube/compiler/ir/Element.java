package dev.sugarcube.compiler.ir;

/** A Java primitive type as it lies in memory. */
public enum Element {
    BOOLEAN(boolean.class, Type.I32, 1),
    BYTE(byte.class, Type.I32, 1),
    SHORT(short.class, Type.I32, 2),
    CHAR(char.class, Type.I32, 2),
    INT(int.class, Type.I32, 4),
    LONG(long.class, Type.I64, 8),
    FLOAT(float.class, Type.F32, 4),
    DOUBLE(double.class, Type.F64, 8);

    private final Class<?> javaType;
    private final Type type;
    private final int bytes;

    Element(Class<?> javaType, Type type, int bytes) {
        this.javaType = javaType;
        this.type = type;
        this.bytes = bytes;
    }

    public static Element of(Class<?> primitive) {
        for (Element element : values()) {
            if (element.javaType == primitive) {
                return element;
            }
        }
        throw new IllegalArgumentException("Not a primitive type: " + primitive);
    }

    /** The element that holds every value of the type. */
    public static Element of(Type type) {
        return switch (type) {
            case BOOL -> BOOLEAN;
            case I32 -> INT;
            case I64 -> LONG;
            case F32 -> FLOAT;
            case F64 -> DOUBLE;
        };
    }

    public Class<?> javaType() {
        return javaType;
    }

    /** The type of a loaded element. */
    public Type type() {
        return type;
    }

    public int bytes() {
        return bytes;
    }

    /** Whether a load fills the upper bits with the sign, not with zeros. */
    public boolean isSigned() {
        return this != BOOLEAN && this != CHAR;
    }

    /** Prints a value, given as the bits of a {@link Constant}, as Java's string concatenation would. */
    public String format(long bits) {
        return switch (this) {
            case BOOLEAN -> String.valueOf((int) bits != 0);
            case CHAR -> String.valueOf((char) bits);
            case BYTE, SHORT, INT -> String.valueOf((int) bits);
            case LONG -> String.valueOf(bits);
            case FLOAT -> String.valueOf(Float.intBitsToFloat((int) bits));
            case DOUBLE -> String.valueOf(Double.longBitsToDouble(bits));
        };
    }
}
