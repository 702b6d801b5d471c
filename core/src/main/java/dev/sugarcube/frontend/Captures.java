package dev.sugarcube.frontend;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.analysis.Effect;
import dev.sugarcube.frontend.Operand.Captured;
import dev.sugarcube.frontend.Operand.Null;
import dev.sugarcube.frontend.Operand.Primitive;
import dev.sugarcube.ir.Buffer;
import dev.sugarcube.ir.Constant;
import dev.sugarcube.ir.Element;
import dev.sugarcube.ir.Scalar;
import dev.sugarcube.ir.Value;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Records what a kernel takes from the host as the evaluation meets it, to make the {@link CapturePlan}. */
final class Captures {
    /** Unwinds an evaluation that must start again, with more captured numbers as constants. */
    static final class Restart extends RuntimeException {
        private static final long serialVersionUID = 1;

        Restart() {
            super(null, null, false, false);
        }
    }

    private final DeviceViews views;
    private final Set<CapturePath> constants;
    private final IntSupplier ids;
    private final Map<CapturePath, Operand> known = new HashMap<>();
    private final Map<CapturePath, String> names = new HashMap<>();
    private final Map<CapturePath, Integer> positions = new HashMap<>();
    private final List<@Nullable Object> objects = new ArrayList<>();
    private final List<CapturePlan.ObjectStep> objectSteps = new ArrayList<>();
    private final List<CapturePlan.NumberStep> numberSteps = new ArrayList<>();
    private final List<CapturePlan.OverlapRule> overlapRules = new ArrayList<>();
    private final Map<CapturePath, Buffer> buffers = new HashMap<>();
    private final List<Integer> bufferObjects = new ArrayList<>();

    /** Starts with the given numbers as constants, and adds to that set before a {@link Restart}. */
    Captures(DeviceViews views, Set<CapturePath> constants, IntSupplier ids) {
        this.views = views;
        this.constants = constants;
        this.ids = ids;
    }

    Operand root(Object kernel) {
        return object(new CapturePath.Root(), kernel);
    }

    Operand read(Captured owner, Field field) {
        Class<?> declaring = field.getDeclaringClass();
        boolean isBox = MethodType.methodType(declaring).hasWrappers()
                && field.getName().equals("value");
        if (isBox || (declaring == Enum.class && field.getName().equals("ordinal"))) {
            return new Primitive(
                    number(new CapturePath.Unwrapped(owner.path()), Element.of(field.getType()), owner.path(), null));
        }
        return field(owner.path(), field);
    }

    Operand readStatic(Field field) {
        if (!Modifier.isFinal(field.getModifiers()) || !StaticConstants.has(field)) {
            return field(null, field);
        }
        CapturePath path = new CapturePath.OfField(null, field);
        if (StaticConstants.mayBeUnassigned(field)) {
            constants.add(path);
            return field(null, field);
        }
        return known.computeIfAbsent(path, _ -> StaticConstants.of(field, ids));
    }

    private Operand field(@Nullable CapturePath owner, Field field) {
        CapturePath path = new CapturePath.OfField(owner, Linker.open(field));
        if (field.getType().isPrimitive()) {
            return new Primitive(number(path, Element.of(field.getType()), owner, null));
        }
        Operand operand = known.get(path);
        if (operand == null) {
            Object object = CapturePlan.readObject(field, owner == null ? null : objectAt(owner));
            objectSteps.add(
                    new CapturePlan.ObjectStep(position(owner), field, object == null ? null : object.getClass()));
            operand = object(path, object);
            if (!field.getDeclaringClass().isHidden()) {
                names.put(path, field.getName().replaceFirst("^val\\$", ""));
            }
        }
        return operand;
    }

    private Operand object(CapturePath path, @Nullable Object object) {
        Operand operand = object == null ? new Null() : new Captured(ids.getAsInt(), object.getClass(), path);
        positions.put(path, objects.size());
        objects.add(object);
        known.put(path, operand);
        return operand;
    }

    private Value number(CapturePath path, Element element, @Nullable CapturePath owner, @Nullable CapturePath other) {
        if (known.get(path) instanceof Primitive(var value)) {
            return value;
        }
        int index = Scalar.FIRST_CAPTURED + numberSteps.size();
        var step = new CapturePlan.NumberStep(path, element, position(owner), position(other), index, null);
        Value value = new Scalar(index, element.type());
        if (constants.contains(path)) {
            Constant constant = new Constant(element.type(), step.read(objects.toArray(), views));
            step = new CapturePlan.NumberStep(path, element, step.owner(), step.other(), index, constant);
            value = constant;
        }
        numberSteps.add(step);
        known.put(path, new Primitive(value));
        return value;
    }

