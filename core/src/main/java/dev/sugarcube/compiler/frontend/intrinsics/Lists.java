package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.routines.jdk.ListView;
import java.lang.constant.ClassDesc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the JDK's lists as arrays of references, through a {@link ListView}. */
final class Lists {
    private Lists() {}

    /** Whether this is a view or one of its iterators. */
    static boolean isView(Ref ref) {
        return ref.type().getNestHost() == ListView.class;
    }

    /** A view's inherited code would let a call pass that finds nothing to change, where the JDK's lists throw. */
    static Refusal cannotChange(Invocation call) {
        return new Refusal(
                "A kernel cannot call " + call.method().name()
                        + (((Ref) call.first()).type() == ListView.Cursor.class
                                ? " on the iterator of a captured list"
                                : " on a list from List.of"),
                "use a local array.");
    }

    static @Nullable State of(Invocation call) {
        boolean takesArray = call.arguments().size() == 1
                && call.method().type().parameterType(0).isArray();
        return view(
                call,
                "copyOf",
                takesArray ? call.first() : call.heap().createArray(call.state(), Object[].class, call.arguments()));
    }

    /** {@link List#copyOf} makes no copy of the JDK's own lists. */
    static @Nullable State copyOf(Invocation any) {
        return any.dereference(
                0,
                (call, list) ->
                        ListView.Whole.class.isAssignableFrom(list.type()) ? call.returns(list) : call.inline());
    }

    /** The default of {@link List#reversed} gives a view that takes changes, where that of the JDK's own lists throws. */
    static @Nullable State reversed(Invocation any) {
        Class<?> view = Linker.load(ClassDesc.of("java.util.ReverseOrderListView"), List.class);
        JavaMethod factory = Linker.resolve(view, "of", "(Ljava/util/List;Z)Ljava/util/List;");
        return any.dereference(0, (call, list) -> {
            Operand isModifiable = new Primitive(Constant.of(isView(list) ? 0 : 1));
            return call.evaluator().inline(call.state(), factory, List.of(list, isModifiable));
        });
    }

    /** Calls a method of a captured list on a view of its elements. */
    static @Nullable State read(Invocation call) {
        if (!call.heap().captures.packing.copies((Captured) call.first())) {
            return call.dispatch();
        }
        int count = call.arguments().size();
        // What is not on the stack would be forgotten during a call.
        call.arguments().forEach(call.state()::push);
        State viewed = view(call, "over", call.heap().captures.elementsOf((Captured) call.first()));
        if (viewed == null) {
            return null;
        }
        viewed.replace(count - 1, viewed.pop());
        JavaMethod method = Linker.resolve(
                List.class, call.method().name(), call.method().type().descriptorString());
        return call.evaluator().callVirtual(viewed, method, viewed.pop(count));
    }

    private static @Nullable State view(Invocation call, String factory, Operand elements) {
        String descriptor = "([Ljava/lang/Object;)" + ListView.class.descriptorString();
        return call.evaluator()
                .call(call.state(), Linker.resolve(ListView.class, factory, descriptor), List.of(elements));
    }
}
