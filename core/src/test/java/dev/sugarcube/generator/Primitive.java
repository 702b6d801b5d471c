package dev.sugarcube.generator;

import dev.sugarcube.testing.EdgeValues;
import java.lang.reflect.Array;
import java.util.Locale;

/** Java's primitive types from narrowest to widest, with their edge values. */
enum Primitive {
    BOOLEAN(EdgeValues.booleans()),
    BYTE(EdgeValues.bytes()),
    SHORT(EdgeValues.shorts()),
    CHAR(EdgeValues.chars()),
    INT(EdgeValues.ints()),
    LONG(EdgeValues.longs()),
    FLOAT(EdgeValues.floats()),
    DOUBLE(EdgeValues.doubles());

    @SuppressWarnings("ImmutableEnumChecker") // Never written and never handed out.
    private final Object edges;

    Primitive(Object edges) {
        this.edges = edges;
    }

    boolean isFloating() {
        return this == FLOAT || this == DOUBLE;
    }

    /** Whether Java widens this type to {@code int} before computing with it. */
    boolean isNarrow() {
        return this == BYTE || this == SHORT || this == CHAR;
    }

    Object newArray(int length) {
        return Array.newInstance(edges.getClass().getComponentType(), length);
    }

    /** Returns an edge value, a small one or arbitrary bits. Small ones make comparisons go both ways. */
    Object randomValue(Dice dice) {
        if (dice.percent(25)) {
            return Array.get(edges, dice.below(Array.getLength(edges)));
        }
        boolean small = dice.percent(65);
        long bits = small ? dice.between(-8, 16) : dice.bits();
        return switch (this) {
            case BOOLEAN -> (bits & 1) == 0;
            case BYTE -> (byte) bits;
            case SHORT -> (short) bits;
            case CHAR -> (char) bits;
            case INT -> (int) bits;
            case LONG -> bits;
            case FLOAT -> small ? bits + dice.below(10) / 10f : Float.intBitsToFloat((int) bits);
            case DOUBLE -> small ? bits + dice.below(10) / 10.0 : Double.longBitsToDouble(bits);
        };
    }

    String literal(Object value) {
        return switch (this) {
            case BOOLEAN -> value.toString();
            case BYTE, SHORT -> "((" + this + ") " + value + ")";
            case CHAR -> "((char) " + (int) (Character) value + ")";
            case INT -> "(" + value + ")";
            case LONG -> "(" + value + "L)";
            case FLOAT -> floatingLiteral(value.toString(), "Float", "f");
            case DOUBLE -> floatingLiteral(value.toString(), "Double", "");
        };
    }

    /** Returns an {@code int} expression that depends on every bit of a variable of this type, NaN payloads aside. */
    String digest(String variable) {
        return switch (this) {
            case BOOLEAN -> "(" + variable + " ? 1 : 2)";
            case BYTE, SHORT, CHAR, INT -> variable;
            case LONG -> "(int) (%s + (%s >>> 32) * 5)".formatted(variable, variable);
            case FLOAT -> "Float.floatToIntBits(" + variable + ")";
            case DOUBLE -> "Double.hashCode(" + variable + ")";
        };
    }

    private static String floatingLiteral(String text, String box, String suffix) {
        return switch (text) {
            case "NaN" -> box + ".NaN";
            case "Infinity" -> box + ".POSITIVE_INFINITY";
            case "-Infinity" -> box + ".NEGATIVE_INFINITY";
            default -> "(" + text + suffix + ")";
        };
    }

    /** Returns the Java keyword. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
