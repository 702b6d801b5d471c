package dev.sugarcube.generator;

import dev.sugarcube.Reduction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * The source of a random kernel for groups, which mixes barriers and subgroup operations with loops that items leave
 * apart. It is free of races, and its meetings are uniform, because each variable and each branch has a known reach.
 */
final class RandomGroupKernel {
    static final int GROUPS = 3;
    static final int INPUTS = 64;
    static final String FAILURE = "drawn to fail";

    /** The largest set of items that agree on a value, or on running a statement. */
    private enum Reach {
        GROUP("g"),
        SUBGROUP("s"),
        ITEM("v");

        final String prefix;

        Reach(String prefix) {
            this.prefix = prefix;
        }

        boolean covers(Reach other) {
            return compareTo(other) <= 0;
        }
    }

    private record Loop(String label, Reach reach) {}

    private static final String TEMPLATE = """
            import dev.sugarcube.*;
            import java.util.function.BiFunction;

            public class %s implements BiFunction<int[], int[], GridKernel> {
            public GridKernel apply(int[] in, int[] out) {
            int n = in[0] & 7;
            return item -> {
            Subgroup sub = item.subgroup();
            int own = item.localIndex();
            int[] tile = item.sharedInts(item.groupSize());
            int[] mine = new int[4];
            int g0 = n, g1 = item.groupIndex(), s0 = sub.index(), s1 = 1, v0 = own, v1 = in[own %% in.length], v2 = 0;
            work: {
            %s}
            out[1 + item.globalIndex()] = g0 + 3 * g1 + 5 * s0 + 7 * s1 + 11 * v0 + 13 * v1 + 17 * v2 + mine[own & 3];
            };
            }
            }
            """;

    final long seed;
    final int groupSize;
    final String source;
    private final Dice dice;
    private final List<Loop> loops = new ArrayList<>();
    private final boolean checksIndices;
    private boolean isToFail;
    private int statementsLeft;
    private int names;

    RandomGroupKernel(long seed) {
        this.seed = seed;
        this.dice = new Dice(seed);
        this.groupSize = dice.pick(List.of(1, 5, 32, 37, 64, 64, 96));
        this.checksIndices = dice.percent(50);
        this.isToFail = dice.percent(20);
        this.statementsLeft = dice.between(6, 20);
        StringBuilder body = new StringBuilder();
        while (statementsLeft > 0) {
            body.append(statement(Reach.GROUP));
        }
        this.source = TEMPLATE.formatted(className(), body);
    }

    String className() {
        return "GroupKernel" + Long.toUnsignedString(seed);
    }

    private String block(Reach control) {
        StringBuilder body = new StringBuilder("{\n").append(statement(control));
        while (statementsLeft > 0 && dice.percent(55)) {
            body.append(statement(control));
        }
        return body + "}\n";
    }

    private String statement(Reach control) {
        int nests = --statementsLeft > 0 && loops.size() < 3 ? 1 : 0;
        List<Loop> leavable =
                loops.stream().filter(loop -> loop.reach() == control).toList();
        return dice.choose(
                Dice.choice(4, () -> assignment(control)),
                Dice.choice(3 * nests, () -> branch(control)),
                Dice.choice(5 * nests, () -> loop(within(control))),
                Dice.choice(
                        leavable.isEmpty() ? 0 : 3,
                        () -> "if (%s) %s %s;\n"
                                .formatted(
                                        test(control),
                                        dice.pick("break", "continue"),
                                        dice.pick(leavable).label())),
                Dice.choice(
                        control == Reach.GROUP && dice.percent(30) ? 1 : 0,
                        () -> "if (%s) break work;\n".formatted(test(control))),
                Dice.choice(control == Reach.GROUP ? 5 : 0, () -> afterParting(this::groupMeeting)),
                Dice.choice(control == Reach.ITEM ? 0 : 5, () -> afterParting(this::subgroupMeeting)),
                Dice.choice(1, () -> "Atomics.add(out, 0, %s);\n".formatted(value(Reach.ITEM))),
                Dice.choice(isToFail ? 3 : checksIndices ? 1 : 0, this::check));
    }

    private String assignment(Reach control) {
        Reach reach = within(control);
        String target =
                reach == Reach.ITEM && dice.percent(25) ? "mine[%s & 3]".formatted(variable(reach)) : variable(reach);
        return "%s %s %s;\n".formatted(target, dice.pick("=", "+=", "^="), value(reach));
    }

    private String branch(Reach control) {
        Reach reach = within(control);
        String test = dice.percent(70) ? test(reach) : test(reach) + dice.pick(" && ", " || ") + test(reach);
        return "if (%s) %s%s".formatted(test, block(reach), dice.percent(40) ? "else " + block(reach) : "");
    }

