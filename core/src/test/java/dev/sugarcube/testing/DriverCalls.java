package dev.sugarcube.testing;

import dev.sugarcube.DeviceLostException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;

/** Counts the calls of a fake driver, fails those that a test picks, and notes those that break the contract. */
public final class DriverCalls {
    /** The message of every planned failure. */
    public static final String REASON = "the planned failure";

    /** The calls that can fail. */
    public enum Call {
        ALLOCATE,
        LOAD,
        SUBMIT,
        AWAIT,
        MAP,
        PREBUILD,
        QUERIES
    }

    private record Plan(int first, int times, Function<String, RuntimeException> exception) {}

    private final Map<Call, Integer> counts = new EnumMap<>(Call.class);
    private final Map<Call, Plan> plans = new EnumMap<>(Call.class);
    private final List<String> violations = new ArrayList<>();
    private final AtomicInteger insideExclusiveCalls = new AtomicInteger();
    private int failures;
    private volatile boolean lost;
    private volatile boolean closed;

    DriverCalls() {}

    public synchronized int count(Call call) {
        return counts.getOrDefault(call, 0);
    }

    /** How many calls have been failed. */
    public synchronized int failures() {
        return failures;
    }

    public void failNext(Call call, Function<String, RuntimeException> exception) {
        fail(call, 0, 1, exception);
    }

    /** Lets some more calls of a kind pass, and fails the ones after them. This replaces any plan for that kind. */
    public synchronized void fail(Call call, int passing, int times, Function<String, RuntimeException> exception) {
        plans.put(call, new Plan(count(call) + passing, times, exception));
    }

    public synchronized void stopFailing() {
        plans.clear();
    }

    /** From now on nothing completes, and only a submission tells why. */
    public void loseSilently() {
        lost = true;
    }

    public boolean isLost() {
        return lost;
    }

    synchronized void begin(Call call) {
        check(!closed, call + " after the device was closed");
        int position = count(call);
        counts.put(call, position + 1);
        Plan plan = plans.get(call);
        if (plan != null && position >= plan.first() && position - plan.first() < plan.times()) {
            RuntimeException exception = plan.exception().apply(REASON);
            failures++;
            lost |= exception instanceof DeviceLostException;
            throw exception;
        }
        if (lost && call == Call.SUBMIT) {
            throw new DeviceLostException("the queue is gone");
        }
    }

    /** Runs one of the calls that must come one at a time. */
    <T> T exclusively(String name, Supplier<T> body) {
        check(insideExclusiveCalls.incrementAndGet() == 1, name + " alongside another call");
        try {
            return body.get();
        } finally {
            insideExclusiveCalls.decrementAndGet();
        }
    }

    void close() {
        check(!closed, "the device was closed twice");
        closed = true;
    }

    synchronized void check(boolean holds, String otherwise) {
        if (!holds) {
            violations.add(otherwise);
        }
    }

    synchronized List<String> violations() {
        return List.copyOf(violations);
    }
}
