package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Local;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Arrays that a kernel makes. One of primitives is private memory. A short one of references dissolves like any object, and a long
 * one is {@link Kind.Flat} or {@link Kind.Packed}.
 */
public final class LocalArrays {
    /** For all of an item's arrays together, on the device that allows the most. */
    public static final int MAX_BYTES = 1 << 20;

    /** What every device allows. NVIDIA's Vulkan driver gives an item a little under 16 KiB. */
    public static final int PORTABLE_BYTES = 12 * 1024;

    /** For all the levels of one array of arrays. The compiler keeps each reference by itself. */
    private static final int MAX_REFERENCES = 1 << 16;

    /** Loops over an array of up to this length are unrolled, so that it can stay in registers. */
    public static final int MAX_UNROLLED = 64;

    private LocalArrays() {}

    public static @Nullable State create(Heap heap, State state, Class<?> type, List<Operand> lengths) {
        List<Integer> known = new ArrayList<>();
        for (Operand length : lengths) {
            Constant constant = heap.constants.demand(length.value());
            if (constant == null) {
                throw new Refusal(
                        "A kernel cannot allocate an array whose length is known only as it runs: new "
                                + type.getSimpleName(),
                        "make the length a constant or a captured value, or allocate an array outside the kernel and"
                                + " capture it.");
            }
            if (constant.bits() < 0) {
                return Checks.fail(
                        heap.ir,
                        state,
                        new Checks.Thrown(
                                NegativeArraySizeException.class, FormatString.of(String.valueOf(constant.bits()))),
                        FormatString.of("Negative array size: " + constant.bits()),
                        List.of(),
                        "test the length first.");
            }
            known.add((int) constant.bits());
        }
        state.push(isFlat(type, known) ? flat(heap, state, type, known) : nested(heap, state, type, known));
        return state;
    }

    /** Whether the lengths reach down to primitives, through too many rows for the compiler to keep each. */
    private static boolean isFlat(Class<?> type, List<Integer> lengths) {
        return innermost(type, lengths).getComponentType().isPrimitive()
                && lengths.subList(0, lengths.size() - 1).stream()
                        .anyMatch(length -> length > ReferenceArrays.MAX_LENGTH);
    }

    private static Class<?> innermost(Class<?> type, List<Integer> lengths) {
        return lengths.size() == 1 ? type : innermost(type.getComponentType(), lengths.subList(1, lengths.size()));
    }

    /** It stops growing beyond the largest int. */
    private static int product(List<Integer> lengths) {
        return lengths.stream().reduce(1, (a, b) -> Math.clamp((long) a * b, 0, Integer.MAX_VALUE));
    }

    private static Operand flat(Heap heap, State state, Class<?> type, List<Integer> lengths) {
        Class<?> row = innermost(type, lengths);
        requireRoom(row, product(lengths), type.getSimpleName() + " of lengths " + lengths);
        Operand whole = nested(heap, state, row, List.of(product(lengths)));
        return heap.create(state, new Kind.Flat(type, lengths), List.of(whole, new Primitive(Constant.of(0))));
    }

    private static void requireFewReferences(Class<?> type, List<Integer> lengths) {
        boolean endsInNumbers = innermost(type, lengths).getComponentType().isPrimitive();
        if (product(lengths.subList(0, lengths.size() - (endsInNumbers ? 1 : 0))) > MAX_REFERENCES) {
            throw Refusal.tooLarge(
                    "A kernel cannot allocate a " + type.getSimpleName() + " of lengths " + lengths + ": the limit is "
                            + MAX_REFERENCES + " rows or objects",
                    "use one flat array of primitives, and compute the index.");
        }
    }

    private static Operand nested(Heap heap, State state, Class<?> type, List<Integer> lengths) {
        int length = lengths.getFirst();
        Class<?> component = type.getComponentType();
        heap.budget.step(heap.ir.site());
        if (component.isPrimitive()) {
            Local local = allocate(heap, type, length, LocalArray::cleared);
            Constant zero = Constant.zero(local.array().element().type());
            forEachIndex(heap.ir, length, i -> heap.ir.store(local.array(), i, zero));
            return local;
        }
        if (length > ReferenceArrays.MAX_LENGTH) {
            if (component.isArray()) {
                throw Refusal.tooLarge(
                        "A kernel cannot allocate a " + type.getSimpleName() + " of length " + length + ": over "
                                + ReferenceArrays.MAX_LENGTH + " rows must be of primitives, and made with the array",
                        "give all the lengths in one new, as in new int[rows][columns].");
            }
            return heap.packed.create(state, type, length);
        }
        requireFewReferences(type, lengths);
        List<Operand> elements = new ArrayList<>();
        for (int i = 0; i < length; i++) {
            elements.add(
                    lengths.size() == 1
                            ? new Null()
                            : nested(heap, state, component, lengths.subList(1, lengths.size())));
        }
        return heap.createArray(state, type, elements);
    }

    /** An array of primitives with undefined contents. */
    static Local allocate(Heap heap, Class<?> type, int length) {
        return allocate(heap, type, length, LocalArray::new);
    }

    private static Local allocate(Heap heap, Class<?> type, int length, BiFunction<Type, Integer, LocalArray> memory) {
        requireRoom(type, length, type.getSimpleName() + " of length " + length);
        return new Local(heap.newId(), type, memory.apply(storedIn(type), length));
    }

    private static Type storedIn(Class<?> type) {
        return Element.of(type.getComponentType()).type();
    }

    private static void requireRoom(Class<?> type, int length, String asked) {
        int most = MAX_BYTES / (storedIn(type).bits() / 8);
        if (length > most) {
            throw Refusal.tooLarge(
                    "A kernel cannot allocate a " + asked + ": the limit is " + most
                            + " elements (1 MiB) on cpu, and less on a GPU",
                    "allocate one large array of primitives outside the kernel, and give each item a part of it.");
        }
    }

    static void copy(Builder ir, LocalArray from, LocalArray to) {
        forEachIndex(ir, from.length(), i -> ir.store(to, i, ir.load(from, i)));
    }

    /** Constant indices let a driver keep a short array in registers. */
    private static void forEachIndex(Builder ir, int length, Consumer<Value> action) {
        if (length > MAX_UNROLLED) {
            ir.count(Constant.of(0), Constant.of(length), action);
        } else {
            IntStream.range(0, length).mapToObj(Constant::of).forEach(action);
        }
    }
}
