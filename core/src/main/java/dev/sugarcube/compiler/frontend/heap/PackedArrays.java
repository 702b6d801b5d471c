package dev.sugarcube.compiler.frontend.heap;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.Form;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Local;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The arrays of references behind the collections that a kernel makes, and its long arrays of objects. They hold their objects' numbers in private
 * memory, so an access costs the same at any length. A load must know all that any store may have put there, so a store
 * of something new starts the evaluation again.
 */
public final class PackedArrays {
    /** Null comes first, so that an array of zeros holds nulls. */
    private static final Form.OneOf ONLY_NULL = new Form.OneOf(List.of(new Form.Absent()));

    private final Heap heap;
    private final Builder ir;
    private final SpeculationLog speculations;
    private final Set<Ref> originals = new HashSet<>();

    PackedArrays(Heap heap, SpeculationLog speculations) {
        this.heap = heap;
        this.ir = heap.ir;
        this.speculations = speculations;
    }

    /** Whether objects of the class may be copies from a collection. */
    boolean holds(Class<?> type) {
        return speculations.packedTypes.contains(type);
    }

    /** What each element takes in an array that is made here. */
    public int elementBytes() {
        return formAt(ir.site()).words() * Integer.BYTES;
    }

    public Instance create(State state, Class<?> type, int length) {
        Kind.Packed kind = new Kind.Packed(type, ir.site(), length);
        int stride = formOf(kind).words();
        long bytes = (long) length * stride * Integer.BYTES;
        if (bytes > LocalArrays.MAX_BYTES) {
            throw Refusal.tooLarge(
                    "A collection or an array with room for " + length + " of these elements takes " + bytes
                            + " bytes: the limit is " + LocalArrays.MAX_BYTES,
                    "give it less room, or keep the elements in an array outside the kernel and only their indices here.");
        }
        Local words = LocalArrays.allocate(heap, int[].class, length * stride);
        ir.count(
                Constant.of(0),
                Constant.of(length),
                i -> ir.store(words.array(), ir.binary(BinaryOp.MULTIPLY, i, stride), Constant.of(0)));
        return heap.create(state, kind, List.of(words));
    }

    private Form.OneOf formOf(Kind kind) {
        return formAt(((Kind.Packed) kind).origin());
    }

    private Form.OneOf formAt(Site origin) {
        return speculations.collectionElements.getOrDefault(origin, ONLY_NULL);
    }

    /** Is told of each assignment to a field. */
    void assigned(Instance owner) {
        if (originals.contains(owner)) {
            throw Refusal.ownCause(
                    "A kernel cannot put an object in a collection or a long array before its constructor has set its fields",
                    "add the object after it is made.");
        }
    }

    @Nullable
    State load(State state, Instance array, Value index) {
        Form form = formOf(array.kind());
        Value start = ir.binary(BinaryOp.MULTIPLY, index, form.words());
        return heap.dereference(state, state.fields(array).getFirst(), (path, memory) -> {
            LocalArray local = ((Local) memory).array();
            List<Value> words = IntStream.range(0, form.words())
                    .mapToObj(i -> ir.load(local, ir.plus(start, i)))
                    .toList();
            path.push(ReferenceArrays.fitting(unpack(path, form, words), array));
            return path;
        });
    }

    @Nullable
    State store(State state, Instance array, Value index, Operand stored) {
        Site origin = ((Kind.Packed) array.kind()).origin();
        Form.OneOf form = formOf(array.kind());
        Form wider = widened(state, form, stored, Set.of());
        if (!wider.equals(form)) {
            speculations.collectionElements.put(origin, (Form.OneOf) wider);
            throw new SpeculationLog.Restart();
        }
        List<Value> words = pack(state, form, stored);
        Value start = ir.binary(BinaryOp.MULTIPLY, index, form.words());
        return heap.dereference(state, state.fields(array).getFirst(), (path, memory) -> {
            for (int i = 0; i < words.size(); i++) {
                ir.store(((Local) memory).array(), ir.plus(start, i), words.get(i));
            }
            return path;
        });
    }

    /** The form that takes all that another takes, if there is one, and the operand too. */
    private Form widened(State state, @Nullable Form known, Operand operand, Set<Kind> outer) {
        if (operand instanceof Primitive(var value)) {
            return new Form.Numeric(value.type());
        }
        List<Form> options = new ArrayList<>(known instanceof Form.OneOf(var earlier) ? earlier : List.of());
        for (Ref ref : TableRow.withRows(heap, state, operand).options()) {
            Kind kind = ValueObjects.immutableKind(ref);
            if (ref instanceof Captured object && (kind == null || outer.contains(kind))) {
                heap.captures.packing.collected(object);
            }
            if (kind == null) {
                singletons(ref).stream()
                        .filter(form -> !options.contains(form))
                        .toList()
                        .forEach(options::add);
                continue;
            }
            if (outer.contains(kind) || !(kind instanceof Kind.Plain || kind instanceof Kind.Stored)) {
                throw unpackable(ref);
            }
            if (kind instanceof Kind.Plain) {
                speculations.packedTypes.add(kind.type());
            }
            originals.add(ref);
            Set<Kind> inner = new HashSet<>(outer);
            inner.add(kind);
            int at = positionOf(options, kind);
            List<Operand> contents = Fields.readAll(heap, state, ref);
            List<Form> fields = new ArrayList<>();
            for (int i = 0; i < contents.size(); i++) {
                fields.add(widened(
                        state,
                        at < 0 ? null : ((Form.Copy) options.get(at)).fields().get(i),
                        contents.get(i),
                        inner));
            }
            if (at < 0) {
                options.add(new Form.Copy(kind, fields));
            } else {
                options.set(at, new Form.Copy(kind, fields));
            }
        }
        return new Form.OneOf(options);
    }

