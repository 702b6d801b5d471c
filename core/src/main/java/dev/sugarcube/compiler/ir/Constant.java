package dev.sugarcube.compiler.ir;

/**
 * A value known at compile time.
 *
 * @param bits an integer's value, or a float's raw bits; 32-bit types are sign-extended
 */
public record Constant(Type type, long bits) implements Value {
    public static final Constant TRUE = new Constant(Type.BOOL, 1);
    public static final Constant FALSE = new Constant(Type.BOOL, 0);

    public Constant {
        bits = type.bits() == 32 ? (int) bits : bits;
    }

    public static Constant of(boolean value) {
        return value ? TRUE : FALSE;
    }

    public static Constant of(int value) {
        return new Constant(Type.I32, value);
    }

    public static Constant of(long value) {
        return new Constant(Type.I64, value);
    }

    public static Constant of(float value) {
        return new Constant(Type.F32, Float.floatToRawIntBits(value));
    }

    public static Constant of(double value) {
        return new Constant(Type.F64, Double.doubleToRawLongBits(value));
    }

    /** The nearest value of a float type. */
    public static Constant ofFloat(Type type, double value) {
        return type == Type.F32 ? of((float) value) : of(value);
    }

    /** The value of a boxed primitive as the JVM's stack holds it, so a boolean is an int. */
    public static Constant ofBoxed(Object boxed) {
        return switch (boxed) {
            case Boolean value -> of(value ? 1 : 0);
            case Character value -> of((int) value);
            case Long value -> of(value.longValue());
            case Float value -> of(value.floatValue());
            case Double value -> of(value.doubleValue());
            default -> of(((Number) boxed).intValue());
        };
    }

    public static Constant zero(Type type) {
        return new Constant(type, 0);
    }

    /** The value of a constant of either float type. */
    public double asDouble() {
        return type == Type.F32 ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }

    @Override
    public String toString() {
        boolean isNaN = type.isFloat() && Double.isNaN(asDouble());
        String number =
                isNaN ? "NaN:" + Long.toHexString(bits) : Element.of(type).format(bits);
        return number + (type == Type.F32 ? "f" : type == Type.I64 ? "L" : "");
    }
}
