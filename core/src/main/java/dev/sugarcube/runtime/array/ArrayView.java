package dev.sugarcube.runtime.array;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.capture.DeviceView;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.Span;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.stream.Allocation;
import dev.sugarcube.runtime.stream.Scheduler;
import dev.sugarcube.runtime.stream.StreamMode.Trial;
import dev.sugarcube.runtime.stream.Use;
import java.lang.ref.Cleaner;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What stands behind a device array: a range of an allocation. The view that the allocation was made for owns it. */
public final class ArrayView implements DeviceView {
    private final DeviceArrays device;
    private final Allocation allocation;
    private final Element element;
    private final long offset;
    private final long length;

    /** Keeps the owner reachable, and so the memory alive, for as long as a slice is. */
    private final @Nullable ArrayView parent;

    private Cleaner.@Nullable Cleanable cleanable;
    private @Nullable Map<Element, Object> retyped;
    private volatile boolean closed;

    private ArrayView(
            DeviceArrays device,
            Allocation allocation,
            Element element,
            long offset,
            long length,
            @Nullable ArrayView parent) {
        this.device = device;
        this.allocation = allocation;
        this.element = element;
        this.offset = offset;
        this.length = length;
        this.parent = parent;
    }

    static ArrayView owning(DeviceArrays device, Allocation allocation, Element element, long length) {
        ArrayView view = owning(device, allocation, element, 0, length);
        Trial trial = device.streams().trial();
        if (trial != null) {
            trial.made(allocation);
        }
        return view;
    }

    static ArrayView owning(DeviceArrays device, Allocation allocation, Element element, long offset, long length) {
        ArrayView view = new ArrayView(device, allocation, element, offset, length, null);
        Scheduler scheduler = device.scheduler();
        view.cleanable = device.cleaner().register(view, () -> scheduler.close(allocation));
        return view;
    }

    /** Like a slice, it starts within its allocation, so that kernels know how it is aligned. */
    static ArrayView borrowing(DeviceArrays device, Span span, Element element) {
        int size = element.bytes();
        return owning(device, Allocation.borrowed(span), element, span.offset() / size, span.bytes() / size);
    }

    public ArrayView slice(long from, long count) {
        Objects.checkFromIndexSize(from, count, length);
        requireUsable();
        return new ArrayView(device, allocation, element, offset + from, count, owner());
    }

    /** The same bytes as elements of another type, which must divide them. */
    public ArrayView as(Element other) {
        requireUsable();
        int size = other.bytes();
        if (start() % size != 0 || bytes() % size != 0) {
            throw new IllegalArgumentException("Elements of " + size + " bytes do not divide the " + bytes()
                    + " bytes that start at byte " + start()
                    + " of an array.\nFix: take a slice whose start and length are"
                    + " multiples of " + size / element.bytes() + ".");
        } else if (!device.backend().target().isGrid() && bytes() / size > Integer.MAX_VALUE - 8) {
            throw new IllegalArgumentException("A view of " + bytes() / size + " elements is longer than the arrays of "
                    + device + ".\nFix: take views of slices.");
        }
        return new ArrayView(device, allocation, other, start() / size, bytes() / size, owner());
    }

    private ArrayView owner() {
        return parent == null ? this : parent;
    }

    /** Whether the memory was allocated for another type. */
    public boolean isRetyped() {
        return parent != null && parent.element != element;
    }

    public boolean overlaps(ArrayView other) {
        return allocation == other.allocation
                && Math.max(start(), other.start()) < Math.min(start() + bytes(), other.start() + other.bytes());
    }

    private long start() {
        return offset * element.bytes();
    }

    /** The use of this view's first elements. The view must stay reachable until the task is queued. */
    public Use use(long elements, boolean reads, boolean writes, boolean overwrites) {
        long start = start();
        Use use = new Use(allocation, start, start + elements * element.bytes(), reads, writes, overwrites);
        Trial trial = device.streams().trial();
        return trial == null ? use : trial.redirect(use, owner().element);
    }

    public Use reading() {
        return use(length, true, false, false);
    }

    Use overwriting() {
        return use(length, false, true, true);
    }

    /** For a call on the calling thread's stream, whose capture a refusal fails. */
    public void requireUsable() {
        try {
            requireUsableOn(device);
        } catch (SugarcubeException e) {
            throw device.scheduler().failCapture(device.stream(), e);
        }
    }

    public void requireUsableOn(DeviceArrays user) {
        if (!device.isSameDevice(user)) {
            throw new SugarcubeException("The array belongs to "
                    + (device.toString().equals(user.toString())
                            ? "another Device that was opened on " + user
                            : "the device " + device + ", not to " + user)
                    + ".\nFix: allocate an array on this device and copy the other into it with copyFrom.");
        }
        device.lock().requireOpen();
        if (closed || (parent != null && parent.closed)) {
            throw allocation.closedError();
        }
    }

    public void close() {
        if (allocation.mayFreeStorage()) {
            Headroom.requireLesserStack();
        } else {
            Headroom.requireShallowStack();
        }
        closed = true;
        if (cleanable != null) {
            cleanable.clean();
            if (allocation.isBorrowed()) {
                // Its owner may free the memory next.
                device.scheduler().queue().awaitAll();
            }
        }
    }

    public DeviceArrays device() {
        return device;
    }

    public long bytes() {
        return length * element.bytes();
    }

    @Override
    public Element element() {
        return element;
    }

    public Allocation allocation() {
        return allocation;
    }

    /** To the compiler, views of different types are different memory. A launch sees to it that they are. */
    @Override
    public Object storage() {
        return isRetyped() ? owner().storageOf(element) : allocation;
    }

    private synchronized Object storageOf(Element other) {
        retyped = retyped != null ? retyped : new EnumMap<>(Element.class);
        return retyped.computeIfAbsent(other, _ -> new Object());
    }

    @Override
    public long offset() {
        return offset;
    }

    @Override
    public long length() {
        return length;
    }
}
