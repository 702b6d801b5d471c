package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Lambda;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.routines.jdk.ListView;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What {@code ==} says of two references, also where the kernel has an object of its own in place of the JDK's. */
public final class ReferenceEquality {
    private static final Set<String> SHORTCUTS = Set.of(
            "java.lang.String.equals",
            "java.lang.String.equalsIgnoreCase",
            "java.util.Objects.equals",
            "java.util.HashMap.getNode",
            "java.util.Arrays.equals",
            "java.util.Arrays.compare",
            "java.util.Arrays.mismatch");

    private ReferenceEquality() {}

    public static Value same(Heap heap, State state, Ref left, Ref right) {
        Ref first = identityOf(heap, left);
        Ref second = identityOf(heap, right);
        if (first.type() != second.type()) {
            refuseLambdaOfHost(first, second);
            refuseLambdaOfHost(second, first);
            return Constant.FALSE;
        }
        if (isShortcut(heap, first, second)) {
            return Constant.FALSE;
        }
        Value sameCounter = CounterCells.same(heap, state, first, second);
        if (sameCounter != null) {
            return sameCounter;
        }
        if ((TableRow.is(first) || TableRow.is(second)) && Fields.isOfHost(first) && Fields.isOfHost(second)) {
            return areSameRow(heap, TableRow.of(heap, state, first), TableRow.of(heap, state, second));
        }
        if (first instanceof Instance
                && second instanceof Instance
                && !Fields.isOfHost(first)
                && !Fields.isOfHost(second)) {
            heap.published.compared(first.type());
        }
        if (heap.packed.holds(first.type()) && !first.equals(second)) {
            throw Refusal.ownCause(
                    "A kernel cannot compare objects of " + first.type().getSimpleName()
                            + " with ==, since its collections, long arrays or shared arrays hold copies of them",
                    "compare their numbers, or make the class a record and call equals.");
        }
        heap.valueObjects.compared(first.type());
        if (first.equals(second)) {
            return Constant.TRUE;
        }
        if (first instanceof Captured a && second instanceof Captured b) {
            return Enum.class.isAssignableFrom(a.type())
                    ? heap.ir.compare(Relation.EQUAL, ordinal(heap, a), ordinal(heap, b))
                    : heap.ir.compare(Relation.NOT_EQUAL, heap.captures.same(a, b), Constant.of(0));
        }
        if (first.type() == String.class) {
            throw new Refusal("A kernel cannot compare strings with ==", "use equals.");
        }
        if (isRow(first) || isRow(second)) {
            throw new Refusal(
                    "A kernel cannot compare the rows of an array of arrays with ==", "compare their indices.");
        }
        if (first.type() == ListView.Cursor.class) {
            // Some empty lists share one.
            throw new Refusal("A kernel cannot compare the iterators of captured lists with ==", "use indices.");
        }
        Lambda.Site site = siteOf(first);
        if (site != null) {
            return Constant.of(site.equals(siteOf(second)));
        }
        if (JdkTypes.isOptional(first.type())) {
            return heap.ir.binary(BinaryOp.AND, isEmpty(heap, state, first), isEmpty(heap, state, second));
        }
        return JdkTypes.isBox(first.type()) ? Boxes.areShared(heap, state, first, second) : Constant.FALSE;
    }

    private static Value areSameRow(Heap heap, TableRow first, TableRow second) {
        first.table().needsIdentity = true;
        second.table().needsIdentity = true;
        return first.table() == second.table()
                ? heap.ir.compare(Relation.EQUAL, first.row(), second.row())
                : Constant.FALSE;
    }

    /** Whether the JDK compares objects that have lost their identity, only to spare itself comparing their contents. */
    private static boolean isShortcut(Heap heap, Ref first, Ref second) {
        StackTraceElement frame = heap.ir.site().frame();
        if (heap.packed.holds(first.type())
                && frame.getMethodName().equals("equals")
                && frame.getClassName().startsWith("java.time.")) {
            return true;
        }
        return SHORTCUTS.contains(frame.getClassName() + "." + frame.getMethodName())
                && (first.type() == String.class
                        || isRow(first)
                        || isRow(second)
                        || ((TableRow.is(first) || TableRow.is(second)) && JdkTypes.isBox(first.type()))
                        || (heap.packed.holds(first.type()) && !first.equals(second)));
    }

    private static boolean isRow(Ref ref) {
        return ref instanceof Instance(var _, Kind.Row _) || ref instanceof Instance(var _, Kind.Flat _);
    }

    private static Lambda.@Nullable Site siteOf(Ref ref) {
        return ref instanceof Instance(var _, Kind.Closure closure)
                ? closure.lambda().site()
                : null;
    }

    /** The host's lambda does not tell which of its class's sites it is from. */
    private static void refuseLambdaOfHost(Ref made, Ref other) {
        Lambda.Site site = siteOf(made);
        if (site != null
                && other.type().isHidden()
                && other.isInstanceOf(made.type())
                && other.type().getNestHost() == site.from().getNestHost()
                && Linker.instanceFields(other.type()).isEmpty()) {
            throw new Refusal(
                    "A kernel cannot tell whether a lambda that it makes is one that it has captured",
                    "keep the lambda in a static final field, and compare with that.");
        }
    }

    /** The JDK has one empty optional of each class, where a kernel makes a new one each time. */
    private static Value isEmpty(Heap heap, State state, Ref optional) {
        Field present = Linker.field(optional.type(), optional.type() == Optional.class ? "value" : "isPresent");
        // A null's selector is zero, like false.
        Value content = Fields.read(heap, state, optional, present).value();
        return heap.ir.compare(Relation.EQUAL, content, Constant.of(0));
    }

    static Value ordinal(Heap heap, Captured constant) {
        return heap.captures.read(constant, Linker.field(Enum.class, "ordinal")).value();
    }

    /** The JDK has one empty list, where a kernel makes a new one each time. */
    private static Ref identityOf(Heap heap, Ref ref) {
        return ref.type() == ListView.Empty.class ? heap.captures.named(List.of()) : ref;
    }
}
