package dev.sugarcube.compiler.frontend.intrinsics;

import static dev.sugarcube.compiler.frontend.intrinsics.MathIntrinsics.binary;
import static dev.sugarcube.compiler.frontend.intrinsics.MathIntrinsics.bitcast;
import static dev.sugarcube.compiler.frontend.intrinsics.MathIntrinsics.function;
import static dev.sugarcube.compiler.frontend.intrinsics.MathIntrinsics.unary;

import dev.sugarcube.Atomics;
import dev.sugarcube.BFloat16Array;
import dev.sugarcube.ByteMath;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.Float8Array;
import dev.sugarcube.FloatMath;
import dev.sugarcube.FloatParam;
import dev.sugarcube.HalfArray;
import dev.sugarcube.IntParam;
import dev.sugarcube.Item;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.counters.CounterType;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.ExchangeOp;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.routines.jdk.JdkSubstitutes;
import dev.sugarcube.routines.jdk.ListView;
import dev.sugarcube.routines.math.Hardware;
import dev.sugarcube.routines.tiles.common.TileHardware;
import dev.sugarcube.routines.tiles.cooperative.FragmentFacts;
import dev.sugarcube.routines.values.Axis;
import dev.sugarcube.routines.values.ClassProbe;
import java.io.PrintStream;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * The table of every method that is not inlined from its own bytecode, because that is native, needs the JVM, or has an
 * operation in the IR.
 *
 * <p>To support another, add a line to the section of its class: {@link IntrinsicTable#substitute} if it can be written in
 * Java, else {@link IntrinsicTable#add}. {@code IntrinsicTableTest} fails for an entry that no real method reaches.
 */
final class Intrinsics {
    private Intrinsics() {}

    static void list(IntrinsicTable table) {
        math(table);
        numbers(table);
        objects(table);
        JdkLibrary.list(table);
        lists(table);
        Maps.list(table);
        Segments.list(table);
        LocalCollections.list(table);
        counters(table);
        strings(table);
        deviceArrays(table);
        RecordIntrinsics.list(table);
        groups(table);
        tiles(table);
    }

    private static void math(IntrinsicTable table) {
        if (table.declaredBy(Math.class)) {
            exactMath(table);
            table.substitute("scalb(DI)");
            for (MathFunction function : EnumSet.range(MathFunction.EXP, MathFunction.TANH)) {
                table.add(function.javaName(), function(function));
            }
        }
        // It promises the bits of its own algorithms, so its other functions are inlined.
        if (table.declaredBy(StrictMath.class)) {
            exactMath(table);
        }
        if (table.declaredBy(FloatMath.class)) {
            table.add("sqrt", MathIntrinsics.underFastMath(MathFunction.SQRT));
            table.add("rsqrt", MathIntrinsics.underFastMath(MathFunction.HARDWARE_INVERSE_SQRT));
            for (MathFunction function : EnumSet.range(MathFunction.EXP, MathFunction.ERF)) {
                table.add(function.javaName(), MathIntrinsics.underFastMath(function));
            }
        }
        if (table.declaredBy(ByteMath.class)) {
            for (MathFunction function : EnumSet.range(MathFunction.DOT, MathFunction.DOT_MIXED)) {
                table.add(function.javaName(), function(function));
            }
        }
        if (table.declaredBy(Hardware.class)) {
            for (MathFunction function : MathFunction.values()) {
                if (function.isHardware()) {
                    table.add(function.javaName(), function(function));
                }
            }
        }
    }

    private static void exactMath(IntrinsicTable table) {
        table.add("min", binary(BinaryOp.MIN));
        table.add("max", binary(BinaryOp.MAX));
        table.add("abs", unary(UnaryOp.ABS));
        table.add("floor", unary(UnaryOp.FLOOR));
        table.add("ceil", unary(UnaryOp.CEIL));
        table.add("rint", unary(UnaryOp.RINT));
        table.add("sqrt", function(MathFunction.SQRT));
        table.add("fma", function(MathFunction.FMA));
    }

    private static void numbers(IntrinsicTable table) {
        if (table.declaredBy(Integer.class)) {
            table.add("bitCount", unary(UnaryOp.BIT_COUNT));
            table.add("numberOfLeadingZeros", unary(UnaryOp.LEADING_ZEROS));
            table.add("numberOfTrailingZeros", unary(UnaryOp.TRAILING_ZEROS));
            table.add("reverse", unary(UnaryOp.REVERSE_BITS));
            table.add("compareUnsigned", MathIntrinsics::compareUnsigned);
            table.add("divideUnsigned", binary(BinaryOp.DIVIDE_UNSIGNED));
            table.add("remainderUnsigned", binary(BinaryOp.REMAINDER_UNSIGNED));
        }
        if (table.declaredBy(Long.class)) {
            table.substitute("bitCount");
            table.substitute("reverse");
            table.add("divideUnsigned", binary(BinaryOp.DIVIDE_UNSIGNED));
            table.add("remainderUnsigned", binary(BinaryOp.REMAINDER_UNSIGNED));
        }
        if (table.declaredBy(Float.class)) {
            table.add("floatToRawIntBits", bitcast(Type.I32));
            table.add("intBitsToFloat", bitcast(Type.F32));
            table.add("float16ToFloat", function(MathFunction.FROM_HALF));
            table.add("floatToFloat16", function(MathFunction.TO_HALF));
        }
        if (table.declaredBy(Double.class)) {
            table.add("doubleToRawLongBits", bitcast(Type.I64));
            table.add("longBitsToDouble", bitcast(Type.F64));
        }
        for (Class<?> box : JdkTypes.BOXES) {
            if (table.declaredBy(box)) {
                String primitive =
                        MethodType.methodType(box).unwrap().returnType().descriptorString();
                table.add("valueOf(" + primitive + ")", JdkIntrinsics::box);
                table.add("toString(" + primitive + ")", Strings::valueOf);
                table.refuse("<init>", JdkIntrinsics::cannotConstructBox);
            }
        }
    }

    private static void objects(IntrinsicTable table) {
        if (table.declaredBy(Object.class)) {
            table.add("getClass", JdkIntrinsics::classOf);
            table.add("clone", JdkIntrinsics::cloneOf);
        }
        if (table.declaredBy(ClassProbe.class)) {
            table.add("note", JdkIntrinsics::noteClasses);
        }
        if (table.declaredBy(Enum.class)) {
            table.addBranchless("compareTo", JdkIntrinsics::compareEnums);
            table.addBranchless("hashCode", JdkIntrinsics::hashOfEnum);
        }
        if (table.declaredBySubtypeOf(Enum.class)) {
            table.add("values()", JdkIntrinsics::enumConstants);
        }
        if (table.declaredBy(Objects.class)) {
            table.substitute("checkIndex(II)");
        }
        if (table.declaredBy(System.class)) {
            table.add("arraycopy", JdkIntrinsics::arraycopy);
        }
        if (table.declaredBy(Arrays.class)) {
            table.substitute("copyOf(*I)");
            table.substitute("copyOfRange(*I)");
        }
        if (table.declaredBy(JdkSubstitutes.class)) {
            table.add("arrayLike", JdkIntrinsics::arrayLike);
        }
        Exceptions.list(table);
        // The checks behind !! and lateinit trim their exception's stack trace, which a kernel has not.
        if (table.declaredBy("kotlin.jvm.internal.Intrinsics")) {
            table.add("sanitizeStackTrace", call -> call.returns(call.first()));
        }
    }

    private static void lists(IntrinsicTable table) {
        if (table.declaredBy(List.class)) {
            table.add("of", Lists::of);
            table.add("copyOf", Lists::copyOf);
            table.add("reversed", Lists::reversed);
        }
        if (table.calledOnCaptured(List.class) && table.inJdk()) {
            for (String reader :
                    List.of("size", "isEmpty", "get", "getFirst", "getLast", "iterator", "forEach", "stream")) {
                table.add(reader, Lists::read);
            }
        }
        if (table.calledOnMade(ListView.class) || table.calledOnMade(ListView.Cursor.class)) {
            for (String mutator : List.of("add*", "remove*", "retainAll", "replaceAll", "set", "sort", "clear")) {
                table.refuse(mutator, Lists::cannotChange);
            }
        }
    }

    private static void counters(IntrinsicTable table) {
        for (CounterType type : CounterType.values()) {
            if (table.declaredBy(type.javaClass)) {
                new CounterIntrinsics(type).list(table);
            }
        }
    }

    private static void strings(IntrinsicTable table) {
        if (table.declaredBy(String.class)) {
            table.refuse("valueOf([CII)", _ -> Refusal.string());
            table.add("valueOf", Strings::valueOf);
            table.add("equals", JdkLibrary::stringEquals);
            table.add("hashCode", JdkLibrary::stringHash);
        }
        if (table.declaredBy(StringBuilder.class)) {
            table.add("<init>", Strings::construct);
            table.add("append", Strings::append);
        }
        if (table.declaredBySubtypeOf(CharSequence.class) && table.inJdk()) {
            table.add("toString()", Strings::contents);
        }
        if (table.declaredBy(String.class)) {
            table.addBranchless("*", JdkLibrary::readString);
        }
        if (table.declaredBy("java.lang.AbstractStringBuilder")) {
            table.refuse("*", _ -> Refusal.string());
        }
        if (table.declaredBy(StringBuilder.class)) {
            table.refuse("*", _ -> Refusal.string());
        }
        if (table.calledOnCaptured(PrintStream.class)) {
            table.add("print", Prints::print);
            table.add("println", Prints::print);
            table.add("flush", Prints::flush);
        }
    }

    private static void deviceArrays(IntrinsicTable table) {
        // These convert an element, and call the method that accesses its bits.
        if (table.calledOnCaptured(HalfArray.class)
                || table.calledOnCaptured(BFloat16Array.class)
                || table.calledOnCaptured(Float8Array.class)) {
            table.add("get", Invocation::inline);
            table.add("set", Invocation::inline);
        }
        if (table.calledOnCaptured(DeviceArray.class)) {
            table.add("get", ArrayIntrinsics::load);
            table.add("getBits", ArrayIntrinsics::load);
            table.add("set", ArrayIntrinsics::store);
            table.add("setBits", ArrayIntrinsics::store);
            table.add("length", ArrayIntrinsics::length);
            table.add("longLength", ArrayIntrinsics::longLength);
            table.add("*", ArrayIntrinsics::refuseOnArray);
        }
        if (table.calledOnCaptured(IntParam.class) || table.calledOnCaptured(FloatParam.class)) {
            table.add("get", ArrayIntrinsics::readParam);
            table.refuse("*", ArrayIntrinsics::cannotCallOnParam);
        }
        if (table.declaredBy(Axis.class)) {
            table.add("checkIndex", ArrayIntrinsics::checkAxis);
        }
        if (table.declaredBy(Atomics.class)) {
            for (AtomicOp op : AtomicOp.values()) {
                if (!op.isComparison()) {
                    table.add(methodFor(op), ArrayIntrinsics.atomic(op));
                }
            }
        }
    }

    /** The rest of {@link Item}, and all of a subgroup, is written in terms of these. */
    private static void groups(IntrinsicTable table) {
        if (table.declaredBy(Item.class)) {
            table.add("globalIndex", GroupIntrinsics.position(Coordinate.COLUMN));
            table.add("localIndex", GroupIntrinsics.position(Coordinate.INDEX_IN_GROUP));
            table.add("groupIndex", GroupIntrinsics.position(Coordinate.GROUP_INDEX));
            table.add("subgroupIndex", GroupIntrinsics.position(Coordinate.SUBGROUP_INDEX));
            table.add("subgroupSize", GroupIntrinsics::subgroupSize);
            table.add("isOnLine", GroupIntrinsics::isOnLine);
            table.add("sizeAlong", GroupIntrinsics::sizeAlong);
            table.add("groupAlong", GroupIntrinsics::groupAlong);
            table.add("groupCountAlong", GroupIntrinsics::groupCountAlong);
            table.add("shuffleWord", GroupIntrinsics.exchange(ExchangeOp.SHUFFLE));
            table.add("broadcastWordInSubgroup", GroupIntrinsics.exchange(ExchangeOp.BROADCAST));
            table.add("broadcastWordInGroup", GroupIntrinsics.exchange(ExchangeOp.GROUP_BROADCAST));
            table.add("ballot", GroupIntrinsics::ballot);
            table.add("barrier", GroupIntrinsics.barrier(Scope.GROUP));
            table.add("subgroupBarrier", GroupIntrinsics.barrier(Scope.SUBGROUP));
            table.add("shared*", GroupIntrinsics::allocateShared);
        }
    }

    private static void tiles(IntrinsicTable table) {
        if (table.declaredBy(TiledMatrix.class)) {
            for (String factory : List.of("of*", "computed", "gathered*", "unfolded", "decoded", "transposed")) {
                table.refuse(
                        factory,
                        _ -> new Refusal(
                                "A kernel cannot make a TiledMatrix", "make it before the launch, and capture it."));
            }
        }
        if (table.declaredBy(FragmentFacts.class)) {
            TileIntrinsics.addFragmentFacts(table);
        }
        if (table.declaredBy(TileHardware.class)) {
            table.add("units", TileIntrinsics::units);
            table.add("multiplies", TileIntrinsics::multiplies);
            table.add(
                    "allowsFastMath",
                    call -> call.returns(Constant.of(call.evaluator().allowsFastMath() ? 1 : 0)));
            table.add("inlined", TileIntrinsics::inlined);
            table.add("isPlainJava", TileIntrinsics.constant(_ -> 0));
            table.add("needs", TileIntrinsics::needs);
            table.add("need", TileIntrinsics::need);
            table.add("refuse", TileIntrinsics::refuse);
            table.add("own*", TileIntrinsics.allocate(false));
            table.add("shared*", TileIntrinsics.allocate(true));
            table.add("scratchWords", TileIntrinsics::scratch);
            table.add("barrier", TileIntrinsics.barrier(Scope.GROUP));
            table.add("subgroupBarrier", TileIntrinsics.barrier(Scope.SUBGROUP));
            table.add("ifBelow", TileIntrinsics::ifBelow);
            table.add("load", TileIntrinsics::load);
            table.add("loadLong", TileIntrinsics::load);
            table.add("store", TileIntrinsics::store);
            table.add("copyUnfolded", TileIntrinsics.step(TileOp.COPY_TENSOR));
            // Only lowering places the waits and the turns for batches.
            for (TileOp op :
                    EnumSet.complementOf(EnumSet.of(TileOp.AWAIT_BATCHES, TileOp.TAKE_TURN, TileOp.PASS_TURN))) {
                table.add(methodFor(op), TileIntrinsics.step(op));
            }
        }
    }

    /** The constant's name in camel case. */
    private static String methodFor(Enum<?> op) {
        StringBuilder name = new StringBuilder(op.name().toLowerCase(Locale.ROOT));
        for (int at = name.indexOf("_"); at >= 0; at = name.indexOf("_")) {
            name.deleteCharAt(at).setCharAt(at, Character.toUpperCase(name.charAt(at)));
        }
        return name.toString();
    }
}
