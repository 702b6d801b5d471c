package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.Item;
import dev.sugarcube.RecordArray;
import dev.sugarcube.RecordType;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.heap.ArrayAccess;
import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.records.RecordLayout;
import dev.sugarcube.compiler.frontend.records.RecordLayout.Column;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The methods of {@link RecordArray} and {@link RecordType}, and shared arrays of records. */
final class RecordIntrinsics {
    private RecordIntrinsics() {}

    static void list(IntrinsicTable table) {
        if (table.calledOnCaptured(RecordArray.class)) {
            table.add("get", call -> access(call, null));
            table.add("set", call -> access(call, call.last()));
            table.add("length", call -> ArrayAccess.length(call.heap(), call.state(), firstColumn(call)));
            table.add("longLength", call -> ArrayAccess.longLength(call.heap(), call.state(), firstColumn(call)));
            table.add("type", Invocation::inline);
            table.add("*", ArrayIntrinsics::refuseOnArray);
        }
        if (table.declaredBy(RecordType.class)) {
            table.add("of", RecordIntrinsics::typeOf);
            table.add("words", call -> call.returns(Constant.of(layoutOf(call).words())));
            table.add("word", RecordIntrinsics::word);
            table.add("fromWords", RecordIntrinsics::fromWords);
        }
        if (table.declaredBy(Item.class)) {
            table.add("sharedRecords", RecordIntrinsics::allocateShared);
        }
    }

    /** That of the receiver. The kernel is specialized on it. */
    private static RecordLayout layoutOf(Invocation call) {
        return (RecordLayout) call.heap().captures.pin(field(call, "layout"));
    }

    private static Captured field(Invocation call, String name) {
        Captured receiver = (Captured) call.first();
        return (Captured) call.heap().captures.read(receiver, Linker.field(receiver.type(), name));
    }

    private static Captured firstColumn(Invocation call) {
        return column(call, layoutOf(call).columns().getFirst());
    }

    private static Captured column(Invocation call, Column column) {
        return call.heap().captures.column(field(call, "columns"), column.index(), column.name());
    }

    private static @Nullable State access(Invocation call, @Nullable Operand stored) {
        Heap heap = call.heap();
        RecordLayout layout = layoutOf(call);
        String name = heap.captures.describeArray((Captured) call.first());
        Value index = ArrayAccess.checkedIndex(heap, call.state(), firstColumn(call), call.value(1), name);
        if (index == null) {
            return null;
        }
        List<Memory> columns = layout.columns().stream()
                .<Memory>map(column -> heap.captures.buffer(column(call, column)))
                .toList();
        return stored == null
                ? heap.recordColumns.load(call.state(), layout, columns, index)
                : heap.recordColumns.store(call.state(), layout, columns, index, stored);
    }

    private static @Nullable State typeOf(Invocation any) {
        return any.dereference(0, (call, named) -> {
            Class<?> type = layoutOfClass(call, (Captured) named).type();
            return call.returns(call.heap().captures.named(RecordType.of(type)));
        });
    }

    private static RecordLayout layoutOfClass(Invocation call, Captured type) {
        return RecordLayout.of((Class<?>) call.heap().captures.pin(type));
    }

    private static @Nullable State allocateShared(Invocation any) {
        return any.dereference(1, (call, type) -> {
            RecordLayout layout = layoutOfClass(call, (Captured) type);
            int length = GroupIntrinsics.sharedLength(call);
            return call.returns(call.heap().recordColumns.allocateShared(call.state(), layout, length));
        });
    }

    private static @Nullable State word(Invocation call) {
        RecordLayout layout = layoutOf(call);
        Constant which = call.heap().constants.demand(call.value(2));
        if (which == null || which.bits() < 0 || which.bits() >= layout.words()) {
            throw new Refusal(
                    "The number of a record's word must be a constant from 0 to " + (layout.words() - 1),
                    "count up to words() in a loop that is marked @Unroll.");
        }
        List<Value> numbers = call.heap()
                .flatRecords
                .flatten(call.state(), layout, call.arguments().get(1));
        if (numbers == null) {
            return null;
        }
        int column = 0;
        int word = (int) which.bits();
        while (word >= layout.columns().get(column).words()) {
            word -= layout.columns().get(column++).words();
        }
        return call.returns(call.ir().wordsOf(numbers.get(column)).get(word));
    }

    private static @Nullable State fromWords(Invocation call) {
        RecordLayout layout = layoutOf(call);
        JavaMethod apply = Linker.resolve(IntUnaryOperator.class, "applyAsInt", "(I)I");
        State state = call.state();
        // An object that is not on the stack would be forgotten during a call.
        state.push(call.last());
        List<Value> numbers = new ArrayList<>();
        int next = 0;
        for (Column column : layout.columns()) {
            List<Value> words = new ArrayList<>();
            while (words.size() < column.words()) {
                Operand function = state.pop();
                state.push(function);
                state = call.evaluator()
                        .callVirtual(state, apply, List.of(function, new Primitive(Constant.of(next++))));
                if (state == null) {
                    return null;
                }
                words.add(state.popValue());
            }
            numbers.add(call.ir()
                    .narrow(
                            column.element(),
                            call.ir().fromWords(column.element().type(), words)));
        }
        state.pop();
        state.push(call.heap().flatRecords.assemble(state, layout, numbers));
        return state;
    }
}
