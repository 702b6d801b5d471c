package dev.sugarcube.compiler.emit;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.abi.TensorMap;
import dev.sugarcube.compiler.lower.groups.LowerExchanges;
import dev.sugarcube.compiler.lower.updates.Accumulation;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a compiled kernel takes, for the emitter and the driver to agree on.
 *
 * @param name for debuggers and profilers; it is the user's text, so never code or a file name as it stands
 * @param groupSize the number of invocations in a group, along the x axis
 * @param isGrouped whether the user has set the groups; code that is not for a grid then runs one for each column
 * @param needsLanes whether the code needs the device's subgroups to be at least as wide as its own
 * @param accumulations those that the code combines
 * @param sharedBindings by index, for each buffer that shares a binding, the one whose binding that is
 */
public record Signature(
        String name,
        List<Scalar> scalars,
        List<Buffer> buffers,
        int groupSize,
        boolean isGrouped,
        boolean needsLanes,
        boolean hasTileSteps,
        List<TensorMap> tensorMaps,
        List<Accumulation> accumulations,
        Map<Integer, Integer> sharedBindings) {
    public Signature(String name, List<Scalar> scalars, List<Buffer> buffers, int groupSize, boolean isGrouped) {
        this(name, scalars, buffers, groupSize, isGrouped, false, false, List.of(), List.of(), Map.of());
    }

    public static Signature of(Kernel kernel, int groupSize) {
        return of(kernel, groupSize, List.of());
    }

    public static Signature of(Kernel kernel, int groupSize, List<Accumulation> accumulations) {
        // Lowering may bring in the zero.
        List<Scalar> scalars = Stream.concat(kernel.scalars().stream(), Stream.of(Scalar.ZERO))
                .distinct()
                .toList();
        return new Signature(
                kernel.site().frame().toString(),
                scalars,
                kernel.buffers(),
                groupSize,
                kernel.shape().isGrouped(),
                LowerExchanges.needsLanes(kernel),
                kernel.hasTileSteps(),
                TensorMap.allIn(kernel),
                accumulations,
                Map.of());
    }

    public Signature sharing(Map<Integer, Integer> bindings) {
        return new Signature(
                name,
                scalars,
                buffers,
                groupSize,
                isGrouped,
                needsLanes,
                hasTileSteps,
                tensorMaps,
                accumulations,
                bindings);
    }

    /** The buffers that have a binding of their own. */
    public List<Buffer> bound() {
        return buffers.stream()
                .filter(buffer -> sharedBindings.getOrDefault(buffer.index(), buffer.index()) == buffer.index())
                .toList();
    }
}
