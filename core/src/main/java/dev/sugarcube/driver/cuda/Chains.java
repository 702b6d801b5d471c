package dev.sugarcube.driver.cuda;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Pipeline;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Launches a stream's dispatches in a row. A row of kernels that keeps coming, as in a loop, becomes a CUDA graph whose
 * arguments are updated where they have changed. That takes host and device about a third of the time of plain launches.
 */
final class Chains {
    static final int MAX_LENGTH = 64;
    private static final int MIN_LENGTH = 4;

    /** A graph costs as much to make as several launches of its kernels. */
    private static final int REPEATS_BEFORE_GRAPH = 4;

    /** Rows that cycle through more than this are forgotten before they are seen again, and never cost a graph. */
    private static final int CAPACITY = 128;

    private final Context context;
    private final Kernels kernels;
    private final LinkedHashMap<List<Pipeline>, Chain> byKernels = new LinkedHashMap<>(16, 0.75f, true);

    private final class Chain {
        int repeats;

        @Nullable
        CudaGraph graph;

        final long[] nodes;

        /** What each node was given last. */
        final MemorySegment[] layouts;

        Chain(int length) {
            nodes = new long[length];
            layouts = new MemorySegment[length];
        }

        void build(List<Dispatch> row) {
            try {
                graph = CudaGraph.build(context, kernels, empty -> {
                    for (int i = 0; i < nodes.length; i++) {
                        nodes[i] = i == 0 ? empty.add(row.get(i)) : empty.add(row.get(i), nodes[i - 1]);
                        remember(i, kernels.layOut(row.get(i)));
                    }
                });
            } catch (DeviceMemoryException _) {
                // A full device can still launch the kernels one by one.
                repeats = 0;
            }
        }

        void launch(CudaGraph built, List<Dispatch> row, long stream) {
            for (int i = 0; i < nodes.length; i++) {
                MemorySegment layout = kernels.layOut(row.get(i));
                if (layout.mismatch(layouts[i]) >= 0) {
                    built.update(nodes[i], row.get(i));
                    layouts[i].copyFrom(layout);
                }
            }
            built.launch(stream);
        }

        private void remember(int node, MemorySegment layout) {
            layouts[node] = MemorySegment.ofArray(layout.toArray(ValueLayout.JAVA_BYTE));
        }

        void destroy() {
            if (graph != null) {
                graph.destroy();
            }
        }
    }

    Chains(Context context, Kernels kernels) {
        this.context = context;
        this.kernels = kernels;
    }

    void launch(List<Dispatch> row, long stream) {
        Chain chain = row.size() < MIN_LENGTH ? null : chainOf(row);
        if (chain != null && chain.graph == null && ++chain.repeats >= REPEATS_BEFORE_GRAPH) {
            chain.build(row);
        }
        if (chain != null && chain.graph != null) {
            chain.launch(chain.graph, row, stream);
        } else {
            row.forEach(dispatch -> kernels.launch(dispatch, stream));
        }
    }

    private Chain chainOf(List<Dispatch> row) {
        List<Pipeline> key = new ArrayList<>(row.size());
        row.forEach(dispatch -> key.add(dispatch.pipeline()));
        Chain chain = byKernels.computeIfAbsent(key, _ -> new Chain(key.size()));
        if (byKernels.size() > CAPACITY) {
            byKernels.pollFirstEntry().getValue().destroy();
        }
        return chain;
    }

    /** Drops the graphs that hold a kernel. */
    void forget(Pipeline pipeline) {
        byKernels.entrySet().removeIf(entry -> {
            boolean holds = entry.getKey().contains(pipeline);
            if (holds) {
                entry.getValue().destroy();
            }
            return holds;
        });
    }

    void clear() {
        byKernels.values().forEach(Chain::destroy);
        byKernels.clear();
    }
}
