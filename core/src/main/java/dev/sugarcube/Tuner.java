package dev.sugarcube;

import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.tune.TuningRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * Finds the fastest of several ways to do one piece of work, and caches the choice for the device, on disk too.
 * Immutable, and cheap to make at each call.
 *
 * {@snippet :
 * Tuner.of("blur", List.of(256, 64, 1024))
 *         .forSizes(n)
 *         .run(gpu, size -> gpu.launch(Grid.covering(n, size), item -> blur(item, in, out)));
 * }
 *
 * @param <C> the type of the candidates, such as a group size. A candidate's {@code toString} names it in logs and in
 *     saved results.
 */
public final class Tuner<C> {
    private final String name;
    private final List<C> candidates;
    private final List<Long> sizes;
    private final List<Long> exactSizes;
    private final Duration goodEnough;

    private Tuner(String name, List<C> candidates, List<Long> sizes, List<Long> exactSizes, Duration goodEnough) {
        this.name = name;
        this.candidates = candidates;
        this.sizes = sizes;
        this.exactSizes = exactSizes;
        this.goodEnough = goodEnough;
    }

    /**
     * Creates a tuner.
     *
     * @param <C> the type of the candidates
     * @param name identifies the work. Each name has its own winners, so include anything besides a size that may
     *     change the winner, as in {@code "product of halves, transposed"}.
     * @param candidates the best guess first, which is the default when nothing can be timed
     */
    public static <C> Tuner<C> of(String name, List<C> candidates) {
        if (candidates.isEmpty()) {
            throw new IllegalArgumentException("The tuner " + name + " needs at least one candidate");
        }
        return new Tuner<>(Objects.requireNonNull(name), List.copyOf(candidates), List.of(), List.of(), Duration.ZERO);
    }

    /** Returns a tuner for work of these sizes. Sizes that round up to the same powers of two share a winner. */
    public Tuner<C> forSizes(long... sizes) {
        List<Long> rounded = new ArrayList<>(sizes.length);
        List<Long> exact = new ArrayList<>(sizes.length);
        for (long size : sizes) {
            if (size < 0 || size > 1L << 62) {
                throw new IllegalArgumentException("The tuner " + name + " takes sizes from 0 to 2^62, not " + size);
            }
            rounded.add(size <= 1 ? size : Long.highestOneBit(size - 1) << 1);
            exact.add(size);
        }
        return new Tuner<>(name, candidates, rounded, exact, goodEnough);
    }

    /** Returns a tuner that stops at the first candidate that twice takes less than {@code time}. */
    public Tuner<C> withTarget(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("The tuner " + name + " cannot have the negative target " + time);
        }
        return new Tuner<>(name, candidates, sizes, exactSizes, time);
    }

    /**
     * Calls the action with the winner, and returns the winner. If that throws, is refused or faults at these sizes,
     * its work is dropped and the next best takes its place.
     *
     * <p>If no winner is known, this first calls the action a few times with each candidate, and waits while the device
     * times them. In those calls the calling thread's work on the device is {@linkplain DeviceStream#capture captured},
     * and writes to scratch copies of its arrays. Arrays that the action allocates in such a call are closed when it
     * returns, and its other side effects happen each time.
     *
     * @param on where the action launches. While its stream is capturing, nothing is timed.
     * @param action does the work with the candidate that it is given
     * @throws SugarcubeException with each candidate's cause, if all fail
     */
    public C run(Launcher on, Consumer<? super C> action) {
        Objects.requireNonNull(action);
        Headroom.require();
        TaskStream stream = on.target();
        if (candidates.size() == 1) {
            action.accept(candidates.getFirst());
            return candidates.getFirst();
        }
        IntConsumer byIndex = index -> action.accept(candidates.get(index));
        String title = on.options.fastMath() ? name + " with fast math" : name;
        TuningRequest contest =
                new TuningRequest(title, sizes, exactSizes, candidates, goodEnough, action.getClass(), byIndex);
        return candidates.get(on.runtime.autotuner().run(stream, contest));
    }
}
