package dev.sugarcube.compiler.emit.ptx;

import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.abi.TensorMap;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Where a tensor copy takes one box from.
 *
 * @param taps the offsets of the im2col mode; empty in the tiled one
 */
record PtxBox(List<String> coordinates, List<String> taps) {
    /** Appends what computes them from the copy's operands. */
    static PtxBox of(PtxModule module, TensorMap map, int box, IntFunction<String> operand) {
        int rank = map.spatialAxes().size();
        if (rank == 0) {
            String element = module.op(Type.I32, "add.s32", operand.apply(1), Integer.toString(box * map.boxWidth()));
            return new PtxBox(List.of(element, operand.apply(2), operand.apply(3)), List.of());
        }
        int image = TensorMap.FIRST_UNFOLDED_COORDINATE;
        int bits = TensorMap.tapBits(rank);
        List<String> coordinates = new ArrayList<>(List.of(operand.apply(image + 1 + 2 * box)));
        List<String> taps = new ArrayList<>();
        for (int axis = 0; axis < rank; axis++) {
            coordinates.add(operand.apply(1 + axis));
            taps.add(module.lowHalf(module.op(
                    Type.I32,
                    "bfe.u32",
                    operand.apply(image + 2 + 2 * box),
                    Integer.toString(axis * bits),
                    Integer.toString(bits))));
        }
        coordinates.add(operand.apply(image));
        return new PtxBox(coordinates, taps);
    }

    String instruction() {
        return "cp.async.bulk.tensor." + coordinates.size() + "d.shared::cluster.global"
                + (taps.isEmpty() ? "" : ".im2col") + ".mbarrier::complete_tx::bytes";
    }
}
