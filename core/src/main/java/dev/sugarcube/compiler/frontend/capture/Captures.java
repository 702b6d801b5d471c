package dev.sugarcube.compiler.frontend.capture;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.Comptime;
import dev.sugarcube.RecordArray;
import dev.sugarcube.Tensor;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.compiler.frontend.classfile.ClassCode;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.JdkFields;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Lambda;
import dev.sugarcube.compiler.frontend.classfile.LambdaResolver;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.pack.PackedLayout;
import dev.sugarcube.compiler.frontend.records.RecordLayout;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Value;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Records what a kernel takes from the host as the evaluation meets it, to make the {@link CapturePlan}. */
public final class Captures {
    private static final int MAX_LINKS = 24;

    public final CapturedArrays arrays;
    public final CapturedCounters counters;
    public final CapturedTables tables;
    public final CapturedSegments segments;
    public final PackingPolicy packing;
    public final List<PrintLog.Call> prints = new ArrayList<>();

    private final DeviceViews views;
    private final SpeculationLog speculations;
    private final IntSupplier ids;
    private final Map<CapturePath, Operand> known = new HashMap<>();
    private final Map<CapturePath, String> variables = new HashMap<>();
    private final Map<CapturePath, Integer> positions = new HashMap<>();
    private final List<@Nullable Object> objects = new ArrayList<>();
    private final List<CapturePlan.ObjectStep> objectSteps = new ArrayList<>();
    private final List<CapturePlan.NumberStep> numberSteps = new ArrayList<>();

    /** The classes whose methods have been inlined, and that can be redefined. */
    private final Set<ClassCode> sources = new HashSet<>();

    /** The positions of what was read from lists and arrays of objects that are static or {@link Comptime}. */
    private final Set<Integer> tableElements = new HashSet<>();

    /** The objects that are reached from a class through final fields alone, and so are the same at every launch. */
    private final IdentityHashMap<Object, Captured> fixed = new IdentityHashMap<>();

    /** What each {@link CapturePath.Far} stands for, and those of them that lead to constants. */
    private final Map<CapturePath, CapturePath> farPaths = new HashMap<>();

    private final Set<CapturePath> farConstants = new HashSet<>();

    private final IdentityHashMap<Object, Captured> canonical = new IdentityHashMap<>();
    private final Set<Captured> guarded = new HashSet<>();

    public Captures(DeviceViews views, SpeculationLog speculations, IntSupplier ids) {
        this.views = views;
        this.speculations = speculations;
        this.ids = ids;
        this.arrays = new CapturedArrays(this, views, speculations);
        this.counters = new CapturedCounters(this, speculations);
        this.tables = new CapturedTables(this, views, speculations);
        this.segments = new CapturedSegments(this, speculations);
        this.packing = new PackingPolicy(this, views, speculations);
    }

    public void inlined(JavaMethod method) {
        if (!method.source().isFixed()) {
            sources.add(method.source());
        }
    }

    public Operand root(Object kernel) {
        return add(new CapturePath.Root(), kernel, false);
    }

    /** A class or an enum constant. */
    public Captured named(Object object) {
        return (Captured) object(new CapturePath.Named(object), true);
    }

    public Operand read(Captured owner, Field field) {
        if (!JdkFields.has(field)) {
            return field(shortened(owner.path()), field);
        }
        CapturePath path = new CapturePath.Unwrapped(owner.path(), field);
        return field.getType().isPrimitive()
                ? new Primitive(number(path, Element.of(field.getType()), null))
                : object(path, isFinal(path));
    }

    public Operand readStatic(Field field) {
        Object constant = field.isEnumConstant() && field.trySetAccessible()
                ? CapturePlan.readObject(field, null)
                : JdkFields.comparatorIn(field);
        if (constant != null) {
            return named(constant);
        }
        if (!Modifier.isFinal(field.getModifiers())
                || !StaticConstants.has(field)
                || StaticConstants.mayBeUnassigned(field)) {
            return field(null, field);
        }
        return known.computeIfAbsent(new CapturePath.OfField(null, field), _ -> StaticConstants.of(field, ids));
    }

    /** An element of an array of references; the index is within its length. */
    public Operand element(Captured array, int index) {
        CapturePath path = new CapturePath.OfArray(array.path(), index);
        Operand element = object(path, false);
        // Programs swap device arrays between captures, and each graph keeps those that it was given.
        if (isConstant(path) && !(element instanceof Captured object && isOnDevice(object))) {
            tableElements.add(position(path));
        }
        return element;
    }

