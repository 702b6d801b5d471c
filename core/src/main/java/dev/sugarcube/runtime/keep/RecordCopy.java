package dev.sugarcube.runtime.keep;

import dev.sugarcube.compiler.frontend.pack.PlainArrays;
import dev.sugarcube.compiler.frontend.records.RecordLayout;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.runtime.array.DeviceArrays;
import java.lang.reflect.Field;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An array of records as a column for each number, so that kernels replace its elements without the host. */
final class RecordCopy extends DeviceCopy {
    final List<KeptView> views;

    private final Kept array;
    private final RecordLayout layout;

    /** The twin's values, or null if it has a null. They are as of so many relinks. */
    private Object @Nullable [] packed;

    private int packedAt = -1;

    private RecordCopy(DeviceArrays device, Kept array, RecordLayout layout) {
        super(
                device,
                layout.columns().stream().map(RecordLayout.Column::element).toList(),
                ((Object[]) array.host).length);
        this.array = array;
        this.layout = layout;
        this.views = IntStream.range(0, layout.columns().size())
                .mapToObj(this::whole)
                .toList();
        cover(List.of(array), null);
    }

    /** Null unless the array's class is one of records that have only numbers, enums and such records. */
    static @Nullable RecordCopy of(DeviceArrays device, Kept array) {
        try {
            return new RecordCopy(
                    device, array, RecordLayout.of(array.host.getClass().getComponentType()));
        } catch (Refusal _) {
            return null;
        }
    }

    /** Whether the twin has no null. */
    boolean fits() {
        if (packedAt != array.relinks) {
            Object[] values = layout.newColumns(length);
            try {
                layout.pack((Object[]) array.twin(), 0, length, values);
                packed = values;
            } catch (NullPointerException _) {
                packed = null;
            }
            packedAt = array.relinks;
        }
        return packed != null;
    }

    @Override
    boolean isUsable() {
        return super.isUsable() && fits();
    }

    @Override
    Object[] gather() {
        fits();
        return Objects.requireNonNull(packed);
    }

    /** A record whose numbers are what they were stays the same object. */
    @Override
    void scatter(Object[] values) {
        Object[] before = gather();
        BitSet changed = new BitSet();
        for (int column = 0; column < values.length; column++) {
            IntPredicate differs = PlainArrays.differences(values[column], before[column]);
            for (int i = changed.nextClearBit(0); i < length; i++) {
                if (differs.test(i)) {
                    changed.set(i);
                }
            }
        }
        if (!changed.isEmpty()) {
            Object[] made = ((Object[]) array.twin()).clone();
            layout.unpack(values, made, 0, length);
            for (int i = changed.nextClearBit(0); i < length; i = changed.nextClearBit(i + 1)) {
                made[i] = ((Object[]) array.twin())[i];
            }
            array.invalidate(true);
            array.replaceTwin(made);
            packed = values;
            packedAt = array.relinks;
        }
    }

    @Override
    boolean holds(@Nullable Field field) {
        return field == null;
    }
}
