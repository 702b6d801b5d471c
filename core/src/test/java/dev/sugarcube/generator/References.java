package dev.sugarcube.generator;

import static dev.sugarcube.generator.Dice.choice;
import static dev.sugarcube.generator.ReferenceType.BOX;
import static dev.sugarcube.generator.ReferenceType.CELL;
import static dev.sugarcube.generator.ReferenceType.CELLS;
import static dev.sugarcube.generator.ReferenceType.INTS;
import static dev.sugarcube.generator.ReferenceType.OPERATOR;
import static dev.sugarcube.generator.ReferenceType.POINT;
import static dev.sugarcube.generator.ReferenceType.SHAPE;
import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * Writes code that makes, shares, changes and tests objects. Variables are assigned inside loops and branches, often
 * from one another, so that the compiler has to follow which of them are the same object.
 */
final class References {
    static final String IMPORTS = """
            import dev.sugarcube.generator.Model;
            import dev.sugarcube.generator.Model.*;
            import java.util.function.IntUnaryOperator;
            """;

    private final Draft draft;

    References(Draft draft) {
        this.draft = draft;
    }

    static String mixAll(List<Scope.Reference> variables) {
        return variables.stream()
                .map(variable -> Statements.mix(Primitive.INT, variable.type().digest(variable.name())))
                .collect(joining());
    }

    /** Favours the types that are in scope, so that objects meet. */
    ReferenceType type(Scope scope) {
        return !scope.references.isEmpty() && draft.dice.percent(50)
                ? draft.dice.pick(scope.references).type()
                : draft.dice.pick(List.of(POINT, POINT, CELL, CELL, CELL, SHAPE, SHAPE, OPERATOR, BOX, INTS, CELLS));
    }

    String declaration(Scope scope) {
        ReferenceType type = type(scope);
        String value = of(type, scope, 1);
        return type + " " + declare(type, scope) + " = " + value + ";\n";
    }

    String declare(ReferenceType type, Scope scope) {
        String name = draft.freshName("o");
        scope.references.add(new Scope.Reference(name, type));
        return name;
    }

    /** Takes a scope that has a reference. */
    String statement(Scope scope) {
        Scope.Reference variable = draft.dice.pick(scope.references);
        String name = variable.name();
        ReferenceType type = variable.type();
        int ifRoom = scope.room > 0 && draft.hasStatementsLeft() ? 1 : 0;
        return draft.dice.choose(
                choice(6, () -> name + " = " + of(type, scope, 1) + ";\n"),
                choice(2, () -> swap(variable, draft.dice.pick(scope.references(type)))),
                choice(type == CELL ? 8 : 0, () -> assignField(name, scope)),
                choice(type == CELLS ? 4 : 0, () -> assignField(element(name, scope), scope)),
                choice(type == CELLS ? 4 : 0, () -> element(name, scope) + " = " + of(CELL, scope, 1) + ";\n"),
                choice(type == INTS ? 6 : 0, () -> element(name, scope) + " += " + anInt(scope) + ";\n"),
                choice(type == OPERATOR ? 8 : 0, () -> assignLambda(name, scope)),
                choice(type == SHAPE ? 8 * ifRoom : 0, () -> patternSwitch(name, scope)),
                choice(2, () -> mixAll(List.of(variable))));
    }

    /** An {@code int} that comes from a reference in the scope, which must have one. */
    String number(Scope scope) {
        Scope.Reference variable = draft.dice.pick(scope.references);
        String name = variable.name();
        return switch (variable.type()) {
            case POINT -> draft.dice.pick(name + ".x()", "((int) " + name + ".y())", name + ".hashCode()");
            case CELL -> draft.dice.percent(50) ? name + ".count" : name + ".add(" + anInt(scope) + ")";
            case SHAPE -> name + ".size()";
            case OPERATOR ->
                draft.dice.pick("%s.applyAsInt(%s)", "Model.twice(%s, %s)").formatted(name, anInt(scope));
            case BOX -> draft.takeHazard(50) ? name + ".intValue()" : "(" + BOX.digest(name) + " + 1)";
            case INTS -> element(name, scope);
            case CELLS -> element(name, scope) + ".add(" + anInt(scope) + ")";
        };
    }