    /** An int, unless the array is too long for one. Which of the two it is joins the kernel's identity. */
    Value length(Captured array) {
        DeviceView view = views.of(objectAt(array.path()));
        Element element = view != null && view.length() > Integer.MAX_VALUE ? Element.LONG : Element.INT;
        return number(new CapturePath.Length(array.path()), element, array.path(), null);
    }

    Value same(Captured first, Captured second) {
        return number(new CapturePath.Same(first.path(), second.path()), Element.BOOLEAN, first.path(), second.path());
    }

    /** Starts the evaluation again with the scalars as constants; returns only if there are none. */
    void restartWithConstants(Set<Scalar> scalars) {
        for (Scalar scalar : scalars) {
            constants.add(
                    numberSteps.get(scalar.index() - Scalar.FIRST_CAPTURED).path());
        }
        if (!scalars.isEmpty()) {
            throw new Restart();
        }
    }

    /** Finds what a captured lambda calls, and adds what it has captured to the list. */
    Lambda lambda(Captured receiver, List<Operand> captured) {
        Lambda lambda = Lambda.of(objectAt(receiver.path()));
        for (int i = 0; i < lambda.captured(); i++) {
            Operand operand = field(receiver.path(), Linker.field(receiver.type(), "arg$" + (i + 1)));
            if (operand instanceof Captured object) {
                String name = lambda.method().parameterName(i);
                if (name != null) {
                    names.putIfAbsent(object.path(), name);
                }
            }
            captured.add(operand);
        }
        return lambda;
    }

    boolean isDeviceArray(Captured object) {
        return views.of(objectAt(object.path())) != null;
    }

    String describeArray(Captured array) {
        String name = names.get(array.path());
        return name == null ? "a captured " + array.type().getSimpleName() : "array " + name;
    }

    /** The buffer of a captured array. One array that is captured twice is one buffer. */
    Buffer buffer(Captured array) {
        return buffers.computeIfAbsent(array.path(), path -> {
            Object object = objectAt(path);
            int index = 0;
            while (index < bufferObjects.size()
                    && overlap(bufferObjects.get(index), position(path)) != Overlap.IDENTICAL) {
                index++;
            }
            if (index == bufferObjects.size()) {
                bufferObjects.add(position(path));
            } else {
                overlapRules.add(new CapturePlan.OverlapRule(
                        bufferObjects.get(index), position(path), EnumSet.of(Overlap.IDENTICAL)));
            }
            return new Buffer(Buffer.FIRST_CAPTURED + index, elementOf(object));
        });
    }

    private Element elementOf(Object array) {
        DeviceView view = views.of(array);
        if (view != null) {
            return view.element();
        }
        if (!array.getClass().getComponentType().isPrimitive()) {
            throw new Refusal(
                    "A kernel cannot index a captured " + array.getClass().getSimpleName()
                            + ", only arrays of primitives",
                    "flatten the data into arrays of primitives, indexed as row * width + column.");
        }
        return Element.of(array.getClass().getComponentType());
    }

    /** Adds the rules for the buffers that the finished code uses, and returns whether a written one overlaps another. */
    boolean settleOverlaps(List<Effect> effects) {
        List<int[]> pairs = new ArrayList<>();
        for (int i = 0; i < effects.size(); i++) {
            for (Effect earlier : effects.subList(0, i)) {
                Effect later = effects.get(i);
                if ((earlier.writes() || later.writes())
                        && earlier.buffer().element() == later.buffer().element()) {
                    pairs.add(new int[] {objectOf(earlier.buffer()), objectOf(later.buffer())});
                }
            }
        }
        boolean overlaps = pairs.stream().anyMatch(pair -> overlap(pair[0], pair[1]) == Overlap.PARTIAL);
        Set<Overlap> allowed = overlaps ? EnumSet.of(Overlap.NONE, Overlap.PARTIAL) : EnumSet.of(Overlap.NONE);
        pairs.forEach(pair -> overlapRules.add(new CapturePlan.OverlapRule(pair[0], pair[1], allowed)));
        return overlaps;
    }

    CapturePlan plan() {
        return new CapturePlan(views, objectSteps, numberSteps, overlapRules, bufferObjects);
    }

    private int objectOf(Buffer buffer) {
        return bufferObjects.get(buffer.index() - Buffer.FIRST_CAPTURED);
    }

    private Overlap overlap(int first, int second) {
        return Overlap.of(requireNonNull(objects.get(first)), requireNonNull(objects.get(second)), views);
    }

    private int position(@Nullable CapturePath path) {
        return path == null ? -1 : requireNonNull(positions.get(path));
    }

    private Object objectAt(CapturePath path) {
        return requireNonNull(objects.get(position(path)));
    }
}
