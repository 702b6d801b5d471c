package dev.sugarcube.generator;

import static dev.sugarcube.generator.Dice.choice;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/**
 * Writes statements. Each can complete normally, so none after it is unreachable.
 *
 * <p>Every method has an {@code int hash} that ends up in its result. Variables are mixed into it as they go out of
 * scope, and often as they change, so that a wrong value anywhere shows in the output.
 */
final class Statements {
    private final Draft draft;

    Statements(Draft draft) {
        this.draft = draft;
    }

    static String braces(String body) {
        return "{\n" + body.indent(4) + "}\n";
    }

    static String mix(Primitive type, String value) {
        // Adding a constant records that the statement ran, even when the value is zero.
        return "hash = hash * 31 + 1 + " + type.digest(SubnormalWatch.mark(type, value)) + ";\n";
    }

    static String mixAll(List<Scope.Variable> variables) {
        return variables.stream()
                .filter(Scope.Variable::assignable)
                .map(variable -> mix(variable.type(), variable.name()))
                .collect(joining());
    }

    /** Writes up to {@code most} statements, then mixes what they declared. The declarations stay in the scope. */
    String sequence(Scope scope, int most) {
        int outerVariables = scope.variables.size();
        int outerArrays = scope.arrays.size();
        int outerReferences = scope.references.size();
        var text = new StringBuilder(statement(scope));
        for (int count = 1; count < most && draft.hasStatementsLeft(); count++) {
            text.append(statement(scope));
        }
        text.append(mixAll(scope.variables.subList(outerVariables, scope.variables.size())));
        text.append(References.mixAll(scope.references.subList(outerReferences, scope.references.size())));
        for (Scope.ArrayVariable array : scope.arrays.subList(outerArrays, scope.arrays.size())) {
            text.append(mixElements(array));
        }
        return text.toString();
    }

    String body(Scope scope) {
        return sequence(scope, draft.dice.between(1, 3));
    }

    String declaration(Primitive type, Scope scope, int depth) {
        String value = draft.expressions.of(type, scope, depth);
        String name = draft.freshName("v");
        scope.variables.add(new Scope.Variable(name, type, true));
        return type + " " + name + " = " + value + ";\n";
    }

    String jump(Scope scope) {
        // Inner targets come last; favouring them keeps most items running to the end.
        int count = scope.jumps.size();
        return scope.jumps
                .get(Math.max(draft.dice.below(count), draft.dice.below(count)))
                .apply(scope);
    }

    private String statement(Scope scope) {
        Dice dice = draft.dice;
        draft.spendStatement();
        int ifRoom = scope.room > 0 && draft.hasStatementsLeft() ? 1 : 0;
        return dice.choose(
                choice(4, () -> declaration(dice.type(), scope, 2)),
                choice(scope.assignable().isEmpty() ? 0 : 8, () -> assignment(scope)),
                choice(scope.references.isEmpty() ? 0 : 3, () -> draft.references.declaration(scope)),
                choice(scope.references.isEmpty() ? 0 : 20, () -> draft.references.statement(scope)),
                choice(2 * ifRoom, () -> arrayDeclaration(scope)),
                choice(scope.writableArrays().isEmpty() ? 0 : 5, () -> store(scope)),
                choice(scope.inLambda || !scope.arrays.isEmpty() ? 2 : 0, () -> draft.accesses.guardedRead(scope)),
                choice(Math.min(6, 2 * scope.jumps.size() - 1), () -> conditionalJump(scope)),
                choice(4 * ifRoom, () -> branch(scope)),
                choice(7 * ifRoom, () -> draft.loops.loop(scope)),
                choice(2 * ifRoom, () -> draft.switches.statement(scope)),
                choice(ifRoom, () -> labelledBlock(scope)));
    }

    private String assignment(Scope scope) {
        Scope.Variable target = draft.dice.pick(scope.assignable());
        String text = draft.expressions.assignment(target.name(), target.type(), scope, draft.dice.between(1, 2));
        return SubnormalWatch.mark(target.type(), text) + ";\n"
                + (draft.dice.percent(75) ? mix(target.type(), target.name()) : "");
    }

    private String arrayDeclaration(Scope scope) {
        Primitive type = draft.dice.type();
        int length = draft.dice.between(1, 6);
        String value = draft.dice.percent(50)
                ? "new " + type + "[" + length + "]"
                : Stream.generate(() -> draft.expressions.of(type, scope, 0))
                        .limit(length)
                        .collect(joining(", ", "{", "}"));
        String name = draft.freshName("t");
        scope.arrays.add(new Scope.ArrayVariable(name, type, length, true));
        return type + "[] " + name + " = " + value + ";\n";
    }

    private String store(Scope scope) {
        Scope.ArrayVariable array = draft.dice.pick(scope.writableArrays());
        String text = draft.expressions.assignment(draft.accesses.element(array, scope), array.type(), scope, 1);
        return SubnormalWatch.mark(array.type(), text) + ";\n";
    }

    private String mixElements(Scope.ArrayVariable array) {
        String element = draft.freshName("e");
        return "for (%s %s : %s) %s".formatted(array.type(), element, array.name(), braces(mix(array.type(), element)));
    }

    private String conditionalJump(Scope scope) {
        String condition = draft.expressions.condition(scope);
        String jump = draft.takeHazard(10) ? "throw new IllegalStateException();\n" : jump(scope);
        return "if (" + condition + ") " + braces(jump);
    }

    private String branch(Scope scope) {
        String condition = draft.expressions.condition(scope);
        Scope inner = scope.nested();
        String then = "if (" + condition + ") " + braces(body(inner) + (draft.dice.percent(25) ? jump(inner) : ""));
        return draft.dice.choose(
                choice(3, () -> then),
                choice(3, () -> then + "else " + braces(body(scope.nested()))),
                choice(draft.hasStatementsLeft() ? 1 : 0, () -> then + "else " + branch(scope)));
    }

    private String labelledBlock(Scope scope) {
        String label = draft.freshName("block");
        Scope inner = scope.nested();
        inner.jumps.add(_ -> "break " + label + ";\n");
        return label + ": " + braces(body(inner) + conditionalJump(inner) + body(inner));
    }
}