    private String loop(Reach reach) {
        String label = "loop" + names++;
        String counter = "k" + names++;
        String limit = "(%s & 3)".formatted(value(reach));
        loops.add(new Loop(label, reach));
        String body = block(reach);
        loops.removeLast();
        if (dice.percent(40)) {
            // Items may skip the end of a pass on their own, whatever the loop's reach.
            body = "{\n%sif (%s) continue;\nv2 += %s;\n}\n".formatted(body, test(Reach.ITEM), counter);
        }
        return switch (dice.below(3)) {
            case 0 -> "%1$s: for (int %2$s = 0; %2$s < %3$s; %2$s++) %4$s".formatted(label, counter, limit, body);
            case 1 -> "int %2$s = %3$s;\n%1$s: while (%2$s-- > 0) %4$s".formatted(label, counter, limit, body);
            default -> "int %2$s = 0;\n%1$s: do %4$swhile (%2$s++ < %3$s);\n".formatted(label, counter, limit, body);
        };
    }

    private String afterParting(Supplier<String> meeting) {
        return (dice.percent(50) && loops.size() < 4 ? loop(Reach.ITEM) : "") + meeting.get();
    }

    private String groupMeeting() {
        String index = "Math.floorMod(%s, tile.length)";
        return dice.choose(
                Dice.choice(
                        3,
                        () -> "tile[own] = %s;\nitem.barrier();\n%s += tile[%s];\nitem.barrier();\n"
                                .formatted(
                                        value(Reach.ITEM), variable(Reach.ITEM), index.formatted(value(Reach.ITEM)))),
                Dice.choice(
                        1,
                        () -> "Atomics.%s(tile, %s, %s);\nitem.barrier();\n%s ^= tile[own];\nitem.barrier();\n"
                                .formatted(
                                        dice.pick("add", "max", "xor"),
                                        index.formatted(value(Reach.ITEM)),
                                        value(Reach.ITEM),
                                        variable(Reach.ITEM))),
                Dice.choice(
                        2,
                        () -> "%s += item.broadcast(%s, %s);\n"
                                .formatted(
                                        variable(Reach.GROUP),
                                        value(Reach.ITEM),
                                        index.formatted(value(Reach.GROUP)))));
    }

    private String subgroupMeeting() {
        String offer = value(Reach.ITEM);
        String op = "Reduction." + dice.pick(List.of(Reduction.values()));
        return dice.choose(
                Dice.choice(2, () -> "%s += sub.reduce(%s, %s);\n".formatted(variable(Reach.SUBGROUP), op, offer)),
                Dice.choice(2, () -> "%s += sub.ballot(%s);\n".formatted(variable(Reach.SUBGROUP), test(Reach.ITEM))),
                Dice.choice(
                        1,
                        () -> "%s += sub.%s(%s) ? 1 : 2;\n"
                                .formatted(variable(Reach.SUBGROUP), dice.pick("any", "all"), test(Reach.ITEM))),
                Dice.choice(
                        1,
                        () -> "%s += sub.broadcast(%s, Math.floorMod(%s, sub.itemCount()));\n"
                                .formatted(variable(Reach.SUBGROUP), offer, value(Reach.SUBGROUP))),
                Dice.choice(
                        1,
                        () -> "%s += sub.%sScan(%s, %s);\n"
                                .formatted(variable(Reach.ITEM), dice.pick("inclusive", "exclusive"), op, offer)),
                Dice.choice(
                        2,
                        () -> "%s += sub.shuffle(%s, %s & 15);\n"
                                .formatted(variable(Reach.ITEM), offer, value(Reach.ITEM))));
    }

    /** The first of a kernel that is to fail may do so. No input is negative, so the others pass. */
    private String check() {
        Reach reach = within(Reach.GROUP);
        String fails = isToFail ? test(reach) : "in[%s & 63] < 0".formatted(value(reach));
        isToFail = false;
        return "if (%s%s) throw new IllegalStateException(\"%s\");\n"
                .formatted(fails, dice.pick("", " || n < 0", " && " + test(Reach.ITEM)), FAILURE);
    }

    private Reach within(Reach control) {
        return dice.percent(40)
                ? control
                : dice.pick(
                        Arrays.stream(Reach.values()).filter(control::covers).toList());
    }

    private String variable(Reach reach) {
        return reach.prefix + dice.below(reach == Reach.ITEM ? 3 : 2);
    }

    private String test(Reach reach) {
        return "(%s & %d) %s 0".formatted(value(reach), dice.pick(List.of(1, 3, 6)), dice.pick("==", "!="));
    }

    private String value(Reach reach) {
        Reach wider = dice.pick(Arrays.stream(Reach.values())
                .filter(other -> other.covers(reach))
                .toList());
        return dice.choose(
                Dice.choice(5, () -> variable(reach)),
                Dice.choice(
                        3, () -> "(%s %s %s)".formatted(value(reach), dice.pick("+", "-", "^", "* 3 +"), value(wider))),
                Dice.choice(1, () -> "(%s >> %d)".formatted(value(reach), dice.between(1, 4))),
                Dice.choice(1, () -> "(%s ? %s : %d)".formatted(test(reach), variable(wider), dice.below(9))),
                // Only the data shows that the inner element is an index.
                Dice.choice(2, () -> (checksIndices ? "in[in[%s & 63]]" : "in[%s & 63]").formatted(value(reach))),
                Dice.choice(reach == Reach.ITEM ? 1 : 0, () -> dice.pick("own", "sub.lane()", "mine[v0 & 3]")));
    }
}
