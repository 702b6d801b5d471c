package dev.sugarcube.compiler.emit.jvm.blocks;

import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Something that is done for all lanes of a block. */
public sealed interface Step {
    /**
     * An element for each lane.
     *
     * @param index the first lane's, or without a stride each lane's own
     */
    record Place(Memory memory, Value index, @Nullable Value stride) {
        public List<Value> operands() {
            return stride == null ? List.of(index) : List.of(index, stride);
        }
    }

    /** A store by the lanes whose mask is set. */
    record Write(Place place, Value value, Value mask) {}

    /** A loop over the lanes, each of which computes some temps. */
    sealed interface LaneLoop extends Step {
        List<Temp> temps();
    }

    /**
     * Each lane computes the temps, makes the writes, and then gives the carried values to the next.
     *
     * @param isVector whether all of it has vector instructions
     */
    record Sweep(List<Temp> temps, List<Write> writes, Map<Temp, Value> carried, boolean isVector)
            implements LaneLoop {}

    /** In the lanes whose mask is set, the last of the temps replaces a value. */
    record Patch(Value mask, List<Temp> temps, Value value) implements LaneLoop {}

    /** Copies neighbouring elements to scratch. */
    record CopyIn(Temp temp, Place place) implements Step {}

    /** Copies from scratch to neighbouring elements. */
    record CopyOut(Value value, Place place) implements Step {}

    /** Copies bits to the scratch of another type. */
    record Reinterpret(Temp temp, Value operand) implements Step {}

    /** Runs steps only if a mask is set in so many lanes. */
    record When(Value mask, Count count, List<Step> steps) implements Step {}

    /** Leaves the block to the loop's own code. */
    record Escape() implements Step {}

    enum Count {
        SOME,
        ALL,
        NOT_ALL
    }
}
