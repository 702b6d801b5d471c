package dev.sugarcube.runtime.array;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.HostArrays;
import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/** Arrays of one length that are made, written and closed together: what stands behind an array of records. */
public final class Columns {
    /** Each column starts where an array of its own would. */
    private static final int ALIGNMENT = 256;

    private final List<ArrayView> all;

    /** The allocations that the columns are slices of. A slice of the whole has none. */
    private final List<ArrayView> owners;

    private Columns(List<ArrayView> all, List<ArrayView> owners) {
        this.all = all;
        this.owners = owners;
    }

    /** Where a kernel can bind only so many storages, the columns of one type share allocations, and so bindings. */
    public static Columns allocate(DeviceArrays device, List<Element> elements, long length, boolean zeroed) {
        List<ArrayView> owners = new ArrayList<>();
        try {
            Map<Element, Deque<ArrayView>> spare = new EnumMap<>(Element.class);
            List<ArrayView> all = new ArrayList<>();
            for (Element element : elements) {
                Deque<ArrayView> ready = spare.computeIfAbsent(element, _ -> new ArrayDeque<>());
                if (ready.isEmpty()) {
                    long pitch = pitchOf(device, element, length);
                    int wanted = Collections.frequency(elements.subList(all.size(), elements.size()), element);
                    long count = pitch == 0
                            ? 1
                            : Math.clamp(device.allocator().maxBytes() / element.bytes() / pitch, 1, wanted);
                    owners.add(device.allocate(element, (count - 1) * pitch + length, zeroed));
                    for (int i = 0; i < count; i++) {
                        ready.add(owners.getLast().slice(i * pitch, length));
                    }
                }
                all.add(ready.remove());
            }
            return new Columns(all, owners);
        } catch (RuntimeException | Error e) {
            owners.forEach(ArrayView::close);
            throw e;
        }
    }

    /** How many elements lie between the starts of columns that share an allocation, or zero if none do. */
    private static long pitchOf(DeviceArrays device, Element element, long length) {
        int unit = ALIGNMENT / element.bytes();
        return device.backend().target().bindsStorages() && length >= 0 && length <= Integer.MAX_VALUE
                ? Math.ceilDiv(Math.max(length, 1), unit) * unit
                : 0;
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
