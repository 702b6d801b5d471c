package dev.sugarcube.compiler.ir.matrix;

/** How the elements of a matrix lie in memory, and how exactly they are multiplied. */
@SuppressWarnings("EnumOrdinal") // The codes never leave the compiler.
public enum MatrixFormat {
    HALF,
    BFLOAT16,
    /** Floats, of which a product may use only 11 bits. */
    TF32,
    FLOAT;

    public static MatrixFormat of(int code) {
        return values()[code];
    }

    /** What stands for it among the operands of a tile step. */
    public int code() {
        return ordinal();
    }

    public boolean isNarrow() {
        return this == HALF || this == BFLOAT16;
    }

    public int bytes() {
        return isNarrow() ? Short.BYTES : Float.BYTES;
    }

    /** How many elements a word of 32 bits holds. */
    public int perWord() {
        return Integer.BYTES / bytes();
    }
}
