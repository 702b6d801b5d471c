package dev.sugarcube.compiler.frontend.intrinsics;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.heap.Checks;
import dev.sugarcube.compiler.frontend.heap.Fields;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.routines.jdk.JdkSubstitutes;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Spliterator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The few steps of the JDK's sorts, strings and streams that their own bytecode cannot take in a kernel. */
final class JdkLibrary {
    private JdkLibrary() {}

    static void list(IntrinsicTable table) {
        if (table.declaredBy("java.util.DualPivotQuicksort")) {
            table.substitute("sort([*)");
        }
        if (table.declaredBy("java.util.TimSort")) {
            table.substitute("sort");
        }
        if (table.declaredBy("java.util.ComparableTimSort")) {
            table.substitute("sort");
        }
        if (table.declaredBy("jdk.internal.util.ArraysSupport")) {
            table.substitute("mismatch");
        }
        if (table.declaredBy("jdk.internal.util.Preconditions")) {
            table.substitute("outOfBoundsMessage");
        }
        if (table.declaredBy(JdkSubstitutes.class)) {
            table.add("elementName", JdkLibrary::elementName);
            table.add("comparePrimitives", JdkLibrary::comparePrimitives);
            table.add("countRunAndMakeAscending", JdkLibrary::inTimSort);
            table.add("binarySort", JdkLibrary::inTimSort);
        }
        if (table.declaredBy(IntStream.class)) {
            table.add("range*", JdkLibrary::range);
        }
        if (table.declaredBy(LongStream.class)) {
            table.add("range*", JdkLibrary::range);
        }
        if (table.declaredBy("java.util.stream.ReferencePipeline")) {
            table.substitute("toList");
            table.refuse(
                    "distinct",
                    _ -> Refusal.ownCause(
                            "A kernel cannot run a stream's distinct(), which needs a HashSet",
                            "put the elements in a local array, sort it, and pass over those that equal their neighbour."));
        }
        for (String kind : List.of("Int", "Long", "Double", "Reference")) {
            if (table.declaredBy("java.util.stream." + kind + "Pipeline")) {
                table.add("skip", JdkLibrary::skip);
            }
        }
        for (String kind : List.of("Int", "Long", "Double")) {
            if (table.declaredBy("java.util.stream.Nodes$" + kind + "ArrayNode")) {
                table.add("asPrimitiveArray", JdkLibrary::wholeArray);
            }
        }
        if (table.declaredBy("java.util.stream.SliceOps")) {
            table.add("flags", JdkLibrary::sliceFlags);
        }
        if (table.declaredBy("java.util.stream.AbstractPipeline")) {
            table.refuse(
                    "parallel",
                    _ -> Refusal.ownCause(
                            "A kernel cannot run a parallel stream",
                            "remove parallel(): the kernel's items already run in parallel."));
        }
        if (table.declaredBy("java.util.stream.AbstractSpinedBuffer")) {
            table.refuse(
                    "<init>",
                    _ -> Refusal.ownCause(
                            "A kernel cannot buffer a stream whose size is known only as it runs",
                            "put the elements in a local array with forEach or a for loop, and go on from that."));
        }
    }

    private static @Nullable State elementName(Invocation any) {
        return any.dereference(0, (call, array) -> {
            Class<?> element = array.type().getComponentType();
            String name = element != null && element.isPrimitive() ? element.getName() : "object array";
            return call.returns(call.heap().createString(call.state(), name));
        });
    }

    private static @Nullable State comparePrimitives(Invocation call) {
        Class<?> type = Element.of(call.value(0).type()).javaType();
        String descriptor = "(" + type.descriptorString().repeat(2) + ")I";
        JavaMethod compare = Linker.resolve(JdkTypes.boxOf(type), "compare", descriptor);
        return call.evaluator().call(call.state(), compare, call.arguments());
    }

    private static @Nullable State inTimSort(Invocation call) {
        Class<?> sorter = Linker.load(ClassDesc.of("java.util.TimSort"), Arrays.class);
        JavaMethod step = Linker.resolve(
                sorter, call.method().name(), call.method().type().descriptorString());
        return call.evaluator().call(call.state(), step, call.arguments());
    }

