package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.classfile.JdkFields;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.heap.Checks;
import dev.sugarcube.compiler.frontend.heap.Fields;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import java.lang.constant.ClassDesc;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The methods of captured {@link MemorySegment}s and NIO buffers, with the JDK's checks. */
final class Segments {
    /** By the class of a segment on the heap, the size of its array's elements, which is all the alignment that it has. */
    private static final Map<String, Integer> HEAP_ALIGNMENTS =
            Map.of("OfByte", 1, "OfShort", 2, "OfChar", 2, "OfInt", 4, "OfFloat", 4);

    /** A captured segment, or a part of one. Both numbers are longs. */
    private record Slice(Captured whole, Value start, Value size) {}

    private Segments() {}

    static void list(IntrinsicTable table) {
        if (table.calledOnCaptured(MemorySegment.class)) {
            listForSegments(table);
        }
        if (table.calledOnMade(MemorySegment.class)) {
            listForSegments(table);
        }
        if (table.calledOnCaptured(Buffer.class)) {
            table.add("get*", Segments::accessBuffer);
            table.add("put*", Segments::accessBuffer);
            table.add("isReadOnly", call -> call.returns(property(call, (Ref) call.first(), "isReadOnly")));
        }
    }

    private static void listForSegments(IntrinsicTable table) {
        for (String name : List.of("get", "set", "getAtIndex", "setAtIndex")) {
            table.add(name, any -> any.dereference(1, Segments::accessSegment));
        }
        table.add("byteSize", call -> call.returns(sliceOf(call).size));
        table.add("isReadOnly", call -> call.returns(property(call, sliceOf(call).whole, "isReadOnly")));
        table.add("asSlice(J)", Segments::slice);
        table.add("asSlice(JJ)", Segments::slice);
    }

    private static Value property(Invocation call, Ref object, String name) {
        return Fields.read(call.heap(), call.state(), object, JdkFields.property(name))
                .value();
    }

    private static int constant(Invocation call, Ref object, String name) {
        Constant constant =
                object instanceof Captured ? call.heap().constants.demand(property(call, object, name)) : null;
        if (constant == null) {
            throw unsupported(call);
        }
        return (int) constant.bits();
    }

    private static Refusal unsupported(Invocation call) {
        return Refusal.needsJvm(call.method().toString());
    }

    private static Element elementOf(Invocation call, boolean writes) {
        var type = call.method().type();
        ClassDesc value = writes ? type.parameterList().getLast() : type.returnType();
        if (!value.isPrimitive()) {
            throw unsupported(call);
        }
        return Element.of(Linker.load(value, Object.class));
    }

    private static Slice sliceOf(Invocation call) {
        if (call.first() instanceof Instance part && part.kind() instanceof Kind.Slice(var whole)) {
            var fields = call.state().fields(part);
            return new Slice(whole, fields.getFirst().value(), fields.getLast().value());
        }
        Captured whole = (Captured) call.first();
        return new Slice(whole, Constant.of(0L), property(call, whole, "byteSize"));
    }

    private static @Nullable State slice(Invocation call) {
        Builder ir = call.ir();
        Slice outer = sliceOf(call);
        Value offset = call.value(1);
        Value size = call.arguments().size() > 2 ? call.value(2) : ir.binary(BinaryOp.SUBTRACT, outer.size, offset);
        if (!isWithin(call, outer.whole, offset, size, outer.size)) {
            return null;
        }
        Value start = ir.binary(BinaryOp.ADD, outer.start, offset);
        return call.returns(call.heap()
                .create(call.state(), new Kind.Slice(outer.whole), List.of(new Primitive(start), new Primitive(size))));
    }

    private static @Nullable State accessSegment(Invocation call, Ref layout) {
        Builder ir = call.ir();
        boolean writes = call.method().name().startsWith("set");
        Element element = elementOf(call, writes);
        Slice slice = sliceOf(call);
        int alignment = constant(call, layout, "byteAlignment");
        boolean isBigEndian = constant(call, layout, "isBigEndian") != 0;
        boolean isIndexed = call.method().name().endsWith("AtIndex");
        if (alignment > (isIndexed ? element.bytes() : Long.BYTES)) {
            throw unsupported(call);
        }
        Value given = call.value(2);
        if (writes && !isWritable(call, slice.whole, IllegalArgumentException.class)) {
            return null;
        }
        boolean fits = isIndexed
                ? hasIndex(call, slice.whole, given, ir.binary(BinaryOp.SHIFT_RIGHT, slice.size, log2(element)))
                : isWithin(call, slice.whole, given, Constant.of((long) element.bytes()), slice.size);
        Value offset = ir.binary(
                BinaryOp.ADD, slice.start, isIndexed ? ir.binary(BinaryOp.MULTIPLY, given, element.bytes()) : given);
        int misalignment = alignment == 1 ? 0 : constant(call, slice.whole, "misalignment") % alignment;
        if (!fits
                || !isAligned(call, slice.whole, ir.plus(isIndexed ? slice.start : offset, misalignment), alignment)) {
            return null;
        }
        var access = new SegmentAccess(
                call.heap(), slice.whole, offset, misalignment == 0 ? alignment : 1, element, isBigEndian);
        if (!writes) {
            return call.returns(access.load());
        }
        access.store(call.last().value());
        return call.state();
    }

