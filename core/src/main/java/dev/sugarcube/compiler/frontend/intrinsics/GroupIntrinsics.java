package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.Item;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand.Local;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.ExchangeOp;
import dev.sugarcube.compiler.ir.Expr.Exchange;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Value;
import java.util.List;

/** The methods of {@link Item} that are operations of the IR. */
final class GroupIntrinsics {
    private GroupIntrinsics() {}

    private static Shape requireGroups(Invocation call) {
        Shape shape = call.evaluator().shape();
        if (!shape.isGrouped()) {
            throw new Refusal(
                    "An Item means nothing outside its own launch", "use launch, and the item that it passes.");
        }
        return shape;
    }

    private static int axisOf(Invocation call) {
        return (int) ((Constant) call.value(1)).bits();
    }

    static Intrinsic position(Coordinate coordinate) {
        return call -> {
            requireGroups(call);
            return call.returns(call.ir().position(coordinate));
        };
    }

    static State subgroupSize(Invocation call) {
        return call.returns(Constant.of(requireGroups(call).subgroupSize()));
    }

    static State isOnLine(Invocation call) {
        return call.returns(Constant.of(requireGroups(call).counts() == Shape.Counts.LINE ? 1 : 0));
    }

    static State sizeAlong(Invocation call) {
        Shape shape = requireGroups(call);
        return call.returns(
                Constant.of(List.of(shape.sizeX(), shape.sizeY(), shape.sizeZ()).get(axisOf(call))));
    }

    static State groupAlong(Invocation call) {
        if (requireGroups(call).counts() != Shape.Counts.LINE) {
            return call.returns(call.ir().position(Coordinate.groupAlong(axisOf(call))));
        }
        return call.returns(axisOf(call) == 0 ? call.ir().position(Coordinate.GROUP_INDEX) : Constant.of(0));
    }

    static State groupCountAlong(Invocation call) {
        Shape shape = requireGroups(call);
        if (shape.counts() != Shape.Counts.LINE) {
            return call.returns(call.ir().position(Coordinate.groupCountAlong(axisOf(call))));
        }
        return call.returns(
                axisOf(call) == 0
                        ? call.ir().binary(BinaryOp.DIVIDE, Scalar.WIDTH, shape.groupSize())
                        : Constant.of(1));
    }

    static Intrinsic exchange(ExchangeOp op) {
        return call -> {
            requireGroups(call);
            return call.returns(call.ir().emit(new Exchange(op, call.valuesFrom(1))));
        };
    }

    static State ballot(Invocation call) {
        requireGroups(call);
        Value test = call.ir().compare(Relation.NOT_EQUAL, call.value(1), Constant.of(0));
        return call.returns(call.ir().emit(new Exchange(ExchangeOp.BALLOT, List.of(test))));
    }

    static Intrinsic barrier(Scope scope) {
        return call -> {
            requireGroups(call);
            call.ir().add(new Barrier(scope, true, call.ir().site()));
            return call.state();
        };
    }

    /** Takes a call whose last argument is the length of a shared array. */
    static int sharedLength(Invocation call) {
        requireGroups(call);
        Constant length = call.heap().constants.demand(call.last().value());
        if (length == null || length.bits() < 0) {
            throw new Refusal(
                    "A shared array's length "
                            + (length == null
                                    ? "cannot be known only as the kernel runs"
                                    : "cannot be negative: " + length),
                    "compute the length from constants, captured values and the group's size.");
        }
        return (int) length.bits();
    }

    static State allocateShared(Invocation call) {
        Class<?> type = call.method().returnType();
        LocalArray array = LocalArray.shared(Element.of(type.getComponentType()), sharedLength(call));
        call.ir().add(new Allocate(array, call.ir().site()));
        return call.returns(new Local(call.heap().newId(), type, array));
    }
}
