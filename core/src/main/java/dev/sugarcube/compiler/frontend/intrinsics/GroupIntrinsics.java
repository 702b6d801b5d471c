package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.Atomics;
import dev.sugarcube.Item;
import dev.sugarcube.Reduction;
import dev.sugarcube.Subgroup;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.heap.ArrayAccess;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand.Local;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.ExchangeOp;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Exchange;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.routines.values.WordSplitter;
import java.lang.constant.ClassDesc;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The methods of {@link Item} and {@link Atomics} that are operations of the IR. The rest are written in terms of them. */
public final class GroupIntrinsics {
    private static final Set<Class<?>> API = Set.of(Item.class, Subgroup.class, Reduction.class, WordSplitter.class);

    private GroupIntrinsics() {}

    /** Whether a class's code counts as part of the user's line that calls it. */
    public static boolean isBuiltIn(Class<?> owner) {
        return API.contains(owner.getNestHost()) || TileIntrinsics.isBuiltIn(owner);
    }

    /** The handler for a method, or null if it is to be inlined. */
    public static JdkIntrinsics.@Nullable Handler handlerOf(JavaMethod method) {
        if (method.owner() == Atomics.class) {
            return GroupIntrinsics::atomic;
        }
        if (method.owner() != Item.class) {
            return null;
        }
        return switch (method.name()) {
            case "globalIndex" -> position(Coordinate.COLUMN);
            case "localIndex" -> position(Coordinate.INDEX_IN_GROUP);
            case "groupIndex" -> position(Coordinate.GROUP_INDEX);
            case "subgroupIndex" -> position(Coordinate.SUBGROUP_INDEX);
            case "subgroupSize" -> giving((_, shape, _) -> Constant.of(shape.subgroupSize()));
            case "isOnLine" -> giving((_, shape, _) -> Constant.of(shape.counts() == Shape.Counts.LINE ? 1 : 0));
            case "sizeAlong" ->
                giving((_, shape, axis) -> Constant.of(
                        List.of(shape.sizeX(), shape.sizeY(), shape.sizeZ()).get(known(axis))));
            case "groupAlong" -> giving((ir, shape, axis) -> groupAlong(ir, shape, known(axis)));
            case "groupCountAlong" -> giving((ir, shape, axis) -> groupCountAlong(ir, shape, known(axis)));
            case "shuffleWord" -> exchange(ExchangeOp.SHUFFLE);
            case "broadcastWordInSubgroup" -> exchange(ExchangeOp.BROADCAST);
            case "broadcastWordInGroup" -> exchange(ExchangeOp.GROUP_BROADCAST);
            case "ballot" ->
                giving((ir, _, test) -> ir.emit(new Exchange(
                        ExchangeOp.BALLOT, List.of(ir.compare(Relation.NOT_EQUAL, test.getFirst(), Constant.of(0))))));
            case "barrier" -> barrier(Scope.GROUP);
            case "subgroupBarrier" -> barrier(Scope.SUBGROUP);
            default -> method.name().startsWith("shared") ? GroupIntrinsics::allocate : null;
        };
    }

    private interface Computation {
        Value of(Builder ir, Shape shape, List<Value> arguments);
    }

    private static JdkIntrinsics.Handler giving(Computation computation) {
        return (evaluation, state, _, arguments) -> {
            List<Value> values =
                    arguments.stream().skip(1).map(Evaluation::valueOrSelector).toList();
            state.push(computation.of(evaluation.ir, shapeOf(evaluation), values));
            return state;
        };
    }

    private static Shape shapeOf(Evaluation evaluation) {
        if (!evaluation.shape.isGrouped()) {
            throw new Refusal(
                    "An Item means nothing outside its own launch", "use launch, and the item that it passes.");
        }
        return evaluation.shape;
    }

    private static int known(List<Value> axis) {
        return (int) ((Constant) axis.getFirst()).bits();
    }

    private static JdkIntrinsics.Handler position(Coordinate coordinate) {
        return giving((ir, _, _) -> ir.position(coordinate));
    }

    private static Value groupAlong(Builder ir, Shape shape, int axis) {
        if (shape.counts() != Shape.Counts.LINE) {
            return ir.position(Coordinate.groupAlong(axis));
        }
        return axis == 0 ? ir.position(Coordinate.GROUP_INDEX) : Constant.of(0);
    }

    private static Value groupCountAlong(Builder ir, Shape shape, int axis) {
        if (shape.counts() != Shape.Counts.LINE) {
            return ir.position(Coordinate.groupCountAlong(axis));
        }
        return axis == 0 ? ir.binary(BinaryOp.DIVIDE, Scalar.WIDTH, shape.groupSize()) : Constant.of(1);
    }

    private static JdkIntrinsics.Handler exchange(ExchangeOp op) {
        return giving((ir, _, operands) -> ir.emit(new Exchange(op, operands)));
    }

    private static JdkIntrinsics.Handler barrier(Scope scope) {
        return (evaluation, state, _, _) -> {
            shapeOf(evaluation);
            evaluation.ir.add(new Barrier(scope, true, evaluation.ir.site()));
            return state;
        };
    }

    private static State allocate(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        shapeOf(evaluation);
        Constant length = evaluation.demandConstant(Evaluation.valueOrSelector(arguments.getLast()));
        if (length == null || length.bits() < 0) {
            throw new Refusal(
                    "A shared array's length "
                            + (length == null
                                    ? "cannot be known only as the kernel runs"
                                    : "cannot be negative: " + length),
                    "compute the length from constants, captured values and the group's size.");
        }
        Class<?> type = Linker.load(method.type().returnType(), method.owner());
        LocalArray array = LocalArray.shared(Element.of(type.getComponentType()).type(), (int) length.bits());
        evaluation.ir.add(new Allocate(array, evaluation.ir.site()));
        state.push(new Local(evaluation.newId(), type, array));
        return state;
    }

    /** Takes the array, the index and the values. */
    private static @Nullable State atomic(
            Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        AtomicOp op = AtomicOp.valueOf(method.name().replaceAll("[A-Z]", "_$0").toUpperCase(Locale.ROOT));
        List<Value> values =
                arguments.stream().skip(2).map(Evaluation::valueOrSelector).toList();
        return ArrayAccess.update(evaluation, state, arguments, (memory, index) -> {
            Atomic atomic = new Atomic(op, memory, index, values);
            return memory instanceof LocalArray array && !array.isShared()
                    ? evaluation.ir.updateAlone(atomic)
                    : evaluation.ir.emit(atomic);
        });
    }
}
