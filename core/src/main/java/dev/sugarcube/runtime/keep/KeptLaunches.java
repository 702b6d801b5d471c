package dev.sugarcube.runtime.keep;

import dev.sugarcube.compiler.Specializer;
import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.frontend.Programs;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives launches the kernels' side of kept data, with no exchange between reading their arguments and queuing them. */
public final class KeptLaunches {
    /** Takes a launch the rest of the way. */
    public interface Queue {
        void accept(Programs.Bound<Specializer> bound, Redirection redirection);
    }

    /** Leads what runs a kernel object as plain Java to the kernels' side. */
    public interface Redirection {
        /** Null if that cannot be done, and the kernel must run compiled. */
        @Nullable
        Consumer<Object> apply(Consumer<Object> work);
    }

    private final DeviceArrays device;
    private final KeptData data;

    KeptLaunches(DeviceArrays device, KeptData data) {
        this.device = device;
        this.data = data;
    }

    public void launch(TaskStream stream, Programs<Specializer> programs, Object kernel, Shape shape, Queue queue) {
        Programs.Bound<Specializer> bound;
        data.lock.lock();
        try {
            bound = bind(stream, programs, kernel, shape);
            if (data.wasFound) {
                prepare(stream, bound.arguments(), bound.program().effects());
                Arguments arguments = bound.arguments();
                queue.accept(bound, work -> StandIn.of(kernel, arguments, data, work));
                return;
            }
        } finally {
            data.lock.unlock();
        }
        queue.accept(bound, work -> work);
    }

    /** Whether the kernel uses kept data that any kernel may have written since the last exchange. */
    public boolean usesWrittenData(Programs<Specializer> programs, Object kernel, Shape shape) {
        // Compiling must not hold the lock.
        programs.bind(kernel, shape, data);
        return data.locked(() -> {
            boolean[] isWritten = {false};
            data.watcher = kept -> isWritten[0] = isWritten[0] || kept.isWritten();
            try {
                programs.bind(kernel, shape, data);
            } finally {
                data.watcher = null;
            }
            return isWritten[0];
        });
    }

    private Programs.Bound<Specializer> bind(
            TaskStream stream, Programs<Specializer> programs, Object kernel, Shape shape) {
        data.wasFound = false;
        Programs.Bound<Specializer> bound = stream.isRecording() ? null : programs.find(kernel, shape, data);
        if (bound != null) {
            return bound;
        }
        // Compiling may wait for a class's initializer, which may launch kernels on another thread.
        data.lock.unlock();
        try {
            programs.bind(kernel, shape, data);
        } finally {
            data.lock.lock();
        }
        data.wasFound = false;
        data.capturing = graphOf(stream);
        try {
            return programs.bind(kernel, shape, data);
        } finally {
            data.capturing = null;
        }
    }

    private @Nullable KeptGraph graphOf(TaskStream stream) {
        return (KeptGraph) device.graphs().guardOf(stream, () -> new KeptGraph(data));
    }

    private void prepare(TaskStream stream, Arguments arguments, List<Effect> effects) {
        KeptGraph graph = stream.isRecording() ? graphOf(stream) : null;
        for (int i = 0; i < effects.size(); i++) {
            Effect effect = effects.get(i);
            if (arguments.view(effect.buffer()) instanceof KeptView view) {
                view.copy.prepare(effect.writes() && !stream.isRecording());
                arguments.replace(effect.buffer(), view.array());
                if (graph != null) {
                    graph.uses(view.copy, effect.writes());
                }
            }
        }
        if (graph != null) {
            graph.requireNoHostBetween();
        }
    }
}
