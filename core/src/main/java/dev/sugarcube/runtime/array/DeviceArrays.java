package dev.sugarcube.runtime.array;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Span;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.graph.Graphs;
import dev.sugarcube.runtime.memory.Allocator;
import dev.sugarcube.runtime.pool.ResourceCleaner;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.DeviceLock;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.ThreadStreams;
import dev.sugarcube.runtime.stream.TransferTask;
import dev.sugarcube.runtime.transfer.PinnedBlocks;
import dev.sugarcube.runtime.transfer.Transfers;

/**
 * Makes one device's arrays, and is their way to the rest of its device.
 *
 * @param id the device's name in messages
 * @param runsLambdas see {@link dev.sugarcube.driver.Adapter#runsLambdas}
 */
public record DeviceArrays(
        String id,
        boolean runsLambdas,
        DeviceLock lock,
        Backend backend,
        Scheduler scheduler,
        ThreadStreams streams,
        Allocator allocator,
        Transfers transfers,
        PinnedBlocks pinned,
        Graphs graphs,
        ResourceCleaner cleaner) {
    boolean isSameDevice(DeviceArrays other) {
        return lock == other.lock;
    }

    /** The calling thread's stream. */
    TaskStream stream() {
        return streams.current();
    }

    /** An array for the user. One of zeros that is made in a capture is zeros again at that point of each replay. */
    public ArrayView allocate(Element element, long length, boolean zeroed) {
        Headroom.requireShallowStack();
        Headroom.requireHeap();
        TaskStream stream = stream();
        try {
            requireLength(element, length);
            boolean isRecording = stream.isRecording();
            if (isRecording) {
                Headroom.requireStack();
            }
            // A recorded write has not run yet, and until it does the array must not show what its memory held.
            Allocation allocation =
                    allocator.allocate(element, length, zeroed || isRecording, stream.isInPersistentScope());
            ArrayView view = ArrayView.owning(this, allocation, element, length);
            if (isRecording && zeroed && length > 0) {
                scheduler.enqueue(stream, TransferTask.clear(allocation));
            } else if (isRecording) {
                graphs.madeUninitialized(stream, allocation);
            }
            return view;
        } catch (RuntimeException e) {
            throw scheduler.failCapture(stream, e);
        }
    }

    /** An array in device memory that another library owns. */
    public ArrayView borrow(Element element, long address, long length) {
        Headroom.require();
        requireLength(element, length);
        if (address % element.bytes() != 0) {
            throw new IllegalArgumentException("The address of " + element.javaType() + "s must be a multiple of "
                    + element.bytes() + ", not 0x" + Long.toHexString(address));
        } else if (length == 0) {
            return allocate(element, 0, false);
        }
        try {
            return lock.call(() -> {
                lock.requireOpen();
                Span span = backend.borrow(address, length * element.bytes());
                if (span == null) {
                    throw new SugarcubeException("The device " + id + " cannot use another library's memory.\n"
                            + "Fix: open \"cuda\", or copy the data through the host.");
                }
                scheduler.queue().followForeignWork();
                return ArrayView.borrowing(this, span, element);
            });
        } catch (DeviceLostException e) {
            throw scheduler.queue().lose(e);
        }
    }

    /** An array with any contents, outside every scope. */
    ArrayView allocateTemporary(Element element, long length) {
        return ArrayView.owning(this, allocator.allocate(element, length, false, false), element, length);
    }

    /** The same for one that outlasts a tuner's trial. */
    public ArrayView allocateLasting(Element element, long length) {
        return ArrayView.owning(this, allocator.allocate(element, length, false, false), element, 0, length);
    }

    /** Three ints for the group counts of an indirect launch. */
    public ArrayView allocateCounts(TaskStream stream) {
        Headroom.require();
        Allocation counts = allocator.allocateCounts();
        graphs.madeUninitialized(stream, counts);
        return ArrayView.owning(this, counts, Element.INT, 3);
    }

    private void requireLength(Element element, long length) {
        if (length < 0) {
            throw new IllegalArgumentException("An array's length cannot be negative: " + length);
        }
        long most = backend.target().hasLongIndices() ? Long.MAX_VALUE / element.bytes() : Integer.MAX_VALUE;
        if (length > most) {
            throw new DeviceMemoryException("Cannot allocate " + length + " " + element.javaType() + "s: the limit of "
                    + id + " for one array is " + most + " elements.\nFix: split the data into several arrays.");
        }
    }

    /** Ends the hold of a native handle, whose user may have queued work that the scheduler cannot see. */
    public void takeBack(Allocation allocation) {
        lock.run(() -> {
            scheduler.queue().followForeignWork();
            scheduler.lifetimes().release(allocation);
        });
    }

    @Override
    public String toString() {
        return id;
    }
}