    /** The JDK has another class of stream for an empty range, which would double the code that follows. */
    private static @Nullable State range(Invocation call) {
        Builder ir = call.ir();
        boolean ofInts = call.method().owner() == IntStream.class;
        Class<?> type = Linker.load(
                ClassDesc.of("java.util.stream.Streams$Range" + (ofInts ? "Int" : "Long") + "Spliterator"),
                Arrays.class);
        Value from = call.value(0);
        Value to = call.value(1);
        Value hasLast = call.method().name().equals("rangeClosed")
                ? ir.select(ir.compare(Relation.LESS_OR_EQUAL, from, to), Constant.of(1), Constant.of(0))
                : Constant.of(0);
        Instance range = Fields.allocate(call.heap(), call.state(), type);
        call.state().set(Fields.place(range, Linker.field(type, "from")), new Primitive(from));
        call.state()
                .set(Fields.place(range, Linker.field(type, "upTo")), new Primitive(ir.binary(BinaryOp.MAX, from, to)));
        call.state().set(Fields.place(range, Linker.field(type, "last")), new Primitive(hasLast));
        String descriptor = MethodType.methodType(
                        call.method().owner(),
                        ofInts ? Spliterator.OfInt.class : Spliterator.OfLong.class,
                        boolean.class)
                .descriptorString();
        JavaMethod factory = Linker.resolve(StreamSupport.class, ofInts ? "intStream" : "longStream", descriptor);
        return call.evaluator().call(call.state(), factory, List.of(range, new Primitive(Constant.of(0))));
    }

    /** A stream of known size has filled its array, or thrown. The JDK would go on to trim it to a computed length. */
    private static State wholeArray(Invocation call) {
        Field array = Linker.field(call.method().owner(), "array");
        return call.returns(requireNonNull(call.state().get(Fields.place((Instance) call.first(), array))));
    }

    /** The JDK adds no stage for a count of zero, but a stream's stages must be known at compile time. */
    private static @Nullable State skip(Invocation call) {
        Value count = call.value(1);
        if (count instanceof Constant) {
            return call.inline();
        }
        Builder ir = call.ir();
        FormatString number = FormatString.gap(Element.LONG);
        ir.when(
                ir.compare(Relation.LESS, count, Constant.of(0L)),
                () -> Checks.fail(
                        ir,
                        call.state().copy(),
                        new Checks.Thrown(IllegalArgumentException.class, number),
                        FormatString.of("IllegalArgumentException: a stream cannot skip ")
                                .then(number)
                                .then(" elements"),
                        List.of(count),
                        "keep the count from being negative."));
        Class<?> stream = call.method().returnType();
        String kind = stream.getSimpleName().replace("Stream", "");
        Class<?> pipeline = Linker.load(ClassDesc.of("java.util.stream.AbstractPipeline"), Arrays.class);
        JavaMethod slice = Linker.resolve(
                Linker.load(ClassDesc.of("java.util.stream.SliceOps"), Arrays.class),
                "make" + (kind.isEmpty() ? "Ref" : kind),
                MethodType.methodType(stream, pipeline, long.class, long.class).descriptorString());
        return call.evaluator()
                .call(call.state(), slice, List.of(call.first(), call.last(), new Primitive(Constant.of(-1L))));
    }

    /**
     * A stage's flags decide which loop runs the stream, so they must be constant. They tell only {@code skip}, which passes
     * the constant -1, from {@code limit}, whose count is never negative.
     */
    private static @Nullable State sliceFlags(Invocation call) {
        return call.value(0) instanceof Constant
                ? call.inline()
                : call.evaluator().inline(call.state(), call.method(), List.of(new Primitive(Constant.of(0L))));
    }

    /**
     * Refuses a call that only serves to build an exception, so that the host makes it. It would cost the kernel tables and
     * private memory for nothing.
     */
    static void leaveExceptionsToHost(Invocation call) {
        ThrowPath path = call.evaluator().throwPath();
        if (path.leavesKernel()
                || (path.isActive()
                        && call.ir().site().calls().stream()
                                .anyMatch(frame -> frame.getMethodName().equals(ConstantDescs.INIT_NAME)))) {
            throw Refusal.needsJvm(call.method().toString());
        }
    }

    static @Nullable State readString(Invocation call) {
        leaveExceptionsToHost(call);
        return call.inline();
    }

    static @Nullable State stringEquals(Invocation call) {
        String first = literal(call.first());
        String second = literal(call.last());
        return first != null && second != null
                ? call.returns(Constant.of(first.equals(second) ? 1 : 0))
                : readString(call);
    }

    static @Nullable State stringHash(Invocation call) {
        String text = literal(call.first());
        return text != null ? call.returns(Constant.of(text.hashCode())) : Substitution.inline(call, "hashOfString");
    }

    private static @Nullable String literal(Operand operand) {
        return operand instanceof Instance(var _, Kind.Formatted(var format)) ? format.literal() : null;
    }
}