    /** A column of an array of records, from the field that has them all. */
    public Captured column(Captured columns, int index, String name) {
        return (Captured) object(new CapturePath.Column(columns.path(), index, name), false);
    }

    /** Null unless the array of records is kept in columns, which each launch then checks. */
    public @Nullable Captured keptColumn(Captured array, RecordLayout.Column column) {
        CapturePath path = new CapturePath.KeptColumn(array.path(), column.index(), column.name());
        return object(path, false) instanceof Captured found ? found : null;
    }

    /** The object, which every launch must then have in this place. */
    public Object pin(Captured captured) {
        int step = position(captured.path()) - 1;
        CapturePlan.ObjectStep read = objectSteps.get(step);
        objectSteps.set(
                step, new CapturePlan.ObjectStep(read.path(), read.owner(), read.expected(), objectOf(captured)));
        return objectOf(captured);
    }

    private boolean isOnDevice(Captured object) {
        return isDeviceArray(object)
                || object.type() == RecordArray.class
                || object.type() == Tensor.class
                || object.type() == TiledMatrix.class;
    }

    private static boolean isStatic(CapturePath path) {
        CapturePath owner = path.owner();
        if (path instanceof CapturePath.Far far) {
            return far.isStatic();
        }
        return owner == null ? !(path instanceof CapturePath.Root) : isStatic(owner);
    }

    private CapturePath shortened(CapturePath path) {
        int links = 0;
        for (CapturePath link = path; link != null; link = link.owner()) {
            links++;
        }
        if (links < MAX_LINKS) {
            return path;
        }
        var far = new CapturePath.Far(position(path), isStatic(path));
        positions.put(far, far.position());
        farPaths.put(far, path);
        if (isComptime(path)) {
            farConstants.add(far);
        }
        return far;
    }

    /** The first reference by which this method has met the object. A launch checks that the two still share it. */
    public Captured canonical(Captured object) {
        return object.type().isArray() || JdkTypes.isBox(object.type()) ? object : firstReferenceTo(object);
    }

    Captured firstReferenceTo(Captured object) {
        Captured first = canonical.computeIfAbsent(objectOf(object), _ -> object);
        if (!first.equals(object) && guarded.add(object)) {
            numberSteps.add(new CapturePlan.NumberStep(
                    new CapturePath.Same(first.path(), object.path()),
                    Element.BOOLEAN,
                    position(first.path()),
                    position(object.path()),
                    Scalar.FIRST_CAPTURED + numberSteps.size(),
                    Constant.of(1)));
        }
        return first;
    }

    /** What a path of an earlier evaluation leads to. */
    public Operand at(CapturePath path) {
        Operand operand = known.get(path);
        if (operand != null) {
            return operand;
        }
        if (path instanceof CapturePath.Far) {
            throw Refusal.tooLarge(
                    "A kernel cannot pack an object that lies over " + MAX_LINKS + " fields deep in what it captures",
                    "capture that object in a variable of its own.");
        }
        CapturePath owner = path.owner();
        if (owner != null) {
            at(owner);
        }
        return switch (path) {
            case CapturePath.Named(var object) -> named(object);
            case CapturePath.OfField(var _, var field) -> field(owner, field);
            default -> object(path, path instanceof CapturePath.Unwrapped && isFinal(path));
        };
    }

    /** Every object that has been met. */
    List<Captured> all() {
        return known.values().stream()
                .filter(Captured.class::isInstance)
                .map(Captured.class::cast)
                .distinct()
                .toList();
    }

    @Nullable
    CapturePath ownerOf(CapturePath path) {
        CapturePath owner = path.owner();
        return owner == null ? null : farPaths.getOrDefault(owner, owner);
    }

    /** The object at a path, or the list whose elements it has. It is the same in the next evaluation. */
    Object originAt(CapturePath path) {
        return objectAt(path instanceof CapturePath.Elements(var list) ? list : path);
    }

    boolean hasCopiedList() {
        return known.keySet().stream().anyMatch(CapturePath.Elements.class::isInstance);
    }

    /** Whether it is static or {@link Comptime}. */
    boolean isConstant(CapturePath path) {
        return isStatic(path) || isComptime(path);
    }

