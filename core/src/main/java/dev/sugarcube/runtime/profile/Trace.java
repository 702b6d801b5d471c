package dev.sugarcube.runtime.profile;

import dev.sugarcube.runtime.events.HostEvent;
import dev.sugarcube.runtime.stream.Task;
import dev.sugarcube.runtime.stream.TaskKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/** All that a device and its host threads have done. Safe for use by any thread. */
final class Trace {
    /** The totals go on past this, but the timeline must not fill the heap. */
    static final int MAX_SLICES = 500_000;

    /** The times are in the device's ticks. */
    record DeviceSlice(String name, TaskKind work, long start, long end, long bytes) {}

    /** The start is a {@link System#nanoTime}. */
    record HostSlice(HostEvent.Kind kind, String subject, long thread, long start, long nanos) {}

    final KernelTable table = new KernelTable();
    final List<DeviceSlice> onDevice = new ArrayList<>();
    final List<HostSlice> onHost = new ArrayList<>();
    final Map<Long, String> threadNames = new TreeMap<>();
    long dropped;

    private final Map<StackTraceElement, String> kernelNames = new HashMap<>();

    synchronized void ran(Task task, long start, long end, OptionalLong nanos) {
        StackTraceElement frame = task.kernel();
        String kernel = frame == null ? null : kernelNames.computeIfAbsent(frame, StackTraceElement::toString);
        table.add(kernel, task.work(), task.bytes(), nanos);
        if (nanos.isPresent() && hasRoom()) {
            String name = kernel != null && task.work() == TaskKind.LAUNCH
                    ? kernel
                    : task.work().toString();
            onDevice.add(new DeviceSlice(name, task.work(), start, end, task.bytes()));
        }
    }

    synchronized void addHostSlice(HostEvent.Kind kind, String subject, long start, long end) {
        if (hasRoom()) {
            Thread thread = Thread.currentThread();
            threadNames.putIfAbsent(thread.threadId(), thread.getName());
            onHost.add(new HostSlice(kind, subject.intern(), thread.threadId(), start, end - start));
        }
    }

    private boolean hasRoom() {
        boolean hasRoom = onDevice.size() + onHost.size() < MAX_SLICES;
        dropped += hasRoom ? 0 : 1;
        return hasRoom;
    }
}
