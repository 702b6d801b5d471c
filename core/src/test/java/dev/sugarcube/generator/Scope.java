package dev.sugarcube.generator;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** What generated code may name, and where it may jump, at one point in a method. */
final class Scope {
    record Variable(String name, Primitive type, boolean assignable) {}

    /** An {@code int} that is known to lie between zero and {@code most}: the item's index or a loop counter. */
    record Counter(String name, int most) {}

    record ArrayVariable(String name, Primitive type, int leastLength, boolean writable) {}

    record Reference(String name, ReferenceType type) {}

    /** Writes a statement that leaves the block: a break, continue, return or yield. */
    interface Jump extends Function<Scope, String> {}

    final List<Variable> variables = new ArrayList<>();
    final List<Counter> counters = new ArrayList<>();
    final List<ArrayVariable> arrays = new ArrayList<>();
    final List<Reference> references = new ArrayList<>();
    final List<Jump> jumps = new ArrayList<>();

    /** Whether this is in the lambda itself, which sees the index {@code i} and the captures. */
    final boolean inLambda;

    /** How many more levels of statements may nest here. */
    final int room;

    Scope(boolean inLambda, int room) {
        this.inLambda = inLambda;
        this.room = room;
    }

    Scope nested() {
        var inner = new Scope(inLambda, room - 1);
        inner.variables.addAll(variables);
        inner.counters.addAll(counters);
        inner.arrays.addAll(arrays);
        inner.references.addAll(references);
        inner.jumps.addAll(jumps);
        return inner;
    }

    void addCounter(String name, int most) {
        counters.add(new Counter(name, most));
        variables.add(new Variable(name, Primitive.INT, false));
    }

    List<Variable> variables(Primitive type) {
        return variables.stream().filter(variable -> variable.type() == type).toList();
    }

    List<Variable> assignable() {
        return variables.stream().filter(Variable::assignable).toList();
    }

    List<ArrayVariable> arrays(Primitive type) {
        return arrays.stream().filter(array -> array.type() == type).toList();
    }

    List<ArrayVariable> writableArrays() {
        return arrays.stream().filter(ArrayVariable::writable).toList();
    }

    List<Reference> references(ReferenceType type) {
        return references.stream().filter(reference -> reference.type() == type).toList();
    }
}