    /** A scalar that the launch sets as it packs its data. */
    Scalar launchNumber() {
        int index = Scalar.FIRST_CAPTURED + numberSteps.size();
        numberSteps.add(new CapturePlan.NumberStep(new CapturePath.Packed(index), Element.INT, -1, -1, index, null));
        return new Scalar(index, Element.INT.type());
    }

    /** An array of a list's elements, which each launch takes afresh. */
    public Operand elementsOf(Captured list) {
        CapturePath path = new CapturePath.Elements(list.path());
        Operand elements = object(path, false);
        if (isConstant(path)) {
            tableElements.add(position(path));
        }
        return elements;
    }

    private Operand field(@Nullable CapturePath owner, Field field) {
        CapturePath path = new CapturePath.OfField(owner, field);
        Operand operand = known.get(path);
        if (operand != null) {
            return operand;
        }
        Linker.open(field);
        if (field.isAnnotationPresent(Comptime.class) || LambdaResolver.isComptime(field)) {
            speculations.constants.add(path);
        }
        if (field.getType().isPrimitive()) {
            return new Primitive(number(path, Element.of(field.getType()), null));
        }
        if (!field.getDeclaringClass().isHidden()) {
            variables.put(path, CapturePath.nameOf(field));
        }
        return object(path, isFinal(path));
    }

    /** Whether the path reads, from a class or a fixed object, a value that no Java statement can assign. */
    private boolean isFinal(CapturePath path) {
        CapturePath owner = path.owner();
        if (path instanceof CapturePath.OfField(var _, var field)) {
            // The JVM itself assigns System.out.
            return Modifier.isFinal(field.getModifiers())
                    && (owner == null ? field.getDeclaringClass() != System.class : isFixed(owner));
        }
        return owner != null && isFixed(owner);
    }

    public boolean isFixed(CapturePath path) {
        Captured first = fixed.get(objectAt(path));
        return first != null && first.path().equals(farPaths.getOrDefault(path, path));
    }

    private Operand object(CapturePath path, boolean isFixed) {
        Operand operand = known.get(path);
        if (operand != null) {
            return operand;
        }
        CapturePath owner = path.owner();
        Object object = CapturePlan.ObjectStep.read(path, owner == null ? null : objectAt(owner), views);
        objectSteps.add(new CapturePlan.ObjectStep(
                path, position(owner), object == null ? null : object.getClass(), isFixed ? object : null));
        operand = add(path, object, isFixed);
        if (operand instanceof Captured met) {
            packing.met(met);
        }
        return operand;
    }

    private Operand add(CapturePath path, @Nullable Object object, boolean isFixed) {
        Function<Object, Captured> create = found -> new Captured(ids.getAsInt(), found.getClass(), path);
        Operand operand =
                object == null ? new Null() : isFixed ? fixed.computeIfAbsent(object, create) : create.apply(object);
        positions.put(path, objects.size());
        objects.add(object);
        known.put(path, operand);
        return operand;
    }

    private Value number(CapturePath path, Element element, @Nullable CapturePath other) {
        if (known.get(path) instanceof Primitive(var value)) {
            return value;
        }
        CapturePath owner = path instanceof CapturePath.Same same ? same.first() : path.owner();
        int index = Scalar.FIRST_CAPTURED + numberSteps.size();
        var step = new CapturePlan.NumberStep(path, element, position(owner), position(other), index, null);
        Value value = new Scalar(index, element.type());
        // A launch checks even a final field, which reflection or a running initializer can assign.
        if (isFinal(path) || isComptime(path)) {
            Constant constant = new Constant(element.type(), step.read(objects.toArray(), views));
            step = new CapturePlan.NumberStep(path, element, step.owner(), step.other(), index, constant);
            value = constant;
        }
        numberSteps.add(step);
        known.put(path, new Primitive(value));
        return value;
    }

    boolean isComptime(@Nullable CapturePath path) {
        return path != null
                && (speculations.constants.contains(path) || farConstants.contains(path) || isComptime(path.owner()));
    }

