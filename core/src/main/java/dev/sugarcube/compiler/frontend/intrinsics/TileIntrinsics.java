package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.Accumulator;
import dev.sugarcube.RowValues;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePipeline;
import dev.sugarcube.TilePosition;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.eval.Evaluation;
import dev.sugarcube.compiler.frontend.eval.Instructions;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Local;
import dev.sugarcube.compiler.frontend.value.Operand.Primitive;
import dev.sugarcube.compiler.frontend.value.Operand;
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
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.routines.tiles.Tiles;
import dev.sugarcube.routines.tiles.common.Source;
import dev.sugarcube.routines.tiles.common.TileHardware;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The methods of {@link TileHardware}, over which all else about tiles is plain Java. */
public final class TileIntrinsics {
    private static final Set<Class<?>> API = Set.of(
            Accumulator.class, RowValues.class, Tile.class, TiledMatrix.class, TilePipeline.class, TilePosition.class);

    /** Takes the arrays among a call's arguments and then the rest, and gives the call's result if it has one. */
    private interface Operation {
        @Nullable
        Value append(Builder ir, List<Memory> memories, List<Value> values);
    }

    private TileIntrinsics() {}

    /** Whether a class's code counts as part of the user's line that calls it. */
    static boolean isBuiltIn(Class<?> owner) {
        return owner.getPackageName().startsWith(Tiles.class.getPackageName()) || API.contains(owner.getNestHost());
    }

    /** The handler for a method, or null if it has none here. */
    public static JdkIntrinsics.@Nullable Handler handlerOf(JavaMethod method) {
        if (method.owner() == TiledMatrix.class && method.is(Modifier.STATIC)) {
            throw new Refusal("A kernel cannot make a TiledMatrix", "make it before the launch, and capture it.");
        }
        if (method.owner() != TileHardware.class) {
            return null;
        }
        return switch (method.name()) {
            case "units" ->
                (evaluation, state, _, _) -> {
                    state.push(evaluation.captures.named(
                            evaluation.shape.matrixUnits().kind()));
                    return state;
                };
            case "isPlainJava" -> size(_ -> 0);
            case "fragmentRows" -> size(MatrixUnits::rows);
            case "fragmentColumns" -> size(MatrixUnits::columns);
            case "fragmentDepth" -> size(MatrixUnits::depth);
            case "refuse" -> TileIntrinsics::refuse;
            case "ownFloats", "ownWords", "sharedWords" -> TileIntrinsics::allocate;
            case "scratchWords" -> TileIntrinsics::scratch;
            case "barrier" ->
                (evaluation, state, _, _) -> {
                    evaluation.ir.add(new Barrier(Scope.GROUP, false, evaluation.ir.site()));
                    return state;
                };
            case "ifBelow" ->
                appending((ir, _, values) -> ir.select(
                        ir.compare(Relation.UNSIGNED_LESS, values.get(0), values.get(1)),
                        values.get(2),
                        values.get(3)));
            case "load" ->
                appending((ir, memories, values) -> ir.bitsOf(ir.load(memories.getFirst(), values.getFirst())));
            case "store" -> appending(TileIntrinsics::store);
            default -> appending((ir, memories, values) -> step(ir, method, memories, values));
        };
    }

    private static JdkIntrinsics.Handler size(ToIntFunction<MatrixUnits> size) {
        return (evaluation, state, _, _) -> {
            state.push(Constant.of(size.applyAsInt(evaluation.shape.matrixUnits())));
            return state;
        };
    }

    private static @Nullable State refuse(Evaluation evaluation, State state, JavaMethod method, List<Operand> texts) {
        FormatString fix = (FormatString) ((Operand.Instance) texts.getLast()).shape();
        return Strings.join(evaluation, state, List.of(new Strings.Piece(texts.getFirst())), (_, text) -> {
            List<String> fragments = text.template().fragments();
            StringBuilder problem = new StringBuilder(fragments.getFirst());
            for (int i = 1; i < fragments.size(); i++) {
                problem.append(known(evaluation, text.values().get(i - 1))).append(fragments.get(i));
            }
            throw new Refusal(problem.toString(), fix.fragments().getFirst());
        });
    }

