package dev.sugarcube.driver.cuda;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Hazards;
import dev.sugarcube.driver.Recording;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Commands as a CUDA graph, with an edge only where one needs another.
 *
 * @param reads for each storage, the hull of what is read, so that ordering a replay costs no more for a longer graph
 * @param writes the same for what is written
 */
record CudaRecording(Context context, CudaGraph graph, List<Span> reads, List<Span> writes) implements Recording {
    static CudaRecording of(Context context, Kernels kernels, List<Command> commands) {
        IdentityHashMap<Storage, Span> reads = new IdentityHashMap<>();
        IdentityHashMap<Storage, Span> writes = new IdentityHashMap<>();
        for (Command command : commands) {
            Accesses.forEach(
                    command,
                    (span, isWrite) -> (isWrite ? writes : reads).merge(span.storage(), span, CudaRecording::hull));
        }
        CudaGraph graph = CudaGraph.build(context, kernels, empty -> addNodes(empty, commands));
        return new CudaRecording(context, graph, List.copyOf(reads.values()), List.copyOf(writes.values()));
    }

    private static Span hull(Span a, Span b) {
        long start = Math.min(a.offset(), b.offset());
        return new Span(a.storage(), start, Math.max(a.offset() + a.bytes(), b.offset() + b.bytes()) - start);
    }

    /** Lanes drop the edges that others imply, without which CUDA would not see that a chain is a straight line. */
    private static void addNodes(CudaGraph graph, List<Command> commands) {
        Hazards<Step> hazards = new Hazards<>();
        long number = 0;
        for (Command command : commands) {
            if (command instanceof Barrier) {
                continue;
            }
            Step step = new Step(number++);
            step.findNeeds(command, hazards);
            Optional<Step> previous = step.needs.stream().filter(Step::isLast).findFirst();
            previous.map(last -> requireNonNull(last.lane)).orElseGet(Lane::new).append(step);
            step.handle = graph.add(
                    command,
                    Stream.concat(previous.stream(), step.needs.stream())
                            .mapToLong(need -> need.handle)
                            .toArray());
        }
    }

    @Override
    public void close() {
        context.cleanUp(graph::destroy);
    }
}
