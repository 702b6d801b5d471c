package dev.sugarcube.generator;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Writes switch statements and expressions, with arrows or with fall-through, over dense or sparse labels. */
final class Switches {
    private final Draft draft;

    Switches(Draft draft) {
        this.draft = draft;
    }

    String statement(Scope scope) {
        Dice dice = draft.dice;
        int spacing = spacing();
        String head = head(scope, spacing);
        boolean arrows = dice.percent(30);
        List<String> labels = labels(spacing, dice.percent(70));
        var arms = new StringBuilder();
        for (String label : labels) {
            Scope inner = scope.nested();
            inner.jumps.add(_ -> "break;\n");
            String body = draft.statements.sequence(inner, dice.between(1, 2));
            // The last arm runs off the end, which keeps what follows the switch reachable.
            boolean jumps = !label.equals(labels.getLast()) && dice.percent(arrows ? 15 : 55);
            arms.append(label)
                    .append(arrows ? " -> " : ": ")
                    .append(Statements.braces(body + (jumps ? draft.statements.jump(inner) : "")));
        }
        return head + Statements.braces(arms.toString());
    }

    String expression(Primitive type, Scope scope) {
        Dice dice = draft.dice;
        draft.spendStatement();
        int spacing = spacing();
        String head = head(scope, spacing);
        boolean arrows = dice.percent(60);
        List<String> labels = labels(spacing, true);
        Scope.Jump result = from -> yieldStatement(type, from);
        var arms = new StringBuilder();
        for (String label : labels) {
            Scope inner = scope.nested();
            // Java lets nothing but a yield leave a switch expression.
            inner.jumps.clear();
            inner.jumps.add(result);
            boolean fallsThrough = !arrows && !label.equals(labels.getLast()) && dice.percent(40);
            String body = fallsThrough || dice.percent(25) ? draft.statements.sequence(inner, 1) : "";
            arms.append(label)
                    .append(arrows ? " -> " : ": ")
                    .append(Statements.braces(body + (fallsThrough ? "" : result.apply(inner))));
        }
        return "(" + head + Statements.braces(arms.toString()).stripTrailing() + ")";
    }

    /** Yields by way of a variable, because javac can mistake {@code yield (...)} for a call. */
    private String yieldStatement(Primitive type, Scope scope) {
        String name = draft.freshName("y");
        return "%s %s = %s;\nyield %s;\n".formatted(type, name, draft.expressions.of(type, scope, 1), name);
    }

    /** Dense labels compile to a tableswitch, sparse ones to a lookupswitch. */
    private int spacing() {
        return draft.dice.percent(60) ? 1 : 1000;
    }

    private String head(Scope scope, int spacing) {
        return "switch (%s %% 4%s) "
                .formatted(draft.expressions.of(Primitive.INT, scope, 0), spacing == 1 ? "" : " * " + spacing);
    }

    private List<String> labels(int spacing, boolean withDefault) {
        Dice dice = draft.dice;
        List<Integer> unused = new ArrayList<>(List.of(-2, -1, 0, 1, 2, 3));
        Supplier<String> key = () -> String.valueOf(spacing * unused.remove(dice.below(unused.size())));
        List<String> labels = new ArrayList<>();
        for (int count = dice.between(1, 3); count > 0; count--) {
            labels.add("case " + key.get() + (dice.percent(30) ? ", " + key.get() : ""));
        }
        if (withDefault) {
            labels.add(dice.between(0, labels.size()), "default");
        }
        return labels;
    }
}