    private static @Nullable State accessBuffer(Invocation call) {
        Builder ir = call.ir();
        Captured buffer = (Captured) call.first();
        if (call.method().name().equals("getClass")) {
            return call.dispatch();
        }
        boolean writes = call.method().name().startsWith("put");
        if (call.arguments().size() != (writes ? 3 : 2)
                || buffer.type().getSimpleName().equals("StringCharBuffer")) {
            throw unsupported(call);
        }
        Element element = elementOf(call, writes);
        if (writes && !isWritable(call, buffer, ReadOnlyBufferException.class)) {
            return null;
        }
        Value index = call.value(1);
        Value limit = Fields.read(call.heap(), call.state(), buffer, Linker.field(Buffer.class, "limit"))
                .value();
        boolean countsBytes = buffer.isInstanceOf(ByteBuffer.class) && element.bytes() > 1;
        if (countsBytes
                ? !isWithin(call, buffer, index, Constant.of(element.bytes()), limit)
                : !hasIndex(call, buffer, index, limit)) {
            return null;
        }
        Value offset = countsBytes ? index : ir.binary(BinaryOp.MULTIPLY, ir.convert(Type.I64, index), element.bytes());
        boolean isBigEndian = element.bytes() > 1 && constant(call, buffer, "isBigEndian") != 0;
        var access = new SegmentAccess(call.heap(), buffer, offset, 1, element, isBigEndian);
        if (!writes) {
            return call.returns(access.load());
        }
        access.store(call.last().value());
        return call.returns(buffer);
    }

    private static int log2(Element element) {
        return Integer.numberOfTrailingZeros(element.bytes());
    }

    private static boolean isWritable(Invocation call, Captured memory, Class<? extends Throwable> thrown) {
        return Checks.failWhen(
                call.ir(),
                call.state(),
                Constant.of(constant(call, memory, "isReadOnly") != 0),
                Checks.Thrown.of(thrown),
                "The kernel writes " + nameOf(call, memory) + ", which is read-only",
                "write to memory that is not read-only.");
    }

    private static String nameOf(Invocation call, Captured memory) {
        return call.heap().captures.describeRoot(memory.path());
    }

    private static boolean hasIndex(Invocation call, Captured memory, Value index, Value count) {
        Builder ir = call.ir();
        // An int that was only widened needs no longs to be checked: a longer segment is never packed.
        Value narrow = index.definition() instanceof Convert(var _, var operand) && operand.type() == Type.I32
                ? operand
                : index;
        return Checks.index(
                ir,
                call.state(),
                narrow,
                ir.convert(narrow.type(), count),
                IndexOutOfBoundsException.class,
                nameOf(call, memory));
    }

    /** All three numbers have one type, and the limit is not negative. */
    private static boolean isWithin(Invocation call, Captured memory, Value offset, Value size, Value limit) {
        Builder ir = call.ir();
        FormatString number = FormatString.gap(Element.of(offset.type()));
        FormatString message = FormatString.of("Offset ")
                .then(number)
                .then(" and size ")
                .then(number)
                .then(" out of bounds for ")
                .then(number)
                .then(" bytes in " + nameOf(call, memory));
        Value fails = ir.binary(
                BinaryOp.OR,
                ir.compare(Relation.UNSIGNED_LESS, limit, size),
                ir.compare(Relation.UNSIGNED_LESS, ir.binary(BinaryOp.SUBTRACT, limit, size), offset));
        return Checks.optional(
                ir,
                call.state(),
                fails,
                Checks.Thrown.of(IndexOutOfBoundsException.class),
                message,
                List.of(offset, size, limit),
                "keep the access within the memory; check the launch's size against its size.");
    }

    private static boolean isAligned(Invocation call, Captured segment, Value address, int alignment) {
        Builder ir = call.ir();
        Value fails = alignment > HEAP_ALIGNMENTS.getOrDefault(segment.type().getSimpleName(), Long.BYTES)
                ? Constant.TRUE
                : ir.compare(
                        Relation.NOT_EQUAL,
                        ir.binary(BinaryOp.AND, ir.convert(Type.I32, address), alignment - 1),
                        Constant.of(0));
        return Checks.failWhen(
                ir,
                call.state(),
                fails,
                Checks.Thrown.of(IllegalArgumentException.class),
                "The access to " + nameOf(call, segment) + " is not aligned to " + alignment + " bytes",
                "use an unaligned layout, such as JAVA_INT_UNALIGNED.");
    }
}
