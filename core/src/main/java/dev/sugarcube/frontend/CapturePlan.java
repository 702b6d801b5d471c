package dev.sugarcube.frontend;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.ir.Buffer;
import dev.sugarcube.ir.Constant;
import dev.sugarcube.ir.Element;
import dev.sugarcube.ir.Scalar;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a launch's arguments from the kernel object, and checks on the way what the compiled code took for granted:
 * each object's class, each number that became a constant, and which arrays share memory.
 */
public final class CapturePlan {
    /** Reads an object from the one at {@code owner}, or from a class if that is negative. Null expects a null. */
    record ObjectStep(int owner, Field field, @Nullable Class<?> expected) {}

    /**
     * Reads a number from the objects at {@code owner} and {@code other}.
     *
     * @param expected the constant that it must equal; otherwise it goes to the scalar at {@code scalar}
     */
    record NumberStep(
            CapturePath path,
            Element element,
            int owner,
            int other,
            int scalar,
            @Nullable Constant expected) {
        @SuppressWarnings("EnumOrdinal") // The kernel's own code asks for it.
        long read(@Nullable Object[] objects, DeviceViews views) {
            Object from = owner < 0 ? null : objects[owner];
            if (path instanceof CapturePath.OfField(var _, var field)) {
                return readField(field, from);
            }
            requireNonNull(from);
            if (path instanceof CapturePath.Length) {
                DeviceView view = views.of(from);
                return view == null ? Array.getLength(from) : view.length();
            }
            if (path instanceof CapturePath.Same) {
                return from == objects[other] ? 1 : 0;
            }
            return from instanceof Enum<?> constant
                    ? constant.ordinal()
                    : Constant.ofBoxed(from).bits();
        }

        boolean accepts(long value) {
            if (expected != null) {
                return expected.bits() == value;
            }
            return !(path instanceof CapturePath.Length) || (element == Element.LONG) == (value > Integer.MAX_VALUE);
        }

        private long readField(Field field, @Nullable Object from) {
            try {
                return switch (element) {
                    case BOOLEAN -> field.getBoolean(from) ? 1 : 0;
                    case BYTE, SHORT, CHAR, INT, LONG -> field.getLong(from);
                    case FLOAT -> Float.floatToRawIntBits(field.getFloat(from));
                    case DOUBLE -> Double.doubleToRawLongBits(field.getDouble(from));
                };
            } catch (IllegalAccessException e) {
                throw new IllegalStateException("The field was opened when it was captured", e);
            }
        }
    }

    /** The arrays at two positions may share memory only in the given ways. */
    record OverlapRule(int first, int second, Set<Overlap> allowed) {}

    private final DeviceViews views;
    private final ObjectStep[] objectSteps;
    private final NumberStep[] numberSteps;
    private final OverlapRule[] overlapRules;
    private final int[] bufferObjects;
    private final boolean hasPlainArray;

    /** Object step {@code i} fills position {@code i + 1}; the kernel object is at zero. */
    CapturePlan(
            DeviceViews views,
            List<ObjectStep> objectSteps,
            List<NumberStep> numberSteps,
            List<OverlapRule> overlapRules,
            List<Integer> bufferObjects) {
        this.views = views;
        this.objectSteps = objectSteps.toArray(ObjectStep[]::new);
        this.hasPlainArray = objectSteps.stream()
                .anyMatch(step -> step.expected() != null && step.expected().isArray());
        this.numberSteps = numberSteps.toArray(NumberStep[]::new);
        this.overlapRules = overlapRules.toArray(OverlapRule[]::new);
        this.bufferObjects = bufferObjects.stream().mapToInt(Integer::intValue).toArray();
    }

    static @Nullable Object readObject(Field field, @Nullable Object from) {
        try {
            return field.get(from);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field was opened when it was captured", e);
        }
    }

    /** The current arguments, or null if this plan's code does not fit them. */
    public @Nullable Arguments read(Object kernel) {
        @Nullable Object[] objects = new Object[objectSteps.length + 1];
        objects[0] = kernel;
        for (int i = 0; i < objectSteps.length; i++) {
            ObjectStep step = objectSteps[i];
            Object object = readObject(step.field(), step.owner() < 0 ? null : objects[step.owner()]);
            if ((object == null ? null : object.getClass()) != step.expected()) {
                return null;
            }
            objects[i + 1] = object;
        }
        return read(objects);
    }

    @Nullable
    Arguments read(@Nullable Object[] objects) {
        for (OverlapRule rule : overlapRules) {
            Object first = requireNonNull(objects[rule.first()]);
            if (!rule.allowed().contains(Overlap.of(first, requireNonNull(objects[rule.second()]), views))) {
                return null;
            }
        }
        long[] scalars = new long[Scalar.FIRST_CAPTURED + numberSteps.length];
        for (NumberStep step : numberSteps) {
            scalars[step.scalar()] = step.read(objects, views);
            if (!step.accepts(scalars[step.scalar()])) {
                return null;
            }
        }
        Object[] arrays = new Object[Buffer.FIRST_CAPTURED + bufferObjects.length];
        for (int i = 0; i < bufferObjects.length; i++) {
            Object array = requireNonNull(objects[bufferObjects[i]]);
            DeviceView view = views.of(array);
            arrays[Buffer.FIRST_CAPTURED + i] = view == null ? array : view;
        }
        return new Arguments(scalars, arrays, hasPlainArray);
    }
}
