package dev.sugarcube.compiler.ir;

/** The type of a value. As on the JVM's stack, integers narrower than {@code int} exist only in memory. */
public enum Type {
    BOOL,
    I32,
    I64,
    F32,
    F64;

    public boolean isFloat() {
        return this == F32 || this == F64;
    }

    public boolean isInteger() {
        return this == I32 || this == I64;
    }

    public int bits() {
        return switch (this) {
            case BOOL -> 1;
            case I32, F32 -> 32;
            case I64, F64 -> 64;
        };
    }

    /** The integer type that holds this type's bits. */
    public Type asInteger() {
        return bits() == 64 ? I64 : I32;
    }
}
