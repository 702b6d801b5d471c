package dev.sugarcube.runtime.tune;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.print.Printer;
import dev.sugarcube.runtime.graph.RecordedGraph;
import dev.sugarcube.runtime.profile.Window;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.StreamMode.Trial;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.ThreadStreams;
import dev.sugarcube.runtime.stream.Use;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;

/** Tries out the candidates of one request on a stream of its own. They leave the caller's arrays and errors alone. */
final class Trials implements AutoCloseable {
    private final TuningContext context;
    private final TuningRequest request;
    private final ScratchArrays scratch;
    private final TaskStream stream = TaskStream.internal();
    private final Map<Integer, RecordedGraph> recorded = new HashMap<>();
    private boolean areRecordable = true;

    Trials(TuningContext context, TuningRequest request) {
        this.context = context;
        this.request = request;
        this.scratch = new ScratchArrays(context);
    }

    /** The code that a candidate launches. Nothing is compiled for the device, and nothing runs. */
    String survey(int candidate) {
        StringBuilder code = new StringBuilder();
        BiPredicate<Kernel, Boolean> printing = (kernel, isRecordable) -> {
            areRecordable &= isRecordable;
            code.append(Printer.print(kernel, kernel.shape().groupSize()));
            return false;
        };
        BiFunction<Use, Element, Use> noting = (use, element) -> {
            scratch.expect(use, element);
            return use;
        };
        record(candidate, printing, noting).close();
        return code.toString();
    }

    /** Whether the launches so far can be timed, which those that use plain Java arrays or print cannot. */
    boolean areRecordable() {
        return areRecordable;
    }

    /** Throws if the device cannot take a candidate's work. Nothing runs. */
    void compile(int candidate) {
        BiPredicate<Kernel, Boolean> compiling = (_, isRecordable) -> {
            areRecordable &= isRecordable;
            return true;
        };
        record(candidate, compiling, (use, _) -> use).close();
    }

    /** Runs a candidate once, and returns its time if the clock has given one. */
    Optional<Duration> time(int candidate) {
        RecordedGraph graph =
                recorded.computeIfAbsent(candidate, _ -> record(candidate, (_, _) -> true, scratch::redirect));
        try {
            scratch.refresh(stream);
            // A replay is one task, so on an idle device nothing comes between the window's two stamps.
            context.scheduler().queue().awaitAll();
            Window window = context.windows().start(stream);
            try {
                graph.replay(stream);
                return context.windows().end(window).await();
            } finally {
                context.windows().abandon(window);
            }
        } finally {
            // The window has thrown them already.
            var _ = context.scheduler().errors().take(stream, null);
        }
    }

    /** Runs a candidate that has not been surveyed once, and throws if it faults. */
    void tryOut(int candidate) {
        survey(candidate);
        time(candidate);
    }

    /** Frees the temporary arrays of a candidate that will not run again. */
    void discard(int candidate) {
        RecordedGraph graph = recorded.remove(candidate);
        if (graph != null) {
            graph.close();
        }
    }

    /**
     * Surveying, compiling and timing differ in which launches they admit and in where they redirect uses.
     *
     * @param admits answers {@link Trial#admit}
     * @param ofCaller redirects the uses of what the candidate has not allocated itself
     */
    private RecordedGraph record(
            int candidate, BiPredicate<Kernel, Boolean> admits, BiFunction<Use, Element, Use> ofCaller) {
        Set<Allocation> own = new HashSet<>();
        Trial trial = new Trial() {
            @Override
            public boolean admit(Kernel kernel, boolean isRecordable) {
                return admits.test(kernel, isRecordable);
            }

            @Override
            public void made(Allocation allocation) {
                own.add(allocation);
            }

            @Override
            public Use redirect(Use use, Element element) {
                return own.contains(use.allocation()) ? use : ofCaller.apply(use, element);
            }
        };
        ThreadStreams streams = context.streams();
        try {
            return context.graphs()
                    .recordTrial(
                            stream,
                            trial,
                            streams.assigned(),
                            () -> streams.runOn(stream, () -> request.action().accept(candidate)));
        } finally {
            own.forEach(this::end);
        }
    }

    /** What a trial has queued may never run, so an array that the action kept would lack its contents. */
    private void end(Allocation allocation) {
        context.lock().run(() -> {
            allocation.endTrial();
            context.scheduler().close(allocation);
        });
    }

    @Override
    public void close() {
        recorded.values().forEach(RecordedGraph::close);
        scratch.close();
    }
}
