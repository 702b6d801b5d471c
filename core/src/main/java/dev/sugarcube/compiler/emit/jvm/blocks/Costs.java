package dev.sugarcube.compiler.emit.jvm.blocks;

import dev.sugarcube.compiler.emit.jvm.blocks.FlatLoop.MaskedStore;
import dev.sugarcube.compiler.emit.jvm.blocks.Lanes.Level;
import dev.sugarcube.compiler.emit.jvm.blocks.Strides.Line;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Bitcast;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.lower.arithmetic.Brackets;
import java.util.Collection;
import java.util.List;

/** Estimates what blocks gain, in operations of one lane. The driver times a plan before it relies on it. */
record Costs(FlatLoop flat, Lanes lanes, Strides strides, Brackets brackets, Graph graph) {
    /** HotSpot unrolls, and so vectorises, only a loop of up to 60 nodes, of which counting takes some. */
    static final int MAX_HOTSPOT_NODES = 46;

    /** This is for accesses that share their index. */
    private static final int NODES_PER_ACCESS = 3;

    /** What it costs to count a mask and to cut a sweep in two. */
    private static final int MIN_SKIPPED = 7;

    /** What a lane pays for a scalar step between vector ones. */
    private static final int DETOUR = 2;

    /** A load, a store and another load. */
    private static final int COPY = 3;

    private static final int SLOW_OPERATION = 4;

    private static final int LIBRARY_CALL = 16;

    boolean gains() {
        int gain = 0;
        boolean hasTail = false;
        for (Temp temp : work(graph.order())) {
            hasTail |= lanes.levelOf(temp) == Level.SERIAL;
            if (temp.definition() instanceof Load load) {
                gain -= isScattered(load.index()) ? DETOUR : 0;
            } else if (brackets.settles(temp)) {
                gain += LIBRARY_CALL;
            } else if (lanes.levelOf(temp) == Level.VARYING && !convertsHalves(temp)) {
                gain += lanes.hasInstruction(temp) ? weightOf(temp) : -DETOUR;
            }
        }
        for (MaskedStore store : flat.stores) {
            gain -= isScattered(store.index()) ? DETOUR : 0;
        }
        if (flat.stores.isEmpty()) {
            // Such a loop has no aliasing to be rid of, and HotSpot overlaps or vectorises what it reads in place.
            gain -= COPY * flat.loads.size();
        }
        return (hasTail || !flat.stores.isEmpty()) && gain >= (hasTail ? SLOW_OPERATION : 0);
    }

    boolean isWorthSkipping(Value arm) {
        return work(graph.onlyFor(arm)).stream().mapToInt(this::weightOf).sum() >= MIN_SKIPPED;
    }

    /**
     * Whether HotSpot vectorises the loop as it is, if it can move the checks out of it.
     *
     * @param ignoresStarts whether its own code has a version for arrays that start at zero
     */
    boolean suitsHotSpot(boolean ignoresStarts) {
        int nodes = NODES_PER_ACCESS * flat.stores.size();
        for (Temp temp : work(graph.order())) {
            if (temp.definition() instanceof Load load) {
                nodes += NODES_PER_ACCESS;
                if (isScattered(load.index())) {
                    return false;
                }
            } else if (temp.definition() instanceof Select
                    || temp.definition() instanceof Bitcast
                    || lanes.levelOf(temp) == Level.SERIAL
                    || !(lanes.hasInstruction(temp) || convertsHalves(temp))) {
                return false;
            } else {
                nodes++;
            }
        }
        for (MaskedStore store : flat.stores) {
            // It cannot tell two arrays of one type apart.
            if (!store.mask().equals(Masks.ALL)
                    || flat.loads.keySet().stream()
                            .anyMatch(load -> load.memory().element()
                                            == store.memory().element()
                                    && !bare(load.index(), ignoresStarts).equals(bare(store.index(), ignoresStarts)))) {
                return false;
            }
        }
        return nodes <= MAX_HOTSPOT_NODES;
    }

    private Value bare(Value index, boolean ignoresStarts) {
        return ignoresStarts
                        && index.definition() instanceof Binary(var op, var left, var right)
                        && op == BinaryOp.ADD
                        && flat.inputs.entrySet().stream()
                                .anyMatch(input -> input.getKey() instanceof Start
                                        && input.getValue().equals(right))
                ? left
                : index;
    }

    /** Leaves out what is computed once for a block. */
    private List<Temp> work(Collection<Temp> temps) {
        return temps.stream()
                .filter(temp -> temp.definition() != null && !lanes.isUniform(temp) && strides.of(temp) == null)
                .toList();
    }

    /** A stride that only the launch knows is mostly one. */
    private boolean isScattered(Value index) {
        Line line = strides.of(index);
        return line == null || (line.stride() instanceof Constant known && known.bits() != 1);
    }

    static boolean convertsHalves(Value value) {
        return value.definition() instanceof Call call && call.function().convertsHalves();
    }

    private int weightOf(Temp temp) {
        Expr definition = temp.definition();
        boolean isSlow = definition instanceof Select
                || (definition instanceof Binary binary && binary.op().isDivision())
                || (definition instanceof Call call && call.operands().size() == 1);
        return !lanes.hasInstruction(temp) ? MIN_SKIPPED : isSlow ? SLOW_OPERATION : 1;
    }
}
