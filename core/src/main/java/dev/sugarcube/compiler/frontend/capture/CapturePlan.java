package dev.sugarcube.compiler.frontend.capture;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.ClassCode;
import dev.sugarcube.compiler.frontend.classfile.JdkFields;
import dev.sugarcube.compiler.frontend.counters.CounterType;
import dev.sugarcube.compiler.frontend.counters.Counters;
import dev.sugarcube.compiler.frontend.pack.PackedData;
import dev.sugarcube.compiler.frontend.pack.PackedLayout;
import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Scalar;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a launch's arguments from the kernel object, and checks the guards of the compiled code:
 * each object's class, each number that became a constant, and which arrays share memory. Objects are named by their
 * position: the kernel object is at zero, and each {@link ObjectStep} fills the next.
 */
public final class CapturePlan {
    /**
     * Reads an object from the one at {@code owner}, or from a class if that is negative.
     *
     * @param expected its class, or null for a null
     * @param identical the very object that it must be, if the code is specialized on its identity
     * @param field the path's, if it ends in one, which spares a launch a cache miss
     */
    record ObjectStep(
            CapturePath path,
            int owner,
            @Nullable Class<?> expected,
            @Nullable Object identical,
            @Nullable Field field) {
        ObjectStep(CapturePath path, int owner, @Nullable Class<?> expected, @Nullable Object identical) {
            this(path, owner, expected, identical, fieldOf(path));
        }

        /** Returns null for an element that the array lacks; the length is checked with the numbers. */
        static @Nullable Object read(CapturePath path, @Nullable Object from, DeviceViews views) {
            if (path instanceof CapturePath.OfField(var _, var field)) {
                return readObject(field, holder(field, from, views));
            }
            if (path instanceof CapturePath.OfArray(var _, var index)) {
                return from instanceof Object[] array && index < array.length ? views.elementsOf(array)[index] : null;
            }
            if (path instanceof CapturePath.KeptColumn column) {
                return views.columnOf(requireNonNull(from), column.index());
            }
            if (path instanceof CapturePath.Column column) {
                return ((Object[]) requireNonNull(from))[column.index()];
            }
            if (path instanceof CapturePath.Unwrapped(var _, var field)) {
                return JdkFields.read(field, requireNonNull(from));
            }
            if (path instanceof CapturePath.Elements) {
                return views.elementsOf((List<?>) requireNonNull(from));
            }
            if (path instanceof CapturePath.Boxed) {
                return JdkFields.boxAgain(requireNonNull(from));
            }
            return ((CapturePath.Named) path).object();
        }

        boolean accepts(@Nullable Object object) {
            return (object == null ? null : object.getClass()) == expected
                    && (identical == null || identical == object);
        }
    }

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
            @Nullable Constant expected,
            @Nullable Field field) {
        NumberStep(CapturePath path, Element element, int owner, int other, int scalar, @Nullable Constant expected) {
            this(path, element, owner, other, scalar, expected, fieldOf(path));
        }

        long read(@Nullable Object[] objects, DeviceViews views) {
            Object from = owner < 0 ? null : objects[owner];
            if (field != null) {
                return readField(field, holder(field, from, views));
            }
            if (from == null) {
                // Packing sets this one.
                return 0;
            }
            if (path instanceof CapturePath.Length(var _, var depth)) {
                if (from.getClass().isArray()) {
                    return Matrix.length(from, depth, views);
                }
                DeviceView view = views.of(from);
                return view != null ? view.length() : CounterType.cellsOf(from);
            }
            if (path instanceof CapturePath.Same) {
                return from == objects[other] ? 1 : 0;
            }
            return Constant.ofBoxed(requireNonNull(JdkFields.read(((CapturePath.Unwrapped) path).field(), from)))
                    .bits();
        }

        boolean accepts(long value) {
            if (expected != null) {
                return expected.bits() == value;
            }
            return field != null
                    || !(path instanceof CapturePath.Length)
                    || (element == Element.LONG) == (value > Integer.MAX_VALUE);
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

    /** Passes the array at a position as the next buffer. Without a position, a {@link CounterStep} fills that. */
    record BufferStep(int array, boolean written) {}

    /** A guard on the array at a position. */
    sealed interface Rule permits OverlapRule, MatrixRule, TableRule, CounterStep.Rule {
        int array();

        boolean holds(@Nullable Object[] objects, DeviceViews views);
    }

    /** It shares memory with another only in the given ways. */
    record OverlapRule(int array, int other, Set<Overlap> allowed) implements Rule {
        @Override
        public boolean holds(@Nullable Object[] objects, DeviceViews views) {
            return allowed.contains(Overlap.of(requireNonNull(objects[array]), requireNonNull(objects[other]), views));
        }
    }

    /** It is rectangular, and if it is written, no row comes twice. */
    record MatrixRule(int array, boolean written) implements Rule {
        @Override
        public boolean holds(@Nullable Object[] objects, DeviceViews views) {
            Object matrix = requireNonNull(objects[array]);
            return views.of(matrix) != null
                    || (Matrix.isOneBuffer(matrix, views) && !(written && Matrix.repeatsRow(matrix)));
        }
    }

    /** It has the contents that were copied from the origin into the code. */
    record TableRule(int array, Object origin, Object contents) implements Rule {
        @Override
        public boolean holds(@Nullable Object[] objects, DeviceViews views) {
            return Matrix.haveSameBits(objects[array], contents) && !Matrix.hasKeptPart(objects[array], views);
        }
    }

    /** The last step, and the dearest: it packs the data, and fails if that has other classes or aliases. */
    record PackStep(PackedLayout layout) {}

    final ObjectStep[] objectSteps;
    final NumberStep[] numberSteps;
    final @Nullable PackStep packStep;
    private final Rule[] rules;
    private final BufferStep[] bufferSteps;
    private final List<CounterStep> counterSteps;
    private final Map<CapturePath, String> variables;
    private final List<PrintLog.Call> prints;
    private final ClassCode[] sources;
    private final Set<Integer> tableElements;

    /** The positions of the arrays that are no device arrays, no tables and no buffers. */
    private final int[] plainArrays;

    CapturePlan(
            List<ObjectStep> objectSteps,
            List<NumberStep> numberSteps,
            CapturedArrays arrays,
            List<CounterStep> counterSteps,
            List<Rule> counterRules,
            Map<CapturePath, String> variables,
            List<PrintLog.Call> prints,
            Set<ClassCode> sources,
            Set<Integer> tableElements,
            @Nullable PackedLayout layout) {
        this.packStep = layout == null ? null : new PackStep(layout);
        this.tableElements = tableElements;
        this.sources = sources.toArray(ClassCode[]::new);
        this.prints = prints;
        this.objectSteps = objectSteps.toArray(ObjectStep[]::new);
        this.numberSteps = numberSteps.toArray(NumberStep[]::new);
        this.rules =
                Stream.concat(arrays.rules().stream(), counterRules.stream()).toArray(Rule[]::new);
        this.counterSteps = counterSteps;
        this.bufferSteps = arrays.bufferSteps().toArray(BufferStep[]::new);
        this.variables = variables;
        this.plainArrays = IntStream.rangeClosed(1, objectSteps.size())
                .filter(this::isPlainArray)
                .toArray();
    }

    private boolean isPlainArray(int position) {
        Class<?> type = objectSteps[position - 1].expected();
        return type != null
                && Arrays.stream(bufferSteps).noneMatch(step -> step.array() == position)
                && Matrix.elementOf(type).isPrimitive()
                && Arrays.stream(rules).noneMatch(rule -> rule instanceof TableRule && rule.array() == position);
    }

    private static @Nullable Field fieldOf(CapturePath path) {
        return path instanceof CapturePath.OfField(var _, var field) ? field : null;
    }

    private static @Nullable Object holder(Field field, @Nullable Object owner, DeviceViews views) {
        return owner == null ? null : views.holderOf(field, owner);
    }

    static @Nullable Object readObject(Field field, @Nullable Object from) {
        try {
            return field.get(from);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field was opened when it was captured", e);
        }
    }

    /** Whether every race on the memory is also one on other memory. */
    public boolean isGuarded(Memory memory) {
        return packStep != null && packStep.layout().guarded.contains(memory);
    }

    /** Whether a read there may meet stores of one value that are no claims. */
    public boolean takesFlags(Memory memory) {
        return packStep == null || !packStep.layout().withoutFlags.contains(memory);
    }

    /** Whether the JVM still runs the methods that the code was compiled from. */
    public boolean hasCurrentCode() {
        for (ClassCode source : sources) {
            if (!source.isCurrent()) {
                return false;
            }
        }
        return true;
    }

    /** Follows the steps for a kernel object, until a guard fails. */
    public Reading read(Object kernel, DeviceViews views) {
        return new Reading(this, kernel, views);
    }

    /** Takes what has passed all guards. */
    Arguments arguments(@Nullable Object[] objects, long[] scalars, @Nullable PackedData data, DeviceViews views) {
        Object[] arrays = new Object[Buffer.FIRST_CAPTURED + bufferSteps.length];
        boolean hasPlainArray = false;
        for (int i = 0; i < bufferSteps.length; i++) {
            if (bufferSteps[i].array() < 0) {
                continue;
            }
            Object array = requireNonNull(objects[bufferSteps[i].array()]);
            DeviceView view = views.of(array);
            hasPlainArray |= view == null;
            arrays[Buffer.FIRST_CAPTURED + i] = view != null
                    ? view
                    : array == PrintLog.PLACEHOLDER
                            ? new PrintLog(prints, objects)
                            : array instanceof Object[] ? new Matrix(array, bufferSteps[i].written()) : array;
        }
        Counters counters = counterSteps.isEmpty() ? null : CounterStep.bind(counterSteps, objects, arrays);
        if (data != null) {
            data.bind(arrays);
        }
        hasPlainArray |= counters != null || (data != null && !data.isSnapshot() && !data.isOnDevice());
        for (int i = 0; !hasPlainArray && i < plainArrays.length; i++) {
            hasPlainArray = !Matrix.hasKeptPart(objects[plainArrays[i]], views);
        }
        return new Arguments(this, objects, scalars, arrays, counters, data, hasPlainArray);
    }

    /** Fills in the objects and scalars from a step on, and returns the first whose guard fails, or else the one that packs. */
    int follow(@Nullable Object[] objects, long[] scalars, int first, DeviceViews views) {
        int next = first;
        for (; next < objectSteps.length; next++) {
            ObjectStep step = objectSteps[next];
            Object from = step.owner() < 0 ? null : objects[step.owner()];
            Field field = step.field();
            objects[next + 1] = field != null
                    ? readObject(field, holder(field, from, views))
                    : ObjectStep.read(step.path(), from, views);
            if (!step.accepts(objects[next + 1])) {
                return next;
            }
        }
        int firstNumber = objectSteps.length + rules.length;
        for (; next < firstNumber; next++) {
            if (!rules[next - objectSteps.length].holds(objects, views)) {
                return next;
            }
        }
        for (; next < firstNumber + numberSteps.length; next++) {
            NumberStep step = numberSteps[next - firstNumber];
            scalars[step.scalar()] = step.read(objects, views);
            if (!step.accepts(scalars[step.scalar()])) {
                return next;
            }
        }
        return next;
    }

    /** Null past the last. */
    @Nullable
    Record step(int number) {
        int rule = number - objectSteps.length;
        if (rule < rules.length) {
            return rule < 0 ? objectSteps[number] : (Record) rules[rule];
        }
        int last = rule - rules.length - numberSteps.length;
        return last < 0 ? numberSteps[rule - rules.length] : last == 0 ? packStep : null;
    }

    /** Whether an older plan misses the kernel object only for a class in its data, and this one takes all its classes. */
    public boolean widens(CapturePlan older, Object kernel, DeviceViews views) {
        return packStep != null
                && older.packStep != null
                && packStep.layout().includes(older.packStep.layout())
                && !older.packStep.layout().includes(packStep.layout())
                && older.read(kernel, views).failedStep() instanceof PackStep;
    }

    /** Tells the next version what this one has learnt, and why it does not fit the kernel object. */
    public void advise(SpeculationLog speculations, Object kernel, DeviceViews views) {
        PackingLog log = speculations.packing;
        if (packStep != null) {
            packStep.layout()
                    .links()
                    .forEach(link -> log.earlierClasses
                            .computeIfAbsent(link.id, _ -> new HashSet<>())
                            .addAll(link.firstTags.keySet()));
        }
        @Nullable Object[] objects = new Object[objectSteps.length + 1];
        objects[0] = kernel;
        int position = switch (step(follow(objects, new long[Scalar.FIRST_CAPTURED + numberSteps.length], 0, views))) {
            case ObjectStep step when step.path() instanceof CapturePath.OfArray -> step.owner();
            case NumberStep step when step.path() instanceof CapturePath.Length -> step.owner();
            case null, default -> 0;
        };
        if (position > 0) {
            ObjectStep array = objectSteps[position - 1];
            log.changed.add(
                    requireNonNull(objects[array.path() instanceof CapturePath.Elements ? array.owner() : position]));
        }
    }

    /** Takes the objects of one launch. */
    List<CompiledInArray> compiledInArrays(@Nullable Object[] objects) {
        List<CompiledInArray> arrays = new ArrayList<>();
        for (Rule rule : rules) {
            if (rule instanceof TableRule(var array, var _, var contents)) {
                arrays.add(CompiledInArray.table(requireNonNull(objects[array]), contents, describe(array)));
            }
        }
        for (int position : tableElements) {
            ObjectStep step = objectSteps[position - 1];
            Object owner = requireNonNull(objects[step.owner()]);
            String name = describe(step.owner());
            if (step.path() instanceof CapturePath.OfArray(var array, var index)) {
                // A list is read through a copy.
                Object origin = array instanceof CapturePath.Elements
                        ? requireNonNull(objects[objectSteps[step.owner() - 1].owner()])
                        : owner;
                arrays.add(CompiledInArray.element(origin, index, objects[position], name));
            } else {
                arrays.add(CompiledInArray.size(owner, ((Object[]) requireNonNull(objects[position])).length, name));
            }
        }
        return arrays;
    }

    /** The arrays that are no longer what they were when they became tables. */
    public List<Object> changedTables() {
        List<Object> changed = new ArrayList<>();
        for (Rule rule : rules) {
            if (rule instanceof TableRule table && !Matrix.haveSameBits(table.origin(), table.contents())) {
                changed.add(table.origin());
            }
        }
        return changed;
    }

    public boolean expectsAnotherClass(Object kernel, DeviceViews views) {
        return read(kernel, views).failedStep() instanceof ObjectStep;
    }

    /** Whether the code takes only one number, one object or one table at the path. */
    boolean isSpecializedOn(CapturePath path) {
        return Arrays.stream(objectSteps)
                        .anyMatch(
                                step -> step.identical() != null && step.path().equals(path))
                || Arrays.stream(numberSteps)
                        .anyMatch(step -> step.expected() != null && step.path().equals(path))
                || Arrays.stream(rules)
                        .anyMatch(rule -> rule instanceof TableRule
                                && objectSteps[rule.array() - 1].path().equals(path));
    }

    /** Describes the first guard that fails for a kernel object, or returns null if all hold. */
    public @Nullable String misfit(Object kernel, DeviceViews views) {
        Reading reading = read(kernel, views);
        return switch (reading.failedStep()) {
            case ObjectStep step ->
                step.path().describe(variables) + " is no longer "
                        + (step.expected() == null
                                ? "null"
                                : step.identical() != null
                                        ? "the same object"
                                        : "of class " + step.expected().getTypeName());
            case NumberStep step
            when step.expected() == null -> step.path().describe(variables) + " has crossed the range of an int";
            case NumberStep step ->
                step.path().describe(variables) + " is a constant of the kernel, and has changed from "
                        + step.element().format(requireNonNull(step.expected()).bits()) + " to "
                        + step.element().format(reading.scalars[step.scalar()]);
            case TableRule rule ->
                "the elements of " + describe(rule.array()) + " are constants of the kernel, and have changed";
            case MatrixRule rule -> describe(rule.array()) + " is no longer a rectangle of distinct rows";
            case OverlapRule rule ->
                describe(rule.array()) + " and " + describe(rule.other()) + " share memory in another way than before";
            case CounterStep.Rule _ -> "a counter is now captured in two ways, or an array has one of a subclass";
            case PackStep _ -> "its data has objects of another class, or one object in several places";
            case null, default -> null;
        };
    }

    /** Takes the objects of one launch. */
    String describeBuffer(Buffer buffer, @Nullable Object[] objects) {
        int position = bufferSteps[buffer.index() - Buffer.FIRST_CAPTURED].array();
        if (position <= 0) {
            String columns = packStep == null ? null : packStep.layout().describe(buffer);
            return columns == null ? "a counter" : columns;
        }
        if (objectSteps[position - 1].path() instanceof CapturePath.KeptColumn column) {
            return column.describe(variables);
        }
        if (objectSteps[position - 1].path() instanceof CapturePath.Column(var columns, var _, var column)) {
            String array = variables.get(columns.owner());
            return "column " + column + " of " + (array == null ? "a captured RecordArray" : "array " + array);
        }
        String name = variables.get(objectSteps[position - 1].path());
        Class<?> type = requireNonNull(objects[position]).getClass();
        return (name == null ? "a captured " + type.getSimpleName() : "array " + name)
                + (Matrix.isNested(type) ? ", counted row after row" : "");
    }

    private String describe(int position) {
        return position == 0 ? "the kernel" : objectSteps[position - 1].path().describe(variables);
    }
}
