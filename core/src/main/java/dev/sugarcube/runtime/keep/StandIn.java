package dev.sugarcube.runtime.keep;

import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.frontend.capture.Matrix;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.records.RecordMaker;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes a kernel object anew with twins in place of kept arrays, so that it can run as plain Java. */
final class StandIn {
    private final KeptData data;
    private final Set<Object> captured = Collections.newSetFromMap(new IdentityHashMap<>());
    private final IdentityHashMap<Object, Object> copies = new IdentityHashMap<>();
    private final List<Kept> arrays = new ArrayList<>();
    private boolean hasFailed;

    private StandIn(KeptData data) {
        this.data = data;
    }

    /**
     * Does the work with such an object in the kernel's place. Null if the kernel gets to kept data in another way than through
     * the fields of lambdas and the program's objects.
     */
    static @Nullable Consumer<Object> of(Object kernel, Arguments arguments, KeptData data, Consumer<Object> work) {
        StandIn maker = new StandIn(data);
        if (!arguments.areReachedByFields(object -> data.isKept(object) || Matrix.hasKeptPart(object, data))) {
            return null;
        }
        maker.captured.addAll(arguments.objects());
        Object copy = maker.copyOf(kernel);
        boolean isWhole = arguments.areReachedByFields(object -> maker.copies.getOrDefault(object, object) != object);
        if (!isWhole || maker.hasFailed) {
            return null;
        }
        return _ -> {
            maker.arrays.forEach(array -> array.invalidate(false));
            work.accept(copy);
        };
    }

    private Object copyOf(Object object) {
        Object known = copies.putIfAbsent(object, this);
        if (known != null) {
            // A cycle, if this object is still being copied.
            hasFailed |= known == this;
            return known == this ? object : known;
        }
        Object copy = object.getClass().isArray() ? copyOfArray(object) : copyOfFields(object);
        copies.put(object, copy);
        return copy;
    }

    private Object copyOfArray(Object array) {
        if (!Matrix.elementOf(array.getClass()).isPrimitive() || !Matrix.hasKeptPart(array, data)) {
            hasFailed |= data.isKept(array);
            return array;
        }
        if (!(array instanceof Object[] outer)) {
            Kept kept = data.get(array);
            kept.forEachCopy(DeviceCopy::flushOrThrow);
            arrays.add(kept);
            return kept.twinToWrite();
        }
        Object[] rows = data.elementsOf(outer).clone();
        Arrays.setAll(rows, i -> rows[i] == null ? null : copyOf(rows[i]));
        return rows;
    }

    private Object copyOfFields(Object object) {
        Class<?> type = object.getClass();
        if (Libraries.isJdk(type.getName())
                || (!type.isHidden() && !(Contents.of(object) instanceof FieldContents) && !type.isRecord())) {
            hasFailed |= data.isKept(object);
            return object;
        }
        Map<Field, @Nullable Object> values = new LinkedHashMap<>();
        boolean differs = false;
        boolean isOpen = true;
        for (Field field : Linker.instanceFields(type)) {
            isOpen &= field.trySetAccessible();
            if (field.canAccess(object)) {
                Object holder = data.holderOf(field, object);
                Object value = FieldContents.read(field, holder);
                values.put(field, value != null && captured.contains(value) ? copyOf(value) : value);
                differs |= holder != object || values.get(field) != value;
            }
        }
        hasFailed |= differs && !isOpen;
        return differs && isOpen ? make(object, values) : object;
    }

    private Object make(Object original, Map<Field, @Nullable Object> values) {
        Class<?> type = original.getClass();
        try {
            if (type.isRecord()) {
                return RecordMaker.of(type)
                        .invokeWithArguments(RecordMaker.fieldsOf(type).stream()
                                .map(values::get)
                                .toArray());
            } else if (type.isHidden()) {
                Constructor<?> constructor = Linker.open(type.getDeclaredConstructors()[0]);
                return constructor.newInstance(IntStream.rangeClosed(1, values.size())
                        .mapToObj(i -> values.get(Linker.field(type, "arg$" + i)))
                        .toArray());
            }
            Object copy = ((FieldContents) Contents.of(original)).blank();
            values.forEach((field, value) -> FieldContents.write(field, copy, value));
            return copy;
        } catch (Error e) {
            throw e;
        } catch (Throwable _) {
            hasFailed = true;
            return original;
        }
    }
}
