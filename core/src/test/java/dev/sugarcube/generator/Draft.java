package dev.sugarcube.generator;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One kernel while it is being written: its captures, its budgets and the parts of the grammar.
 *
 * <p>A new part of the language is a class like {@link Helpers}, held here and given a weighted choice in
 * {@link Expressions} or {@link Statements}.
 */
final class Draft {
    final Dice dice;
    final int items;
    final Expressions expressions = new Expressions(this);
    final Statements statements = new Statements(this);
    final Loops loops = new Loops(this);
    final Switches switches = new Switches(this);
    final Accesses accesses = new Accesses(this);
    final Helpers helpers = new Helpers(this);
    final References references = new References(this);

    private final Map<String, Capture> captures = new LinkedHashMap<>();
    private int names;
    private int statementsLeft;
    private boolean hazardPending;

    Draft(Dice dice, int items, int statements, boolean hazardous) {
        this.dice = dice;
        this.items = items;
        this.statementsLeft = statements;
        this.hazardPending = hazardous;
    }

    String freshName(String prefix) {
        return prefix + names++;
    }

    boolean hasStatementsLeft() {
        return statementsLeft > 0;
    }

    void spendStatement() {
        statementsLeft--;
    }

    /**
     * Decides whether the operation being written goes unguarded. A kernel has at most one such, so that a check which
     * the compiler wrongly drops is not hidden by another that fails.
     */
    boolean takeHazard(int percent) {
        boolean taken = hazardPending && dice.percent(percent);
        hazardPending &= !taken;
        return taken;
    }

    List<Capture> captures() {
        return List.copyOf(captures.values());
    }

    String scalar(Primitive type) {
        return capture(new Capture.Scalar(type + "Scalar", type)).name();
    }

    /** Returns an input with an element for every item. */
    Scope.ArrayVariable fullInput(Primitive type) {
        return input(type + "s" + dice.pick("A", "B"), type, items + (dice.percent(50) ? 0 : dice.below(2 * items)));
    }

    Scope.ArrayVariable shortInput(Primitive type) {
        return input(type + "sFew", type, dice.percent(50) ? dice.between(1, 20) : items - dice.between(1, 5));
    }

    String output(Primitive type) {
        return capture(new Capture.Output(freshName("out"), type)).name();
    }

    private Scope.ArrayVariable input(String name, Primitive type, int lengthIfNew) {
        var input = (Capture.Input) capture(new Capture.Input(name, type, lengthIfNew));
        return new Scope.ArrayVariable(name, type, input.length(), false);
    }

    private Capture capture(Capture capture) {
        return captures.computeIfAbsent(capture.name(), _ -> capture);
    }
}