    /** A {@code boolean} that comes from a reference in the scope, which must have one. */
    String test(Scope scope) {
        Scope.Reference variable = draft.dice.pick(scope.references);
        String name = variable.name();
        String same = "(" + name + " == "
                + draft.dice.pick(scope.references(variable.type())).name() + ")";
        return switch (variable.type()) {
            case POINT -> draft.dice.percent(30) ? same : name + ".equals(" + of(POINT, scope, 0) + ")";
            case CELL -> draft.dice.percent(70) ? same : "(" + name + " instanceof CountingCell)";
            case SHAPE -> draft.dice.pick(same, "(" + name + " instanceof Dot)", "(" + name + " == Mark.RING)");
            case BOX -> draft.dice.pick(same, "(" + name + " == null)");
            // Java leaves the identity of lambdas open.
            case OPERATOR -> "(" + name + ".applyAsInt(1) > 1)";
            case INTS, CELLS -> same;
        };
    }

    /** An expression of exactly the type, which can be an operand without further parentheses. */
    String of(ReferenceType type, Scope scope, int depth) {
        List<Scope.Reference> variables = scope.references(type);
        int ifRoom = depth > 0 && scope.room > 0 && draft.hasStatementsLeft() ? 1 : 0;
        return draft.dice.choose(
                choice(
                        variables.isEmpty() ? 0 : 8 - 3 * depth,
                        () -> draft.dice.pick(variables).name()),
                choice(4, () -> created(type, scope)),
                choice(4 * depth, () -> derived(type, scope)),
                choice(
                        3 * depth,
                        () -> draft.dice
                                .pick("(%s ? %s : %s)", "Model.pick(%s, %s, %s)")
                                .formatted(draft.expressions.condition(scope), of(type, scope, 0), of(type, scope, 0))),
                choice(2 * ifRoom, () -> draft.helpers.call(type, scope)));
    }

    private String created(ReferenceType type, Scope scope) {
        return switch (type) {
            case POINT ->
                draft.dice.percent(15)
                        ? draft.dice.pick("Model.ORIGIN", element("Model.CORNERS", scope))
                        : "new Point(%s, %s)".formatted(anInt(scope), draft.expressions.of(Primitive.LONG, scope, 0));
            case CELL ->
                draft.dice
                        .pick("new Cell(%s, %s)", "new Cell(%s, %s)", "((Cell) new CountingCell(%s, %s))")
                        .formatted(anInt(scope), of(POINT, scope, 0));
            case SHAPE ->
                "((Shape) %s)"
                        .formatted(draft.dice.choose(
                                choice(2, () -> "new Dot(" + anInt(scope) + ")"),
                                choice(
                                        1,
                                        () -> "new Segment(%s, %s)"
                                                .formatted(of(POINT, scope, 0), of(POINT, scope, 0))),
                                choice(1, () -> "new Owner(" + of(CELL, scope, 0) + ")"),
                                choice(1, () -> draft.dice.pick("Mark.CROSS", "Mark.RING", "Mark.STAR")),
                                choice(1, () -> "Model.SHAPES.get(" + anInt(scope) + " & 1)"),
                                choice(1, () -> "Mark.values()[" + anInt(scope) + " & 1]")));
            case OPERATOR ->
                "((IntUnaryOperator) %s)"
                        .formatted(draft.dice.choose(
                                choice(1, () -> draft.dice.pick("Math::abs", "Integer::bitCount", "x -> x * 5 + 1")),
                                choice(1, () -> of(CELL, scope, 0) + "::add")));
            case BOX -> draft.dice.percent(25) ? "((Integer) null)" : "((Integer) " + anInt(scope) + ")";
            case INTS ->
                draft.dice.percent(30) ? "(new int[2])" : "(new int[] {%s, %s})".formatted(anInt(scope), anInt(scope));
            case CELLS -> "(new Cell[] {%s, %s})".formatted(of(CELL, scope, 0), of(CELL, scope, 0));
        };
    }

