package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.counters.Counters;
import dev.sugarcube.compiler.frontend.pack.PackedData;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.routines.values.ItemNames;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one launch passes to its kernel. The runtime fills in the entries below the first captured one. */
public final class Arguments {
    private final CapturePlan plan;
    private final @Nullable Object[] objects;
    private final long[] scalars;
    private final Object[] arrays;
    private final @Nullable Counters counters;
    private final @Nullable PackedData data;
    private final boolean hasPlainArray;

    Arguments(
            CapturePlan plan,
            @Nullable Object[] objects,
            long[] scalars,
            Object[] arrays,
            @Nullable Counters counters,
            @Nullable PackedData data,
            boolean hasPlainArray) {
        this.data = data;
        this.counters = counters;
        this.plan = plan;
        this.objects = objects;
        this.hasPlainArray = hasPlainArray;
        this.scalars = scalars;
        this.arrays = arrays;
    }

    public ItemNames itemNames(Shape shape) {
        return ItemNames.of(Objects.requireNonNull(objects[0]), shape.dimensions());
    }

    /** By {@link Scalar#index}. */
    public long[] scalars() {
        return scalars;
    }

    /** Whether the kernel captures a counter or a plain Java array, even one that its code never gets to touch. */
    public boolean hasPlainArray() {
        return hasPlainArray;
    }

    /** The plain Java array or the {@link DeviceView} behind a captured buffer. */
    public Object array(Buffer buffer) {
        Object array = arrays[buffer.index()];
        return array instanceof Matrix matrix ? matrix.flat() : array instanceof PrintLog log ? log.words() : array;
    }

    /** Those that the launch has read, from the kernel object on. */
    public List<Object> objects() {
        return Arrays.stream(objects).filter(Objects::nonNull).toList();
    }

    /** Whether nothing is packed, and only fields and a matrix's rows lead from the kernel object to those that pass the test. */
    public boolean areReachedByFields(Predicate<Object> test) {
        boolean[] isPlain = new boolean[objects.length];
        isPlain[0] = true;
        for (int position = 1; position < objects.length; position++) {
            CapturePlan.ObjectStep step = plan.objectSteps[position - 1];
            Object owner = step.owner() < 0 || !isPlain[step.owner()] ? null : objects[step.owner()];
            isPlain[position] = owner != null
                    && (step.field() != null
                            ? !Libraries.isJdk(owner.getClass().getName())
                            : Matrix.isNested(owner.getClass()));
            Object object = objects[position];
            if (!isPlain[position] && object != null && test.test(object)) {
                return false;
            }
        }
        return data == null;
    }

    /** Gives a buffer the view that the runtime has made of another. */
    public void replace(Buffer buffer, DeviceView view) {
        arrays[buffer.index()] = view;
    }

    /** Null for a plain array. */
    public @Nullable DeviceView view(Buffer buffer) {
        return arrays[buffer.index()] instanceof DeviceView view ? view : null;
    }

    /** A buffer or a shared array as a message names it. */
    public String describe(Memory memory) {
        return memory instanceof Buffer buffer
                ? plan.describeBuffer(buffer, objects)
                : ((LocalArray) memory).describe();
    }

    /** Whether the buffer is a copy that the launch only reads, and need not wait for, as with a captured number. */
    public boolean isSnapshot(Buffer buffer) {
        return data != null && data.isSnapshot(buffer);
    }

    public boolean isPrintLog(Buffer buffer) {
        return arrays[buffer.index()] instanceof PrintLog;
    }

    /** What must not change for as long as this launch may be replayed. */
    public List<CompiledInArray> compiledInArrays() {
        return plan.compiledInArrays(objects);
    }

    /** Takes the place of {@link #begin} for a run whose results are dropped, and so needs no {@link #finish()}. */
    public void peekAtCounters() {
        if (counters != null) {
            counters.peek();
        }
    }

    /** Called just before the launch runs. */
    public void begin() {
        if (counters != null) {
            counters.load();
        }
        for (int i = 0; hasPlainArray && i < arrays.length; i++) {
            if (arrays[i] instanceof PrintLog log) {
                log.noteTexts();
            }
        }
    }

    /** Ends a launch: counters, objects and arrays of arrays get what was written to their copies, and prints appear. */
    public void finish() {
        storeResults();
        if (data != null && !data.isOnDevice()) {
            data.recycle();
        }
    }

    private void storeResults() {
        SugarcubeException interference = counters == null ? null : counters.store();
        if (data != null) {
            data.storeChanges();
        }
        PrintLog prints = null;
        for (int i = 0; hasPlainArray && i < arrays.length; i++) {
            if (arrays[i] instanceof Matrix matrix) {
                matrix.storeChanges();
            } else if (arrays[i] instanceof PrintLog log) {
                prints = log;
            }
        }
        // Last, since it may throw.
        if (prints != null) {
            prints.print();
        }
        if (interference != null) {
            throw interference;
        }
    }

    /** Like {@link #finish()}, for a launch that has failed. Its failure stays the one to throw. */
    public void finishAfter(Throwable failure) {
        try {
            storeResults();
        } catch (RuntimeException e) {
            failure.addSuppressed(e);
        }
    }
}
