package dev.sugarcube.compiler.ir;

/** A mutable value, private to an item. Lowering brings these in; the front end makes none. Compared by identity. */
public final class Variable {
    private final Type type;

    public Variable(Type type) {
        this.type = type;
    }

    public Type type() {
        return type;
    }
}
