package dev.sugarcube.driver.cuda;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Resolve;
import dev.sugarcube.driver.Command.Stamp;
import dev.sugarcube.driver.Pipeline;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * Issues commands to streams, and finds out when they have run, by an event at the end of each stream that a submission
 * has used. One thread may wait while another makes the other calls. The context is current.
 */
final class Submissions {
    /** A sleeping thread wakes 0.1 ms late or so, which only a longer wait can afford. */
    private static final long SPIN_NANOS = 5_000_000;

    /** A query takes locks that launches need. */
    private static final long NANOS_BETWEEN_QUERIES = 1000;

    /** A sleep lasts this fraction of the wait so far. */
    private static final int SLEEP_DIVISOR = 1024;

    private static final long MAX_SLEEP_NANOS = 1_000_000;

    /** The actions are for the host, once the events have come. */
    private record Submission(long ticket, long lastStep, List<Long> events, Deque<Runnable> actions) {}

    private final Cuda cuda;
    private final List<CudaStream> streams = new ArrayList<>();
    private final Planner planner;
    private final Events events;
    private final Clock clock;
    private final long mainStream;
    private final Queue<Submission> inFlight = new ConcurrentLinkedQueue<>();

    /** Their events are reused only at the next submission, as the one under way may be about to wait for them. */
    private final Queue<Submission> completed = new ConcurrentLinkedQueue<>();

    private long tickets;
    private long finishedStep = -1;
    private boolean isStreamLent;

    Submissions(Context context, Kernels kernels) {
        this.cuda = context.cuda();
        List<Lane> lanes = new ArrayList<>();
        for (int i = 0; i < Planner.LANES; i++) {
            streams.add(new CudaStream(context, kernels));
            lanes.add(streams.getLast().lane);
        }
        this.planner = new Planner(lanes);
        this.events = new Events(cuda, Code.EVENT_DISABLE_TIMING);
        this.clock = new Clock(cuda);
        this.mainStream = streams.getFirst().handle();
    }

    /** The stream for other libraries' work. */
    long lendStream() {
        isStreamLent = true;
        return mainStream;
    }

    /** No ticket covers that work, and CUDA does not promise to wait for it before it frees memory. */
    void awaitForeignWork() {
        if (isStreamLent) {
            cuda.call(Api.STREAM_SYNCHRONIZE, mainStream);
        }
    }

    void followForeignWork() {
        planner.fenceNext();
    }

    long submit(List<Command> commands) {
        for (Submission done = completed.poll(); done != null; done = completed.poll()) {
            done.events().forEach(events::give);
            finishedStep = Math.max(finishedStep, done.lastStep());
        }
        planner.finishedUpTo(finishedStep);
        List<Long> recorded = new ArrayList<>(2);
        Deque<Runnable> actions = new ArrayDeque<>(0);
        try {
            issue(planner.plan(commands), recorded, actions);
        } catch (RuntimeException | Error e) {
            recorded.forEach(events::give);
            finishedStep = planner.newest();
            // No event follows the commands that were issued, so only this keeps them from outliving their memory.
            streams.forEach(CudaStream::drain);
            throw e;
        }
        inFlight.add(new Submission(++tickets, planner.newest(), recorded, actions));
        return tickets;
    }

    private void issue(List<Planner.Placed> plan, List<Long> recorded, Deque<Runnable> actions) {
        BitSet signals = signalsOf(plan);
        for (int i = 0; i < plan.size(); i++) {
            Planner.Placed placed = plan.get(i);
            if (placed.command instanceof Resolve resolve) {
                actions.add(Clock.resolve(resolve));
                continue;
            }
            CudaStream stream = streams.get(placed.lane);
            for (Step need : placed.step.needs) {
                stream.waitFor(need.handle);
            }
            placed.step.needs.clear();
            if (placed.command instanceof Stamp stamp) {
                actions.add(clock.stamp(stamp, stream));
            } else if (!(placed.command instanceof Barrier)) {
                stream.issue(placed.command);
            }
            if (signals.get(i)) {
                placed.step.handle = events.take();
                recorded.add(placed.step.handle);
                stream.record(placed.step.handle);
            }
        }
        // Later submissions may need any step, and wait for the first event after it.
        long[] following = new long[Planner.LANES];
        for (Planner.Placed placed : plan.reversed()) {
            if (placed.step.handle != 0) {
                following[placed.lane] = placed.step.handle;
            } else if (placed.step.lane != null) {
                placed.step.handle = following[placed.lane];
            }
        }
    }

    /**
     * The positions of the steps that an event must follow: the last of each lane, and those that others wait for or,
     * after a barrier, will.
     */
    private static BitSet signalsOf(List<Planner.Placed> plan) {
        BitSet signals = new BitSet();
        for (int i = 0; i < plan.size(); i++) {
            Step step = plan.get(i).step;
            signals.set(i, step.isLast() || plan.get(i).command instanceof Barrier);
            for (Step need : step.needs) {
                long position = i - (step.number - need.number);
                if (position >= 0) {
                    signals.set((int) position);
                }
            }
        }
        return signals;
    }

    boolean await(long ticket, Duration timeout) {
        long start = System.nanoTime();
        for (Submission oldest = inFlight.peek();
                oldest != null && oldest.ticket() <= ticket;
                oldest = inFlight.peek()) {
            for (long event : oldest.events()) {
                if (!awaitEvent(event, start, timeout.toNanos())) {
                    return false;
                }
            }
            while (!oldest.actions().isEmpty()) {
                oldest.actions().getFirst().run();
                oldest.actions().removeFirst();
            }
            completed.add(inFlight.remove());
        }
        return true;
    }

    /** CUDA's own waits have no time limit. */
    private boolean awaitEvent(long event, long start, long timeout) {
        boolean interrupted = false;
        try {
            int result;
            while ((result = cuda.attempt(Api.EVENT_QUERY, event)) == Status.NOT_READY.value) {
                long now = System.nanoTime();
                if (now - start >= timeout) {
                    return false;
                } else if (now - start < SPIN_NANOS) {
                    while (System.nanoTime() - now < NANOS_BETWEEN_QUERIES) {
                        Thread.onSpinWait();
                    }
                } else {
                    interrupted |= Thread.interrupted();
                    LockSupport.parkNanos(Math.min((now - start) / SLEEP_DIVISOR, MAX_SLEEP_NANOS));
                }
            }
            cuda.check(Api.EVENT_QUERY, result);
            return true;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Drops the graphs that hold a kernel. */
    void forget(Pipeline pipeline) {
        streams.forEach(stream -> stream.chains.forget(pipeline));
    }

    void trim() {
        streams.forEach(stream -> stream.chains.clear());
    }

    void close() {
        streams.forEach(CudaStream::destroy);
        events.destroy();
        clock.destroy();
    }
}
