package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.capture.CapturedSegments.Unit;
import dev.sugarcube.compiler.frontend.heap.Heap;
import dev.sugarcube.compiler.frontend.pack.Column;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import org.jspecify.annotations.Nullable;

/** One load or store of a value in a captured segment or buffer, whose bounds have been checked. */
final class SegmentAccess {
    private final Builder ir;
    private final Element element;
    private final boolean isBigEndian;
    private final Column column;
    private final Element unit;
    private final Value first;

    /**
     * @param offset in bytes, an int or a long
     * @param alignment what the offset is known to be a multiple of
     */
    SegmentAccess(Heap heap, Captured memory, Value offset, int alignment, Element element, boolean isBigEndian) {
        this.ir = heap.ir;
        this.element = element;
        this.isBigEndian = isBigEndian;
        int bytes = element.bytes();
        while (bytes > alignment && !isMultiple(offset, bytes)) {
            bytes /= 2;
        }
        Unit wanted = bytes == element.bytes() && element != Element.BOOLEAN
                ? new Unit(element, isBigEndian)
                : Unit.ofBytes(bytes, isBigEndian);
        this.column = heap.captures.segments.of(memory, wanted).column();
        this.unit = column.buffer.element();
        Value quotient = offset.type() == Type.I64 ? quotient(offset, unit.bytes()) : null;
        this.first = quotient != null
                ? quotient
                : ir.convert(
                        Type.I32, ir.binary(BinaryOp.SHIFT_RIGHT, offset, Integer.numberOfTrailingZeros(unit.bytes())));
    }

    private static boolean isMultiple(Value value, int size) {
        return switch (value.definition()) {
            case Binary(var op, var left, var right)
            when op == BinaryOp.ADD || op == BinaryOp.SUBTRACT -> isMultiple(left, size) && isMultiple(right, size);
            case Binary(var op, var left, var right)
            when op == BinaryOp.MULTIPLY -> isMultiple(left, size) || isMultiple(right, size);
            case Binary(var op, var _, Constant distance)
            when op == BinaryOp.SHIFT_LEFT ->
                (1L << (distance.bits() & (value.type().bits() - 1))) % size == 0;
            case Convert(var _, var operand) when operand.type().isInteger() -> isMultiple(operand, size);
            case null, default -> value instanceof Constant constant && constant.bits() % size == 0;
        };
    }

    /** The low bits of an exact quotient of a long, in terms of ints, which the proofs understand. Null if that is not plain. */
    private @Nullable Value quotient(Value value, int divisor) {
        switch (value.definition()) {
            case Convert(var _, var operand)
            when divisor == 1 && operand.type() == Type.I32 -> {
                return operand;
            }
            case Binary(var op, var left, var right)
            when op == BinaryOp.ADD || op == BinaryOp.SUBTRACT -> {
                Value a = quotient(left, divisor);
                Value b = quotient(right, divisor);
                return a == null || b == null ? null : ir.binary(op, a, b);
            }
            case Binary(var op, var left, Constant right)
            when op == BinaryOp.MULTIPLY || op == BinaryOp.SHIFT_LEFT -> {
                long factor = op == BinaryOp.MULTIPLY ? right.bits() : 1L << right.bits();
                Value rest = factor % divisor == 0 ? quotient(left, 1) : null;
                return rest == null ? null : ir.binary(BinaryOp.MULTIPLY, rest, Constant.of((int) (factor / divisor)));
            }
            case null, default -> {
                return value instanceof Constant constant && constant.bits() % divisor == 0
                        ? Constant.of((int) (constant.bits() / divisor))
                        : divisor == 1 ? ir.convert(Type.I32, value) : null;
            }
        }
    }

    private int units() {
        return element.bytes() / unit.bytes();
    }

    private int shiftOf(int part) {
        return Byte.SIZE * unit.bytes() * (isBigEndian ? units() - 1 - part : part);
    }

    Value load() {
        if (unit == element) {
            return ir.load(column.buffer, first);
        }
        Type type = element.type().asInteger();
        Value bits = Constant.zero(type);
        for (int part = 0; part < units(); part++) {
            Value loaded = ir.convert(type, ir.load(column.buffer, ir.plus(first, part)));
            Value own = units() == 1 ? loaded : ir.binary(BinaryOp.AND, loaded, (1L << (Byte.SIZE * unit.bytes())) - 1);
            bits = ir.binary(BinaryOp.OR, bits, ir.binary(BinaryOp.SHIFT_LEFT, own, shiftOf(part)));
        }
        if (element == Element.BOOLEAN) {
            return ir.select(ir.compare(Relation.NOT_EQUAL, bits, Constant.of(0)), Constant.of(1), Constant.of(0));
        }
        return element.type().isFloat() ? ir.bitcast(element.type(), bits) : ir.narrow(element, bits);
    }

    void store(Value value) {
        column.isWritten = true;
        if (unit == element) {
            ir.store(column.buffer, first, ir.narrow(element, value));
            return;
        }
        Value bits = value.type().isFloat() ? ir.bitsOf(value) : value;
        for (int part = 0; part < units(); part++) {
            Value own = ir.convert(unit.type(), ir.binary(BinaryOp.SHIFT_RIGHT, bits, shiftOf(part)));
            ir.store(column.buffer, ir.plus(first, part), ir.narrow(unit, own));
        }
    }
}