    /** All that an object without a copy may be. Another launch may capture another constant of an enum. */
    private static List<Form> singletons(Ref ref) {
        if (ref instanceof Null) {
            return List.of(new Form.Absent());
        }
        if (ref.type() == Boolean.class) {
            return List.of(new Form.Named(false), new Form.Named(true));
        }
        Class<?> type = ref.type().isAnonymousClass() ? ref.type().getSuperclass() : ref.type();
        if (!(ref instanceof Captured) || !type.isEnum()) {
            throw unpackable(ref);
        }
        return Arrays.stream(type.getEnumConstants()).<Form>map(Form.Named::new).toList();
    }

    private static int positionOf(List<Form> options, Kind kind) {
        return IntStream.range(0, options.size())
                .filter(i ->
                        options.get(i) instanceof Form.Copy copy && copy.kind().equals(kind))
                .findFirst()
                .orElse(-1);
    }

    private static Refusal unpackable(Ref ref) {
        return Refusal.ownCause(
                "A kernel cannot keep an object of class " + ref.type().getSimpleName()
                        + " in a collection that it makes, or in its own array of over " + ReferenceArrays.MAX_LENGTH
                        + " objects. Those hold only boxes, enums, captured objects and unlinked records of those",
                "put the numbers in a record, or keep them in arrays of primitives and refer to them by index.");
    }

    /** It leaves out the ints at the end that nothing will read. */
    private List<Value> pack(State state, Form form, Operand operand) {
        if (form instanceof Form.Numeric) {
            return ir.wordsOf(operand.value());
        }
        List<Value> words = new ArrayList<>();
        Operand reference = TableRow.withRows(heap, state, operand);
        for (Ref ref : reference.options()) {
            List<Value> own = packOption(state, ((Form.OneOf) form).options(), ref);
            for (int i = 0; i < own.size(); i++) {
                if (i < words.size()) {
                    words.set(i, ir.select(Choices.is(ir, reference, ref), own.get(i), words.get(i)));
                } else {
                    words.add(own.get(i));
                }
            }
        }
        return words;
    }

    private List<Value> packOption(State state, List<Form> options, Ref ref) {
        Kind kind = ValueObjects.immutableKind(ref);
        if (kind == null) {
            // An enum's constants stand together, in their order, as do false and true.
            Value first = Constant.of(options.indexOf(singletons(ref).getFirst()));
            if (ref.type() == Boolean.class) {
                return List.of(ir.binary(BinaryOp.ADD, first, Boxes.valueOf(heap, state, ref)));
            }
            return List.of(
                    ref instanceof Captured constant
                            ? ir.binary(BinaryOp.ADD, first, ReferenceEquality.ordinal(heap, constant))
                            : first);
        }
        int at = positionOf(options, kind);
        List<Form> fields = ((Form.Copy) options.get(at)).fields();
        List<Operand> contents = Fields.readAll(heap, state, ref);
        List<Value> words = new ArrayList<>(List.of(Constant.of(at)));
        int end = 1;
        for (int i = 0; i < fields.size(); i++) {
            while (words.size() < end) {
                words.add(Constant.of(0));
            }
            words.addAll(pack(state, fields.get(i), contents.get(i)));
            end += fields.get(i).words();
        }
        return words;
    }

    private Operand unpack(State state, Form form, List<Value> words) {
        return switch (form) {
            case Form.Absent _ -> new Null();
            case Form.Named(var object) -> heap.captures.named(object);
            case Form.Numeric(var type) -> new Primitive(ir.fromWords(type, words));
            case Form.Copy(var kind, var fields) -> {
                List<Operand> contents = new ArrayList<>();
                int at = 0;
                for (Form field : fields) {
                    contents.add(unpack(state, field, words.subList(at, words.size())));
                    at += field.words();
                }
                yield heap.create(state, kind, contents);
            }
            case Form.OneOf(var options) -> {
                Operand chosen = null;
                for (int i = 0; i < options.size(); i++) {
                    Operand option = unpack(state, options.get(i), words.subList(1, words.size()));
                    chosen = chosen == null
                            ? option
                            : Choices.either(
                                    ir, ir.compare(Relation.EQUAL, words.getFirst(), Constant.of(i)), option, chosen);
                }
                yield requireNonNull(chosen);
            }
        };
    }
}
