package dev.sugarcube.contract.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.DeviceStream;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.SugarcubeException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A stream beside the faults that it has yet to report, and the judge of what its reads and syncs give. */
final class ModelStream {
    private static final Pattern FAULT_CODE = Pattern.compile("planned fault (\\d+)");

    /** Held while a step is issued, since threads share the explicit streams. */
    final Lock lock = new ReentrantLock();

    final ModelWindows windows;

    private final World world;
    private final Supplier<DeviceStream> actual;
    private final Set<Integer> unreported = new HashSet<>();
    private final List<Runnable> pendingChecks = new ArrayList<>();

    ModelStream(World world, Supplier<DeviceStream> actual) {
        this.world = world;
        this.actual = actual;
        this.windows = new ModelWindows(world, this);
    }

    DeviceStream actual() {
        return actual.get();
    }

    void expectFault(int code) {
        unreported.add(code);
        windows.expectFault();
    }

    /** Makes a call that waits and reports errors. It gives exactly the values, or null values stand for a failure. */
    void check(int[] values, Supplier<int[]> call) {
        judge(values, takeUnreported(), call);
    }

    /** Like {@link #check} for a call that has been made, whose result is looked at some steps later. */
    void checkLater(int[] values, CompletableFuture<int[]> future) {
        Set<Integer> due = takeUnreported();
        pendingChecks.add(() -> judge(values, due, () -> {
            try {
                return future.join();
            } catch (CompletionException e) {
                throw (RuntimeException) e.getCause();
            }
        }));
    }

    void finishChecks() {
        pendingChecks.forEach(Runnable::run);
        pendingChecks.clear();
    }

    /** Makes a call that reports whichever faults happen to be known. */
    void mayReport(Runnable call) {
        // It could otherwise take those that a pending future is expected to report.
        finishChecks();
        try {
            call.run();
        } catch (KernelFaultException e) {
            if (world.hasDriverFailed()) {
                // The driver's failure may be among the suppressed ones, and has no code.
                return;
            }
            Set<Integer> reported = codesIn(e);
            assertThat(unreported).containsAll(reported);
            unreported.removeAll(reported);
        }
    }

    private Set<Integer> takeUnreported() {
        Set<Integer> due = Set.copyOf(unreported);
        unreported.clear();
        return due;
    }

    private void judge(int[] values, Set<Integer> due, Supplier<int[]> call) {
        Set<Integer> reported = Set.of();
        try {
            assertThat(call.get())
                    .as("what was read, where null means that the read must fail")
                    .isEqualTo(values);
        } catch (SugarcubeException e) {
            if (world.hasDriverFailed()) {
                return;
            }
            assertThat(e).isInstanceOf(KernelFaultException.class);
            reported = codesIn(e);
        }
        if (!world.hasDriverFailed()) {
            assertThat(reported).as("the faults reported").containsAll(due);
            // A spoilt range adds its cause, which may have been reported before or belong to another stream.
            assertThat(reported)
                    .as("the faults reported")
                    .hasSizeLessThanOrEqualTo(due.size() + (values == null ? 1 : 0));
        }
    }

    private static Set<Integer> codesIn(Throwable thrown) {
        List<Integer> codes = Stream.concat(Stream.of(thrown), Arrays.stream(thrown.getSuppressed()))
                .flatMap(error ->
                        FAULT_CODE.matcher(error.getMessage()).results().limit(1))
                .map(match -> Integer.valueOf(match.group(1)))
                .toList();
        assertThat(codes)
                .as("the faults in %s with %s", thrown, List.of(thrown.getSuppressed()))
                .hasSize(1 + thrown.getSuppressed().length)
                .doesNotHaveDuplicates();
        return Set.copyOf(codes);
    }
}
