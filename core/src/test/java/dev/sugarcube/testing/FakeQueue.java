package dev.sugarcube.testing;

import dev.sugarcube.compiler.ir.abi.HostArrays;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Command.Replay;
import dev.sugarcube.driver.Command.Resolve;
import dev.sugarcube.driver.Command.Stamp;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongUnaryOperator;

/**
 * The queue of a fake device. Nothing runs until it is waited for, and then commands that no barrier parts run in a
 * shuffled order, even across submissions, so that a missing barrier or an early release gives a wrong result.
 */
public final class FakeQueue {
    /** By the device's clock, each dispatch and copy takes this long, and nothing else takes any time. */
    public static final Duration COMMAND_TIME = Duration.ofMillis(1);

    static final int NANOS_PER_TICK = 40;
    private static final int MAX_LAG_NANOS = 300_000;

    private final DriverCalls calls;
    private final Random random;
    private final boolean lags;
    private final Deque<List<Command>> pending = new ArrayDeque<>();
    private final List<List<Command>> history = new ArrayList<>();
    private long ticks = 1;
    private volatile LongUnaryOperator clockFault = LongUnaryOperator.identity();
    private long submitted;
    private long ran;
    private long completed;
    private long heldAfter = Long.MAX_VALUE;
    private Duration fruitlessWaiting = Duration.ZERO;
    private Duration longestTimeout = Duration.ZERO;

    FakeQueue(DriverCalls calls, long seed, boolean lags) {
        this.calls = calls;
        this.random = new Random(seed);
        this.lags = lags;
    }

    /** Lets no later submission complete. */
    public synchronized void hold() {
        heldAfter = submitted;
    }

    /** Lets that many more of the held submissions complete. */
    public synchronized void release(int submissions) {
        heldAfter += submissions;
        notifyAll();
    }

    public synchronized void release() {
        heldAfter = Long.MAX_VALUE;
        notifyAll();
    }

    /** The submissions since the last {@link #forget}. */
    public synchronized List<List<Command>> submissions() {
        return List.copyOf(history);
    }

    /** Their commands of one type, in order. */
    public <T extends Command> List<T> commands(Class<T> type) {
        return submissions().stream()
                .flatMap(List::stream)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    /** Passes each later timestamp through a function. */
    public void distortClock(LongUnaryOperator fault) {
        clockFault = fault;
    }

    public synchronized void forget() {
        history.clear();
    }

    /** The sum of the timeouts of the waits on a silently lost device, which return at once to spare tests the time. */
    public synchronized Duration fruitlessWaiting() {
        return fruitlessWaiting;
    }

    public synchronized Duration longestTimeout() {
        return longestTimeout;
    }

    synchronized long submit(List<Command> commands) {
        pending.add(commands);
        history.add(commands);
        return ++submitted;
    }

    synchronized boolean hasCompleted(long ticket) {
        return ticket <= completed || calls.isLost();
    }

    boolean await(long ticket, Duration timeout) {
        if (lags) {
            LockSupport.parkNanos(random.nextInt(MAX_LAG_NANOS));
        }
        if (!awaitRelease(ticket, timeout) || (lags && random.nextInt(4) == 0)) {
            return false;
        }
        run(takeRunnable());
        synchronized (this) {
            completed = Math.max(completed, ticket);
        }
        return true;
    }

    private synchronized boolean awaitRelease(long ticket, Duration timeout) {
        calls.check(ticket <= submitted, "a wait for a ticket that was never given");
        longestTimeout = Collections.max(List.of(longestTimeout, timeout));
        boolean interrupted = false;
        long deadline = System.nanoTime() + timeout.toNanos();
        while (ticket > heldAfter && !calls.isLost() && System.nanoTime() - deadline < 0) {
            try {
                wait(1);
            } catch (InterruptedException _) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (calls.isLost()) {
            fruitlessWaiting = fruitlessWaiting.plus(timeout);
        }
        return ticket <= heldAfter && !calls.isLost();
    }

    /** A device runs ahead of what is waited for. */
    private synchronized List<Command> takeRunnable() {
        List<Command> commands = new ArrayList<>();
        for (; ran < Math.min(submitted, heldAfter); ran++) {
            for (Command command : pending.remove()) {
                commands.addAll(
                        switch (command) {
                            case Replay(FakeRecording recording) -> recording.commands;
                            case Stamp _ -> List.of(new Barrier(), command, new Barrier());
                            default -> List.of(command);
                        });
            }
        }
        return commands;
    }

    private void run(List<Command> commands) {
        for (int start = 0, end = 0; end <= commands.size(); end++) {
            if (end == commands.size() || commands.get(end) instanceof Barrier) {
                Collections.shuffle(commands.subList(start, end), random);
                start = end + 1;
            }
        }
        for (Command command : commands) {
            switch (command) {
                case Dispatch dispatch -> ((FakePipeline) dispatch.pipeline()).run(dispatch);
                case Copy(var from, var to) -> FakePipeline.bytesOf(to).copyFrom(FakePipeline.bytesOf(from));
                case Fill(var span, var word) -> HostArrays.fill(FakePipeline.bytesOf(span), word);
                case Stamp(var set, var slot) -> ((FakeQuerySet) set).ticks[slot] = clockFault.applyAsLong(ticks);
                case Resolve(var set, var first, var to) ->
                    FakePipeline.bytesOf(to)
                            .copyFrom(MemorySegment.ofArray(((FakeQuerySet) set).ticks)
                                    .asSlice(8L * first, to.bytes()));
                case Barrier _, Replay _ -> {}
            }
            if (command instanceof Dispatch || command instanceof Copy) {
                ticks += COMMAND_TIME.toNanos() / NANOS_PER_TICK;
            }
        }
    }
}
