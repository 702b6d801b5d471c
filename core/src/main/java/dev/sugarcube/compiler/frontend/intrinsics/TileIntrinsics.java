package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.capture.SpeculationLog;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Kind;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Local;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.abi.TensorMap;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.matrix.Fragments;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.routines.tiles.common.Source;
import dev.sugarcube.routines.tiles.common.TileHardware;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The methods of {@link TileHardware}, over which all else about tiles is plain Java. */
final class TileIntrinsics {
    /** Takes the arrays among a call's arguments and then the rest, and gives the call's result if it has one. */
    private interface Operation {
        @Nullable
        Value append(List<Memory> memories, List<Value> values);
    }

    private TileIntrinsics() {}

    static State units(Invocation call) {
        return call.returns(call.heap()
                .captures
                .named(call.evaluator().shape().matrixUnits().kind()));
    }

    static State multiplies(Invocation call) {
        MatrixFormat format = MatrixFormat.of(requireConstant(call, call.value(0)));
        return call.returns(
                Constant.of(call.evaluator().shape().matrixUnits().formats().contains(format) ? 1 : 0));
    }

    static State inlined(Invocation call) {
        return call.returns(Constant.of(call.heap().budget.spent()));
    }

    static Intrinsic constant(ToIntFunction<MatrixUnits> property) {
        return call -> call.returns(
                Constant.of(property.applyAsInt(call.evaluator().shape().matrixUnits())));
    }

    /** Takes the problem, whose numbers are constants, and the fix. */
    static @Nullable State refuse(Invocation call) {
        FormatString fix = ((Kind.Formatted) ((Instance) call.last()).kind()).format();
        return Strings.join(call.evaluator(), call.state(), List.of(new Strings.Piece(call.first())), (_, text) -> {
            List<String> fragments = text.format().fragments();
            StringBuilder problem = new StringBuilder(fragments.getFirst());
            for (int i = 1; i < fragments.size(); i++) {
                problem.append(requireConstant(call, text.values().get(i - 1))).append(fragments.get(i));
            }
            throw new Refusal(problem.toString(), fix.fragments().getFirst());
        });
    }

    private static int requireConstant(Invocation call, Value value) {
        Constant constant = call.heap().constants.demand(value);
        if (constant == null) {
            throw new Refusal(
                    "A kernel cannot choose as it runs between tiles of different sizes, formats or matrices",
                    "put the whole call in each arm of the branch.");
        }
        return (int) constant.bits();
    }

    static Intrinsic allocate(boolean isShared) {
        return call -> {
            Class<?> type = call.method().returnType();
            int length = requireConstant(call, call.last().value());
            LocalArray array =
                    LocalArray.ofTile(Element.of(type.getComponentType()).type(), length, isShared);
            if (isShared) {
                call.ir().add(new Allocate(array, call.ir().site()));
            }
            return call.returns(new Local(call.heap().newId(), type, array));
        };
    }

    static State scratch(Invocation call) {
        return call.returns(
                call.heap().tileScratch(requireConstant(call, call.last().value())));
    }

    static Intrinsic barrier(Scope scope) {
        return call -> {
            call.ir().add(new Barrier(scope, false, call.ir().site()));
            return call.state();
        };
    }

    static State needs(Invocation call) {
        boolean isNeeded = call.evaluator().speculations().tileNeeds.contains(requireConstant(call, call.value(0)));
        return call.returns(Constant.of(isNeeded ? 1 : 0));
    }

    static State need(Invocation call) {
        SpeculationLog.restartIfNew(call.evaluator().speculations().tileNeeds, requireConstant(call, call.value(0)));
        return call.state();
    }

    /** Gives a number from the device's cooperative matrices and a call's constants. */
    private interface Fact {
        int of(Fragments fragments, IntUnaryOperator arguments);
    }

    static void addFragmentFacts(IntrinsicTable table) {
        table.add("rows", fact((fragments, _) -> fragments.rows()));
        table.add("columns", fact((fragments, _) -> fragments.columns()));
        table.add("holdsTiles", fact((fragments, _) -> fragments.holdsTiles() ? 1 : 0));
        table.add("lanes", fact((fragments, _) -> fragments.lanes()));
        table.add("depthOf", fact((fragments, given) -> fragments.depthOf(MatrixFormat.of(given.applyAsInt(0)))));
        table.add(
                "convertTo",
                fact((fragments, given) -> fragments.convertTo(MatrixFormat.of(given.applyAsInt(0))) ? 1 : 0));
        table.add("suit", fact((fragments, given) -> fragments.suit(given.applyAsInt(0)) ? 1 : 0));
        table.add(
                "multiply",
                fact((fragments, given) -> fragments.multiply(MatrixFormat.of(given.applyAsInt(0))) ? 1 : 0));
        table.add(
                "placeOf",
                fact((fragments, given) -> fragments.layout().placeOf(given.applyAsInt(0), given.applyAsInt(1))));
    }

    private static Intrinsic fact(Fact fact) {
        return call -> call.returns(Constant.of(fact.of(
                call.evaluator().shape().matrixUnits().fragments(), i -> requireConstant(call, call.value(i)))));
    }

    static State ifBelow(Invocation call) {
        Value isBelow = call.ir().compare(Relation.UNSIGNED_LESS, call.value(0), call.value(1));
        return call.returns(call.ir().select(isBelow, call.value(2), call.value(3)));
    }

    static @Nullable State load(Invocation call) {
        Builder ir = call.ir();
        return append(call, (memories, values) -> ir.bitsOf(ir.load(memories.getFirst(), values.getFirst())));
    }

    static @Nullable State store(Invocation call) {
        Builder ir = call.ir();
        return append(call, (memories, values) -> {
            Element element = memories.getFirst().element();
            Value bits = ir.narrow(element, values.getLast());
            ir.store(memories.getFirst(), values.getFirst(), ir.bitcast(element.type(), bits));
            return null;
        });
    }

    static Intrinsic step(TileOp op) {
        return call -> append(call, (memories, values) -> {
            if (op == TileOp.COPY_TENSOR) {
                // The host encodes these.
                values.stream()
                        .limit(TensorMap.FIRST_UNFOLDED_COORDINATE)
                        .skip(TensorMap.FIRST_OPERAND)
                        .filter(Temp.class::isInstance)
                        .forEach(size -> requireConstant(call, size));
            }
            List<Temp> results = call.method().returnType() == void.class ? List.of() : List.of(new Temp(Type.I32));
            call.ir().add(new TileStep(op, results, memories, values, call.ir().site()));
            return results.isEmpty() ? null : results.getFirst();
        });
    }

    private static @Nullable State append(Invocation call, Operation operation) {
        List<Memory> memories = new ArrayList<>();
        List<Value> values = new ArrayList<>();
        JavaMethod method = call.method();
        for (int i = 0; i < call.arguments().size(); i++) {
            switch (call.arguments().get(i)) {
                case Primitive(var value) ->
                    values.add(
                            method.bytecode().isComptime(method.slotOf(i), 0)
                                    ? Constant.of(requireConstant(call, value))
                                    : value);
                case Local local -> memories.add(local.array());
                case Captured matrix when matrix.type() == Source.class -> values.add(matrix.value());
                case Captured array -> memories.add(call.heap().captures.buffer(array));
                default -> {
                    return call.dereference(i, (decided, _) -> append(decided, operation));
                }
            }
        }
        Value result = operation.append(memories, values);
        return result == null ? call.state() : call.returns(result);
    }
}
