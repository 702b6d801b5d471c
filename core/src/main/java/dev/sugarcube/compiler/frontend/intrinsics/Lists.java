package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.eval.Calls;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.eval.MethodEvaluator;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.routines.jdk.ListView;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.ListIterator;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the JDK's lists as arrays of references, through a {@link ListView}. */
public final class Lists {
    private static final Set<String> READERS =
            Set.of("size", "isEmpty", "get", "getFirst", "getLast", "iterator", "forEach");

    private static final Pattern CHANGERS = Pattern.compile("add.*|remove.*|retainAll|replaceAll|set|sort|clear");

    private Lists() {}

    static boolean isStandIn(Ref ref) {
        return ref.type().getNestHost() == ListView.class;
    }

    /** A view's inherited code would let a call pass that finds nothing to change, where the JDK's lists throw. */
    public static void refuseChange(JavaMethod method, List<Operand> arguments) {
        if (arguments.isEmpty() || method.is(Modifier.STATIC)) {
            return;
        }
        for (Ref receiver : arguments.getFirst().options()) {
            if (isStandIn(receiver) && CHANGERS.matcher(method.name()).matches()) {
                throw new Refusal(
                        "A kernel cannot call " + method.name()
                                + (receiver.type() == ListView.Cursor.class
                                        ? " on the iterator of a captured list"
                                        : " on a list from List.of"),
                        "use a local array.");
            }
        }
    }

    /** Of the JDK's iterators over lists, some have this interface and some have not. */
    public static void refuseTypeTest(Ref ref, Class<?> tested) {
        if (ref.type() == ListView.Cursor.class && tested == ListIterator.class) {
            throw new Refusal(
                    "A kernel cannot ask whether the iterator of a captured list is a ListIterator", "use an index.");
        }
    }

    /** The object that {@code ==} must compare in place of a reference. */
    public static Ref identityOf(Evaluation evaluation, Ref ref) {
        return ref.type() == ListView.Empty.class ? evaluation.captures.named(List.of()) : ref;
    }

    /** Stands for {@link List#copyOf}, which makes no copy of the JDK's own lists. */
    static @Nullable State copyOf(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        return evaluation.dereference(state, arguments.getFirst(), (path, original) -> {
            if (!ListView.Whole.class.isAssignableFrom(original.type())) {
                return MethodEvaluator.inline(evaluation, path, method, List.of(original));
            }
            path.push(original);
            return path;
        });
    }

    /** Stands for the default of {@link List#reversed}, whose view takes changes where that of the JDK's own lists throws. */
    static @Nullable State reversed(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        Class<?> view = Linker.load(ClassDesc.of("java.util.ReverseOrderListView"), List.class);
        JavaMethod factory = Linker.resolve(view, "of", "(Ljava/util/List;Z)Ljava/util/List;");
        return evaluation.dereference(
                state,
                arguments.getFirst(),
                (path, list) -> MethodEvaluator.inline(
                        evaluation, path, factory, List.of(list, new Primitive(Constant.of(isStandIn(list) ? 0 : 1)))));
    }

    public static boolean reads(Captured receiver, JavaMethod method) {
        return READERS.contains(method.name())
                && List.class.isAssignableFrom(receiver.type())
                && Linker.isJdk(receiver.type().getName());
    }

    /** Calls a method that {@link #reads} the first argument. */
    public static @Nullable State read(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        // What is not on the stack would be forgotten during a call.
        arguments.forEach(state::push);
        State viewed = view(evaluation, state, "over", evaluation.captures.elementsOf((Captured) arguments.getFirst()));
        if (viewed == null) {
            return null;
        }
        viewed.replace(arguments.size() - 1, viewed.pop());
        JavaMethod own = Linker.resolve(List.class, method.name(), method.type().descriptorString());
        return Calls.virtual(evaluation, viewed, own, viewed.pop(arguments.size()));
    }

    /** Stands for {@link List#of}. */
    static @Nullable State of(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        boolean takesArray =
                arguments.size() == 1 && method.type().parameterType(0).isArray();
        return view(
                evaluation,
                state,
                "copyOf",
                takesArray
                        ? arguments.getFirst()
                        : evaluation.instance(state, Object[].class, arguments.size(), arguments));
    }

    private static @Nullable State view(Evaluation evaluation, State state, String factory, Operand elements) {
        String descriptor = "([Ljava/lang/Object;)" + ListView.class.descriptorString();
        return Calls.direct(evaluation, state, Linker.resolve(ListView.class, factory, descriptor), List.of(elements));
    }
}
