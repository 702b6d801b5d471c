package dev.sugarcube.generator;

import java.util.List;

/** Writes loops. Each has a counter that its body cannot assign and a {@code continue} cannot skip, so it ends. */
final class Loops {
    private final Draft draft;

    Loops(Draft draft) {
        this.draft = draft;
    }

    String loop(Scope scope) {
        Dice dice = draft.dice;
        String label = draft.freshName("loop");
        String counter = draft.freshName("k");
        int trips = dice.between(1, 5);
        String bound = dice.percent(50)
                ? String.valueOf(trips)
                : "(%s >>> 1) %% %d".formatted(draft.expressions.of(Primitive.INT, scope, 0), trips + 1);
        String also = dice.percent(25) ? " && " + draft.expressions.condition(scope) : "";

        Form form = trips <= 3 && bound.equals(String.valueOf(trips)) && dice.percent(40) ? UNROLLED : dice.pick(FORMS);
        Scope inner = scope.nested();
        inner.addCounter(counter, form.reachesBound() ? trips : trips - 1);
        inner.jumps.add(_ -> "break " + label + ";\n");
        inner.jumps.add(_ -> "continue " + label + ";\n");
        String body = draft.statements.sequence(inner, dice.between(2, 4));
        return form.template().formatted(label, counter, bound, also, body.indent(4));
    }

    /** In the template, 1 is the label, 2 the counter, 3 the bound, 4 a further condition and 5 the body. */
    private record Form(boolean reachesBound, String template) {}

    private static final Form UNROLLED =
            new Form(false, "%1$s: for (@dev.sugarcube.Unroll int %2$s = 0; %2$s < %3$s%4$s; %2$s++) {\n%5$s}\n");

    private static final List<Form> FORMS = List.of(
            new Form(false, "%1$s: for (int %2$s = 0; %2$s < %3$s%4$s; %2$s++) {\n%5$s}\n"),
            new Form(false, "%1$s: for (int %2$s = 0; %2$s < %3$s; %2$s++) {\n%5$s}\n"),
            new Form(true, "%1$s: for (int %2$s = 1; %2$s <= %3$s%4$s; %2$s += 2) {\n%5$s}\n"),
            new Form(false, "%1$s: for (int %2$s = %3$s - 1; %2$s >= 0%4$s; %2$s--) {\n%5$s}\n"),
            new Form(true, "int %2$s = 0;\n%1$s: while (%2$s++ < %3$s%4$s) {\n%5$s}\n"),
            new Form(false, "int %2$s = 0;\n%1$s: do {\n%5$s} while (++%2$s < %3$s%4$s);\n"),
            new Form(true, "int %2$s = 0;\n%1$s: while (true) {\n    if (++%2$s > %3$s) break;\n%5$s}\n"));
}
