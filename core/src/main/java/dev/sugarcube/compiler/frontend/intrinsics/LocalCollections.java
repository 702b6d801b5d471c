package dev.sugarcube.compiler.frontend.intrinsics;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.heap.Checks;
import dev.sugarcube.compiler.frontend.heap.Fields;
import dev.sugarcube.compiler.frontend.heap.PackedArrays;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Choices;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.routines.jdk.JdkSubstitutes;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** The lists, deques and priority queues that a kernel makes run the JDK's code, on an array that never grows. */
final class LocalCollections {
    /** Unless the initial capacity is larger. */
    private static final int CAPACITY = 256;

    /** Large elements lower that capacity, so that a few collections fit in an item's memory. */
    private static final int BYTES = 4096;

    private LocalCollections() {}

    static void list(IntrinsicTable table) {
        if (table.declaredBy(ArrayList.class)) {
            common(table);
            table.add("ensureCapacity", LocalCollections::keepCapacity);
            table.add("trimToSize", LocalCollections::keepCapacity);
            table.add("addAll(Ljava/util/Collection;)", call -> Substitution.inline(call, "addEach"));
        }
        if (table.declaredBy(ArrayDeque.class)) {
            common(table);
        }
        if (table.declaredBy(PriorityQueue.class)) {
            common(table);
        }
        if (table.declaredBy(JdkSubstitutes.class)) {
            table.add("allocate", LocalCollections::allocateFor);
        }
    }

    private static void common(IntrinsicTable table) {
        table.add("<init>", LocalCollections::construct);
        table.add("grow", LocalCollections::grow);
    }

    private static @Nullable State construct(Invocation call) {
        JdkLibrary.leaveExceptionsToHost(call);
        Class<?> type = call.method().owner();
        Instance made = (Instance) call.first();
        List<String> parameters = call.method().type().parameterList().stream()
                .map(ClassDesc::displayName)
                .toList();
        if (parameters.contains("Comparator")) {
            call.state().set(Fields.place(made, Linker.field(type, "comparator")), call.last());
        }
        if (parameters.contains("int")) {
            return substitute(
                    call,
                    type == PriorityQueue.class ? "initQueue" : type == ArrayList.class ? "initList" : "initDeque",
                    "Ljava/lang/Object;I",
                    call.arguments().subList(0, 2));
        }
        allocate(call, made, 0);
        if (parameters.isEmpty() || parameters.contains("Comparator")) {
            return call.state();
        }
        if (type == PriorityQueue.class) {
            throw Refusal.ownCause(
                    "A kernel cannot make a PriorityQueue from another collection",
                    "make an empty one, and call addAll.");
        }
        return substitute(call, "copyInto", "Ljava/util/Collection;Ljava/util/Collection;", call.arguments());
    }

    private static @Nullable State substitute(
            Invocation call, String name, String parameters, List<Operand> arguments) {
        return call.evaluator()
                .inline(call.state(), Linker.resolve(JdkSubstitutes.class, name, "(" + parameters + ")V"), arguments);
    }

    /** An initial capacity that differs between items cannot size an array. */
    private static State allocateFor(Invocation call) {
        Constant asked = call.heap().constants.demand(call.value(1));
        allocate(call, (Instance) call.first(), asked == null ? 0 : Math.clamp(asked.bits(), 0, Integer.MAX_VALUE - 1));
        return call.state();
    }

    private static void allocate(Invocation call, Instance made, int asked) {
        PackedArrays arrays = call.heap().packed;
        int capacity = Math.max(asked, Math.clamp(BYTES / arrays.elementBytes(), 1, CAPACITY));
        call.state().set(arrayOf(made), arrays.create(call.state(), Object[].class, capacity + spare(made)));
    }

    /** A deque keeps one place empty. */
    private static int spare(Instance collection) {
        return collection.isInstanceOf(ArrayDeque.class) ? 1 : 0;
    }

    private static State.Place arrayOf(Instance collection) {
        Field field = collection.isInstanceOf(ArrayDeque.class)
                ? Linker.field(ArrayDeque.class, "elements")
                : collection.isInstanceOf(ArrayList.class)
                        ? Linker.field(ArrayList.class, "elementData")
                        : Linker.field(PriorityQueue.class, "queue");
        return Fields.place(collection, field);
    }

    private static @Nullable State grow(Invocation call) {
        if (!(call.first() instanceof Instance full) || Fields.isOfHost(full)) {
            throw new Refusal("A kernel cannot make room in a captured collection", "add to it on the host.");
        }
        Value length = Choices.select(
                call.ir(),
                requireNonNull(call.state().get(arrayOf(full))),
                array -> Constant.of(array instanceof Instance(var _, Kind.Packed packed) ? packed.length() : 0));
        return Checks.exceedLimit(
                call.ir(),
                FormatString.of("The " + call.method().owner().getSimpleName()
                                + " is full: in a kernel it cannot grow beyond ")
                        .then(FormatString.gap(Element.INT))
                        .then(" elements"),
                List.of(call.ir().plus(length, -spare(full))),
                "give it a larger initial capacity, which must be a constant or a captured value.");
    }

    private static @Nullable State keepCapacity(Invocation call) {
        return Fields.isOfHost((Ref) call.first()) ? call.inline() : call.state();
    }
}