    /** An int, unless the array is too long for one. The kernel is specialized on which of the two it is. */
    public Value length(Captured array) {
        DeviceView view = views.of(objectOf(array));
        Element element = view != null && view.length() > Integer.MAX_VALUE ? Element.LONG : Element.INT;
        CapturePath path = new CapturePath.Length(array.path(), 0);
        // Indexing would ask for this by a restart, and a recursion may come to a list of children at each of its
        // nodes.
        if (!speculations.recursive.isEmpty()
                && objectOf(array) instanceof Object[]
                && !Matrix.isNested(array.type())
                && !packing.isPacked(array)
                && !counters.isRoot(array)) {
            speculations.constants.add(path);
        }
        return number(path, element, null);
    }

    /** The length of a matrix's arrays at a depth. */
    public Value length(Captured matrix, int depth) {
        return number(new CapturePath.Length(matrix.path(), depth), Element.INT, null);
    }

    /** One if two objects of one class are the same, else zero. */
    public Value same(Captured first, Captured second) {
        return isFixed(first.path()) && isFixed(second.path())
                ? Constant.of(first.equals(second) ? 1 : 0)
                : number(new CapturePath.Same(first.path(), second.path()), Element.BOOLEAN, second.path());
    }

    /** One if a box is the one that {@code valueOf} gives for its value, else zero. */
    public Value isShared(Captured box) {
        CapturePath shared = new CapturePath.Boxed(box.path());
        object(shared, false);
        return number(new CapturePath.Same(box.path(), shared), Element.BOOLEAN, shared);
    }

    /** Restarts the evaluation with the scalars as constants; returns only if there are none. */
    public void restartWithConstants(Set<Scalar> scalars) {
        for (Scalar scalar : scalars) {
            speculations.constants.add(
                    numberSteps.get(scalar.index() - Scalar.FIRST_CAPTURED).path());
        }
        if (!scalars.isEmpty()) {
            throw new SpeculationLog.Restart();
        }
    }

    /** Finds what a captured lambda calls, and adds what it has captured to the list. */
    public Lambda lambda(Captured receiver, List<Operand> captured) {
        Field holder = receiver.path() instanceof CapturePath.OfField(var _, var field) ? field : null;
        CapturePath owner = receiver.path().owner();
        Lambda lambda = LambdaResolver.identify(objectOf(receiver), holder, owner == null ? null : objectAt(owner));
        for (int i = 0; i < lambda.captured(); i++) {
            Field field = Linker.field(receiver.type(), "arg$" + (i + 1));
            captured.add(field(shortened(receiver.path()), field));
            String name = lambda.method().parameterName(i);
            if (name != null) {
                variables.putIfAbsent(new CapturePath.OfField(receiver.path(), field), name);
            }
        }
        return lambda;
    }

    boolean isDeviceArray(Captured object) {
        return !object.type().isArray() && views.of(objectOf(object)) != null;
    }

    public String describeArray(Captured array) {
        if (array.path() instanceof CapturePath.Elements(var list)) {
            return variables.containsKey(list) ? "list " + variables.get(list) : "a captured list";
        }
        String name = variables.get(array.path());
        return name == null ? "a captured " + array.type().getSimpleName() : "array " + name;
    }

    /** A captured object, as a message names it. */
    public String describeRoot(CapturePath path) {
        Captured object = (Captured) at(path);
        CapturePath named = path;
        // The JDK's own fields would tell the user nothing.
        while (named instanceof CapturePath.OfField(CapturePath owner, var field)
                && owner != null
                && Libraries.isJdk(field.getDeclaringClass().getName())
                && !field.getDeclaringClass().isHidden()) {
            named = owner;
        }
        if (named.equals(path) && object.type().isArray()) {
            return describeArray(object);
        }
        return variables.getOrDefault(
                named, "a captured " + objectAt(named).getClass().getSimpleName());
    }

    /** The buffer of a captured array of primitives. */
    public Buffer buffer(Captured array) {
        return arrays.buffer(array);
    }

    /** Takes the finished code. */
    public CapturePlan plan(Kernel kernel) {
        PackedLayout layout = tables.finish(objects.toArray());
        return new CapturePlan(
                objectSteps,
                numberSteps,
                arrays,
                counters.steps(kernel, variables),
                counters.rules(),
                variables,
                prints,
                sources,
                tableElements,
                layout);
    }

    public int position(@Nullable CapturePath path) {
        return path == null ? -1 : requireNonNull(positions.get(path));
    }

    /** The object of the launch that is being compiled. */
    public Object objectOf(Captured captured) {
        return objectAt(captured.path());
    }

    Object objectAt(CapturePath path) {
        return requireNonNull(objects.get(position(path)));
    }
}