    private static int known(Evaluation evaluation, Value value) {
        Constant constant = evaluation.demandConstant(value);
        if (constant == null) {
            throw new Refusal(
                    "A kernel cannot choose as it runs between tiles of different sizes, formats or matrices",
                    "put the whole call in each arm of the branch.");
        }
        return (int) constant.bits();
    }

    private static State allocate(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        Class<?> type = Linker.load(method.type().returnType(), method.owner());
        LocalArray array = LocalArray.ofTile(
                Element.of(type.getComponentType()).type(),
                known(evaluation, Evaluation.valueOrSelector(arguments.getLast())),
                method.name().equals("sharedWords"));
        if (array.isShared()) {
            evaluation.ir.add(new Allocate(array, evaluation.ir.site()));
        }
        state.push(new Local(evaluation.newId(), type, array));
        return state;
    }

    private static State scratch(Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments) {
        Allocate allocate = evaluation.tileScratch.computeIfAbsent(
                known(evaluation, Evaluation.valueOrSelector(arguments.getLast())),
                length -> new Allocate(LocalArray.ofTile(Type.I32, length, true), evaluation.ir.site()));
        evaluation.ir.add(allocate);
        state.push(new Local(evaluation.newId(), int[].class, allocate.array()));
        return state;
    }

    private static JdkIntrinsics.Handler appending(Operation operation) {
        return (evaluation, state, method, arguments) -> append(evaluation, state, method, arguments, operation);
    }

    private static @Nullable State append(
            Evaluation evaluation, State state, JavaMethod method, List<Operand> arguments, Operation operation) {
        List<Memory> memories = new ArrayList<>();
        List<Value> values = new ArrayList<>();
        for (int i = 0, slot = 0; i < arguments.size(); slot += Instructions.slots(arguments.get(i++))) {
            Operand argument = arguments.get(i);
            switch (argument) {
                case Primitive(var value) ->
                    values.add(method.bytecode().isComptime(slot, 0) ? Constant.of(known(evaluation, value)) : value);
                case Local local -> memories.add(local.array());
                case Captured matrix when matrix.type() == Source.class -> values.add(Constant.of(matrix.id()));
                case Captured array -> memories.add(evaluation.captures.buffer(array));
                default -> {
                    int position = i;
                    return evaluation.dereference(state, argument, (path, option) -> {
                        List<Operand> decided = new ArrayList<>(arguments);
                        decided.set(position, option);
                        return append(evaluation, path, method, decided, operation);
                    });
                }
            }
        }
        if (method.name().equals("copyTensor")) {
            // The host encodes these.
            values.stream()
                    .skip(TensorMap.FIRST_OPERAND)
                    .filter(Temp.class::isInstance)
                    .forEach(size -> known(evaluation, size));
        }
        Value result = operation.append(evaluation.ir, memories, values);
        if (result != null) {
            state.push(result);
        }
        return state;
    }

    private static @Nullable Value store(Builder ir, List<Memory> memories, List<Value> values) {
        Element element = memories.getFirst().element();
        ir.store(
                memories.getFirst(),
                values.getFirst(),
                ir.bitcast(element.type(), ir.narrow(element, values.getLast())));
        return null;
    }

    private static @Nullable Value step(Builder ir, JavaMethod method, List<Memory> memories, List<Value> values) {
        TileOp op = TileOp.valueOf(method.name().replaceAll("[A-Z]", "_$0").toUpperCase(Locale.ROOT));
        List<Temp> results =
                method.type().returnType().equals(ConstantDescs.CD_void) ? List.of() : List.of(new Temp(Type.I32));
        ir.add(new TileStep(op, results, memories, values, ir.site()));
        return results.isEmpty() ? null : results.getFirst();
    }
}
