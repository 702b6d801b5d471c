package dev.sugarcube.compiler.ir.matrix;

/** How the elements of a matrix lie in memory, and how exactly they are multiplied. */
@SuppressWarnings("EnumOrdinal") // The codes never leave the compiler.
public enum MatrixFormat {
    HALF,
    BFLOAT16,
    /** Floats, of which a product may use only 11 bits. */
    TF32,
    FLOAT,
    E4M3,
    E5M2,
    BYTE,
    /** Only for sums, and the matrices that they are stored in. */
    INT,
    DOUBLE;

    public static MatrixFormat of(int code) {
        return values()[code];
    }

    /** What stands for it among the operands of a tile step. */
    public int code() {
        return ordinal();
    }

    /** Whether an element has 16 bits. */
    public boolean isNarrow() {
        return this == HALF || this == BFLOAT16;
    }

    public boolean isFloat8() {
        return this == E4M3 || this == E5M2;
    }

    public int bytes() {
        if (isFloat8() || this == BYTE) {
            return Byte.BYTES;
        }
        return isNarrow() ? Short.BYTES : this == DOUBLE ? Double.BYTES : Float.BYTES;
    }

    /** What its products are summed in. */
    public MatrixFormat sums() {
        return this == BYTE || this == INT ? INT : this == DOUBLE ? DOUBLE : FLOAT;
    }

    /** How many whole elements a word of 32 bits holds. */
    public int perWord() {
        return Integer.BYTES / bytes();
    }

    /** How many elements come before a word. */
    public int elementsIn(int words) {
        return this == DOUBLE ? words >>> 1 : words * perWord();
    }

    /** How many whole words come before an element. */
    public int wordsIn(int elements) {
        return this == DOUBLE ? 2 * elements : elements >>> Integer.numberOfTrailingZeros(perWord());
    }
}
