package dev.sugarcube.compiler.emit.ptx;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Type;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Where an item is. CUDA has no indirect launch, so there each block reads the counts and loops over its share of the groups. */
final class PtxGrid {
    private static final List<String> AXES = List.of("x", "y", "z");

    private final PtxModule module;
    private final Map<Coordinate, String> sources = new EnumMap<>(Coordinate.class);

    PtxGrid(PtxModule module) {
        this.module = module;
        for (int axis = 0; axis < AXES.size(); axis++) {
            sources.put(Coordinate.groupAlong(axis), "%ctaid." + AXES.get(axis));
            sources.put(Coordinate.groupCountAlong(axis), "%nctaid." + AXES.get(axis));
        }
    }

    String position(Coordinate coordinate) {
        return switch (coordinate) {
            case INDEX_IN_GROUP -> word("mov.u32", "%tid.x");
            // Blocks are lines, and the assembler knows more about this than about %laneid.
            case HARDWARE_LANE -> word("and.b32", position(Coordinate.INDEX_IN_GROUP), "31");
            case GROUP_X, GROUP_Y, GROUP_Z, GROUP_COUNT_X, GROUP_COUNT_Y, GROUP_COUNT_Z ->
                word("mov.u32", requireNonNull(sources.get(coordinate)));
            case COLUMN, ROW, GROUP_INDEX, SUBGROUP_INDEX -> throw PtxOperators.notLowered(coordinate);
        };
    }

    /** Appends the start of a block that is one of a pair, given the register with the count of groups along x. */
    PtxCluster inPairs(String count) {
        sources.put(Coordinate.GROUP_COUNT_X, count);
        return PtxCluster.enter(module, count);
    }

    /** Appends the loop over the groups that the three ints at an address count. Their product fits an int. */
    void forEachGroup(String counts, Runnable group) {
        String total = "1";
        for (int axis = 0; axis < AXES.size(); axis++) {
            String count = word("ld.global.u32", "[" + counts + "+" + axis * Integer.BYTES + "]");
            sources.put(Coordinate.groupCountAlong(axis), count);
            total = word("mul.lo.u32", count, total);
        }
        String again = module.newName("$L");
        String done = module.newName("$L");
        String index = word("mov.u32", "%ctaid.x");
        module.place(again);
        module.add("@" + module.op(Type.BOOL, "setp.ge.u32", index, total) + " bra.uni", done);
        String rest = index;
        for (int axis = 0; axis < AXES.size(); axis++) {
            String count = requireNonNull(sources.get(Coordinate.groupCountAlong(axis)));
            sources.put(Coordinate.groupAlong(axis), word("rem.u32", rest, count));
            rest = word("div.u32", rest, count);
        }
        group.run();
        // The next group takes over this one's shared memory.
        module.add("bar.sync 0");
        module.add("add.u32", index, index, word("mov.u32", "%nctaid.x"));
        module.add("bra.uni", again);
        module.place(done);
    }

    private String word(String instruction, String... operands) {
        return module.op(Type.I32, instruction, operands);
    }
}