    private String derived(ReferenceType type, Scope scope) {
        return switch (type) {
            case POINT ->
                draft.dice.percent(40)
                        ? of(CELL, scope, 0) + ".at"
                        : of(POINT, scope, 0) + draft.dice.pick(".plus(", ".nearer(") + of(POINT, scope, 0) + ")";
            case CELL ->
                draft.dice.percent(40)
                        ? element(of(CELLS, scope, 0), scope)
                        : of(CELL, scope, 0) + ".swap(" + of(CELL, scope, 0) + ")";
            case BOX -> of(CELL, scope, 0) + ".limit";
            case INTS, CELLS -> of(type, scope, 0) + ".clone()";
            case SHAPE, OPERATOR -> created(type, scope);
        };
    }

    private String swap(Scope.Reference first, Scope.Reference second) {
        return Statements.braces("%1$s %2$s = %3$s;\n%3$s = %4$s;\n%4$s = %2$s;\n"
                .formatted(first.type(), draft.freshName("s"), first.name(), second.name()));
    }

    private String assignField(String cell, Scope scope) {
        return draft.dice.choose(
                        choice(3, () -> draft.expressions.assignment(cell + ".count", Primitive.INT, scope, 1)),
                        choice(1, () -> draft.expressions.assignment(cell + ".flags", Primitive.BYTE, scope, 0)),
                        choice(2, () -> cell + ".at = " + of(POINT, scope, 1)),
                        choice(1, () -> cell + ".limit = " + of(BOX, scope, 0)))
                + ";\n";
    }

    private String assignLambda(String operator, Scope scope) {
        ReferenceType type = draft.dice.pick(List.of(POINT, CELL, SHAPE, INTS));
        String object = draft.freshName("c");
        String number = draft.freshName("c");
        return Statements.braces("%s %s = %s;\nint %s = %s;\n%s = x -> x * %s + %s;\n"
                .formatted(
                        type, object, of(type, scope, 0), number, anInt(scope), operator, number, type.digest(object)));
    }

    private String patternSwitch(String shape, Scope scope) {
        var arms = new StringBuilder();
        for (int count = draft.dice.between(1, 3); count > 0; count--) {
            Scope inner = scope.nested();
            inner.jumps.add(_ -> "break;\n");
            // A guard can read no variable that is assigned, so the arm gets a copy.
            String bound = draft.freshName("b");
            Pattern pattern = draft.dice.pick(PATTERNS);
            String copy = pattern.binds() + " " + declare(pattern.binds(), inner) + " = " + pattern.value() + ";\n";
            arms.append(("case " + pattern.label() + " -> ").replace("#", bound))
                    .append(Statements.braces(copy.replace("#", bound) + draft.statements.sequence(inner, 2)));
        }
        String last = draft.dice.percent(50)
                ? "default -> " + Statements.braces(Statements.mix(Primitive.INT, "1"))
                : "case Mark.RING -> hash++;\ncase Mark _, Dot _ -> hash--;\ncase Segment _, Owner _ -> {}\n";
        return "switch (" + shape + ") " + Statements.braces(arms + last);
    }

    /** In the label and the value, {@code #} is the pattern's variable. Every label has a guard, so any order compiles. */
    private record Pattern(String label, ReferenceType binds, String value) {}

    private static final List<Pattern> PATTERNS = List.of(
            new Pattern("Dot(int #) when # > 2", BOX, "#"),
            new Pattern("Dot # when #.size() % 2 == 0", SHAPE, "#"),
            new Pattern("Segment(Point #, Point(int #x, long _)) when #x != #.x()", POINT, "#"),
            new Pattern("Owner(CountingCell #) when #.count != 1", CELL, "#"),
            new Pattern("Owner(var #) when #.add(1) > 3", CELL, "#"),
            new Pattern("Mark # when # != Mark.CROSS", SHAPE, "#"));

    private String element(String array, Scope scope) {
        return array + "[" + (draft.dice.percent(40) ? draft.dice.pick("0", "1") : anInt(scope) + " & 1") + "]";
    }

    private String anInt(Scope scope) {
        return draft.expressions.of(Primitive.INT, scope, 0);
    }
}
