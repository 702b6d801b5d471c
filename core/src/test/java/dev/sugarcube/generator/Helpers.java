package dev.sugarcube.generator;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Writes helper methods and calls to them. A helper can be called only once it is finished, so none recurses. */
final class Helpers {
    /** The result is a {@link Primitive} or a {@link ReferenceType}. */
    private record Helper(
            String name,
            Enum<?> result,
            List<Scope.Variable> scalars,
            List<Scope.ArrayVariable> arrays,
            List<Scope.Reference> references,
            String text) {}

    private final Draft draft;
    private final List<Helper> finished = new ArrayList<>();

    Helpers(Draft draft) {
        this.draft = draft;
    }

    String declarations(boolean areStatic) {
        return finished.stream()
                .map(helper -> "\n" + (areStatic ? "static " : "") + helper.text())
                .collect(joining());
    }

    String call(Enum<?> result, Scope scope) {
        // A call is inlined, so it costs as much as statements do.
        draft.spendStatement();
        List<Helper> known = finished.stream()
                .filter(helper -> helper.result().equals(result))
                .toList();
        Helper helper = !known.isEmpty() && draft.dice.percent(60) ? draft.dice.pick(known) : define(result, scope);
        List<String> arguments = new ArrayList<>();
        helper.scalars().forEach(scalar -> arguments.add(draft.expressions.of(scalar.type(), scope, 0)));
        helper.arrays().forEach(array -> arguments.add(arrayArgument(array, scope)));
        helper.references().forEach(reference -> arguments.add(draft.references.of(reference.type(), scope, 0)));
        return helper.name() + "(" + String.join(", ", arguments) + ")";
    }

    private String arrayArgument(Scope.ArrayVariable parameter, Scope scope) {
        Primitive type = parameter.type();
        List<Scope.ArrayVariable> local = scope.arrays(type).stream()
                .filter(Scope.ArrayVariable::writable)
                .toList();
        if (!local.isEmpty()) {
            return draft.dice.pick(local).name();
        }
        if (scope.inLambda && !parameter.writable()) {
            return draft.accesses.readable(type, scope).name();
        }
        return "new %s[] {%s, %s}"
                .formatted(type, draft.expressions.of(type, scope, 0), draft.expressions.of(type, scope, 0));
    }

    private Helper define(Enum<?> result, Scope caller) {
        Dice dice = draft.dice;
        Primitive favoured = result instanceof Primitive type ? type : Primitive.INT;
        var scope = new Scope(false, caller.room - 1);
        // Guards on array accesses need an int in every scope.
        scope.variables.add(new Scope.Variable(draft.freshName("p"), Primitive.INT, true));
        for (int count = dice.between(0, 2); count > 0; count--) {
            scope.variables.add(
                    new Scope.Variable(draft.freshName("p"), dice.percent(50) ? favoured : dice.type(), true));
        }
        if (dice.percent(40)) {
            scope.arrays.add(new Scope.ArrayVariable(
                    draft.freshName("a"), dice.percent(50) ? favoured : dice.type(), 1, dice.percent(50)));
        }
        for (int count = caller.references.isEmpty() ? 0 : dice.between(1, 2); count > 0; count--) {
            draft.references.declare(draft.references.type(caller), scope);
        }
        List<Scope.Variable> scalars = List.copyOf(scope.variables);
        List<Scope.ArrayVariable> arrays = List.copyOf(scope.arrays);
        List<Scope.Reference> references = List.copyOf(scope.references);
        String parameters = Stream.of(
                        scalars.stream().map(scalar -> scalar.type() + " " + scalar.name()),
                        arrays.stream().map(array -> array.type() + "[] " + array.name()),
                        references.stream().map(reference -> reference.type() + " " + reference.name()))
                .flatMap(Function.identity())
                .collect(joining(", "));
        Scope.Jump exit = from -> Statements.mixAll(scalars)
                + References.mixAll(references)
                + (result instanceof ReferenceType type
                        ? returnStatement(type, from)
                        : returnStatement(favoured, from));
        scope.jumps.add(exit);
        String body = "int hash = 0;\n" + draft.statements.body(scope) + exit.apply(scope);
        String name = draft.freshName("helper");
        var helper = new Helper(
                name,
                result,
                scalars,
                arrays,
                references,
                "%s %s(%s) %s".formatted(result, name, parameters, Statements.braces(body)));
        finished.add(helper);
        return helper;
    }

    private String returnStatement(Primitive result, Scope scope) {
        String value = draft.expressions.of(result, scope, 0);
        return result == Primitive.BOOLEAN
                ? "return %s ^ hash %% 3 == 0;\n".formatted(value)
                : "return (%s) (%s + hash %% 251);\n".formatted(result, value);
    }

    private String returnStatement(ReferenceType result, Scope scope) {
        return "return hash %% 3 == 0 ? %s : %s;\n"
                .formatted(draft.references.of(result, scope, 0), draft.references.of(result, scope, 0));
    }
}
