package dev.sugarcube.runtime.launch;

import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.stream.Allocation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the buffers of a launch that can share a binding. Those of one allocation stay in one storage, wherever it moves. */
final class SharedBindings {
    private SharedBindings() {}

    /** For each such buffer, the first of its allocation. Both are given by index. */
    static Map<Integer, Integer> of(List<Effect> effects, Arguments arguments) {
        Map<Allocation, Integer> firsts = new HashMap<>();
        Map<Integer, Integer> bindings = new HashMap<>();
        for (Effect effect : effects) {
            int index = effect.buffer().index();
            Integer first = arguments.view(effect.buffer()) instanceof ArrayView view
                    ? firsts.putIfAbsent(view.allocation(), index)
                    : null;
            if (first != null) {
                bindings.put(first, first);
                bindings.put(index, first);
            }
        }
        return bindings;
    }
}
