package dev.sugarcube.runtime.launch;

import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Subgroup;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * Checks that a GPU fills its subgroups with a group's items in order, and that they are as wide as its driver says.
 * Vulkan and WebGPU leave the first open, and wgpu does not tell the second.
 */
final class SubgroupProbe {
    private final BiConsumer<GridKernel, Shape> launcher;
    private final Map<Integer, Boolean> isInOrderByGroupSize = new ConcurrentHashMap<>();

    /** Takes a way to launch one group. */
    SubgroupProbe(BiConsumer<GridKernel, Shape> launcher) {
        this.launcher = launcher;
    }

    /** Refuses a kernel with subgroups unless they work in groups of its size. */
    void require(Kernel kernel) {
        int groupSize = kernel.shape().groupSize();
        int width = kernel.shape().subgroupSize();
        Boolean isInOrder = isInOrderByGroupSize.get(groupSize);
        if (isInOrder == null) {
            isInOrder = measure(groupSize, width);
            isInOrderByGroupSize.put(groupSize, isInOrder);
        }
        if (!isInOrder) {
            throw new Diagnostic(
                            "In a group of " + groupSize + " items, this device's subgroups are not runs of " + width
                                    + " neighbours",
                            kernel.site(),
                            "open another driver, or pass values through shared arrays; and please report the device.")
                    .toRefusal();
        }
    }

    private boolean measure(int groupSize, int width) {
        int[] answers = new int[groupSize];
        launcher.accept(
                item -> askNeighbour(item, answers),
                new Shape(1, groupSize, 1, 1, width, Shape.Counts.LINE, MatrixUnits.NONE));
        return IntStream.range(0, groupSize).allMatch(index -> {
            int next = index + 1;
            return answers[index] - 1 == (next % width == 0 || next == groupSize ? index / width * width : next);
        });
    }

    /** Asks the next lane, round the subgroup, who it is. All items get their neighbours only if all are in place. */
    private static void askNeighbour(Item item, int[] answers) {
        Subgroup subgroup = item.subgroup();
        int next = subgroup.lane() + 1;
        answers[item.localIndex()] = subgroup.shuffle(item.localIndex(), next < subgroup.itemCount() ? next : 0) + 1;
    }
}
