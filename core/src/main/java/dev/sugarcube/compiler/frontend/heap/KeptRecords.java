package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.records.RecordLayout;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Value;
import java.lang.reflect.Field;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Uses a kept array of records like an array of records on the device, so that a kernel's new records never reach the host.
 * A kernel that could tell, by {@code ==} or by storing a null, starts again and packs the array.
 */
final class KeptRecords {
    private final Heap heap;
    private final SpeculationLog speculations;

    KeptRecords(Heap heap, SpeculationLog speculations) {
        this.heap = heap;
        this.speculations = speculations;
    }

    /** Null unless the array lies in columns. */
    @Nullable
    RecordLayout layoutOf(Ref array) {
        Class<?> type = array.type().getComponentType();
        if (!(array instanceof Captured captured) || type == null || !type.isRecord()) {
            return null;
        }
        try {
            RecordLayout layout = RecordLayout.of(type);
            return Collections.disjoint(speculations.withIdentity, layout.recordClasses())
                            && heap.captures.keptColumn(
                                            captured, layout.columns().getFirst())
                                    != null
                            && !heap.captures.packing.isPacked(captured)
                    ? layout
                    : null;
        } catch (Refusal _) {
            return null;
        }
    }

    /** Takes an index that has been checked, and a value to store or null. */
    @Nullable
    State access(State state, Captured array, RecordLayout layout, Value index, @Nullable Operand stored) {
        layout.recordClasses().forEach(heap.valueObjects::copied);
        List<Memory> columns = layout.columns().stream()
                .<Memory>map(
                        column -> heap.captures.buffer(Objects.requireNonNull(heap.captures.keptColumn(array, column))))
                .toList();
        if (stored == null) {
            return heap.recordColumns.load(state, layout, columns, index);
        }
        if (!fits(state, layout.root(), state.narrowed(stored))) {
            SpeculationLog.restartIfNew(speculations.withIdentity, layout.type());
        }
        return heap.recordColumns.store(state, layout, columns, index, stored);
    }

    private boolean fits(State state, RecordLayout.Part part, Operand value) {
        if (value instanceof Primitive) {
            return true;
        }
        for (Ref option : value.options()) {
            if (option instanceof Null) {
                return false;
            }
            if (part instanceof RecordLayout.Nested(var _, var type, var fields, var parts)) {
                for (int i = 0; i < parts.size(); i++) {
                    Field field = fields.get(i);
                    if (option.type() != type
                            || (!field.getType().isPrimitive()
                                    && !fits(state, parts.get(i), Fields.read(heap, state, option, field)))) {
                        return false;
                    }
                }
            }
        }
        return true;
    }
}
