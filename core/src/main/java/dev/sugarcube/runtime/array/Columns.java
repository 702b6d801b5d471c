package dev.sugarcube.runtime.array;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.abi.HostArrays;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;

/** Arrays of one length that are made, written and closed together: what stands behind an array of records. */
public final class Columns {
    /** Each column starts where an array of its own would. */
    private static final int ALIGNMENT = 256;

    /** A kernel counts a storage's bytes with an int. */
    private static final long MAX_SHARED_BYTES = (1L << 31) - ALIGNMENT;

    private final List<ArrayView> all;

    /** The allocations that the columns lie in. A slice of the whole has none. */
    private final List<ArrayView> owners;

    private Columns(List<ArrayView> all, List<ArrayView> owners) {
        this.all = all;
        this.owners = owners;
    }

    /** Where a kernel can bind only so many storages, the columns share as few allocations as they can, and so bindings. */
    public static Columns allocate(DeviceArrays device, List<Element> elements, long length, boolean zeroed) {
        long room = device.backend().target().bindsStorages() && length >= 0 && length < MAX_SHARED_BYTES
                ? Math.min(device.allocator().maxBytes(), MAX_SHARED_BYTES)
                : 0;
        List<ArrayView> all = new ArrayList<>();
        List<ArrayView> owners = new ArrayList<>();
        try {
            while (all.size() < elements.size()) {
                List<Element> together = firstThatFit(elements.subList(all.size(), elements.size()), length, room);
                if (together.size() < 2) {
                    owners.add(device.allocate(elements.get(all.size()), length, zeroed));
                    all.add(owners.getLast());
                    continue;
                }
                long bytes = together.stream()
                        .mapToLong(element -> pitchOf(element, length))
                        .sum();
                owners.add(device.allocate(Element.FLOAT, bytes / Float.BYTES, zeroed));
                long start = 0;
                for (Element element : together) {
                    all.add(owners.getLast().as(element).slice(start / element.bytes(), length));
                    start += pitchOf(element, length);
                }
            }
            return new Columns(all, owners);
        } catch (RuntimeException | Error e) {
            owners.forEach(ArrayView::close);
            throw e;
        }
    }

    private static List<Element> firstThatFit(List<Element> elements, long length, long room) {
        int count = 0;
        for (long left = room; room > 0 && count < elements.size(); count++) {
            left -= pitchOf(elements.get(count), length);
            if (left < 0) {
                break;
            }
        }
        return elements.subList(0, count);
    }

    /** The bytes from the start of a column to that of the next. */
    private static long pitchOf(Element element, long length) {
        return Math.ceilDiv(length * element.bytes(), ALIGNMENT) * ALIGNMENT;
    }

    public List<ArrayView> all() {
        return all;
    }

    public Columns slice(long from, long count) {
        return new Columns(all.stream().map(column -> column.slice(from, count)).toList(), List.of());
    }

    /** A new Java array for each column, with its contents. */
    public Object[] read() {
        Object[] arrays = new Object[all.size()];
        for (int i = 0; i < arrays.length; i++) {
            ArrayView column = all.get(i);
            arrays[i] = Array.newInstance(column.element().javaType(), Math.toIntExact(column.length()));
            ArrayTransfers.read(column, HostArrays.segmentOf(arrays[i]));
        }
        return arrays;
    }

    /** Takes a Java array for each column. */
    public void write(Object[] arrays) {
        writeEach(column -> ArrayTransfers.write(HostArrays.segmentOf(arrays[column]), all.get(column)));
    }

    /** Runs an action that overwrites each column in turn. If it fails partway, the first is spoilt, and with it all records. */
    public void writeEach(IntConsumer write) {
        all.getFirst().requireUsable();
        ArrayTransfers.writeInParts(all.getFirst(), () -> {
            for (int column = 0; column < all.size(); column++) {
                write.accept(column);
            }
        });
    }

    public void close() {
        all.forEach(ArrayView::close);
        owners.forEach(ArrayView::close);
    }
}
