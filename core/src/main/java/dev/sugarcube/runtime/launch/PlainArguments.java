package dev.sugarcube.runtime.launch;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Use;
import dev.sugarcube.runtime.transfer.PlainArray;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The plain Java arrays of one launch, which go to the device before it and come back before its call returns. */
final class PlainArguments {
    private final DeviceArrays device;
    private final TaskStream stream;
    private final List<PlainArray> copies = new ArrayList<>();

    /** The uses are those of the launch's device arrays, with nulls for the rest. */
    PlainArguments(DeviceArrays device, TaskStream stream, StackTraceElement kernel, @Nullable Use[] uses) {
        this.device = device;
        this.stream = stream;
        if (stream.isRecording()) {
            throw new SugarcubeException("The launch of " + kernel + " uses a plain Java array or prints,"
                    + " or has a counter such as an AtomicInteger,"
                    + " so it cannot be captured in a graph: a replay does not wait to copy the array in and out.\n"
                    + "Fix: give the kernel device arrays or kept ones (Device.keep), for counters too,"
                    + " and do not print from it.");
        }
        requireUnmarkedInputs(uses);
    }

    /**
     * Gives the device the first elements of an array, and adds their allocation to the temporaries.
     *
     * @param whole whether the launch is sure to write all of them
     */
    Use bind(Object array, Effect effect, long length, boolean whole, List<Allocation> temporaries) {
        Element element = effect.buffer().element();
        Storage inPlace = device.backend().wrap(array);
        Allocation allocation = inPlace == null
                ? device.allocator().allocate(element, length, false, false)
                : new Allocation(new Span(inPlace, 0, length * element.bytes()));
        temporaries.add(allocation);
        // The upload is an input even of a launch that only writes, since what it leaves alone is compared.
        Use use = new Use(allocation, 0, allocation.bytes(), effect.reads() || !whole, effect.writes(), false);
        if (inPlace == null) {
            copies.add(new PlainArray(array, element, use));
            copies.getLast().upload(device.transfers(), stream, whole);
        }
        return use;
    }

    /** A plain array cannot be marked, so what is computed from a marked array must never reach one. */
    private void requireUnmarkedInputs(@Nullable Use[] uses) {
        Use[] inputs =
                Arrays.stream(uses).filter(use -> use != null && use.reads()).toArray(Use[]::new);
        if (inputs.length > 0) {
            Task check = Task.marker("check the inputs", inputs);
            device.scheduler().enqueue(stream, check);
            device.scheduler().await(check);
            if (check.outcome() != null) {
                device.scheduler().errors().report(stream, check.outcome());
            }
        }
    }

    /**
     * Waits for the launch, copies the arrays back and throws its errors. As in plain Java, what items stored before a
     * fault stays stored.
     */
    void finish(Task task) {
        device.scheduler().awaitDespiteFullHeap(task);
        finish(task.outcome(), task.outcome() == null || task.faulted());
    }

    /** The same for a launch that is over. It has results if its items have run on good inputs. */
    void finish(@Nullable SugarcubeException outcome, boolean hasResults) {
        SugarcubeException failure = outcome;
        for (PlainArray copy : hasResults ? copies : List.<PlainArray>of()) {
            SugarcubeException unreadable = copy.download(device.transfers(), stream);
            failure = unreadable != null ? unreadable : failure;
        }
        device.scheduler().errors().report(stream, failure);
    }
}
