package dev.sugarcube.compiler.emit.jvm.blocks;

import dev.sugarcube.compiler.emit.jvm.blocks.Step.Count;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Patch;
import dev.sugarcube.compiler.emit.jvm.blocks.Step.Place;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Bitcast;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.MathFunction;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How each value of a block differs between lanes, and what can compute it. */
final class Lanes {
    /** A value is of the highest level among its operands. */
    enum Level {
        /** The same in all lanes. */
        UNIFORM,
        VARYING,
        /** It depends on the lane before. */
        SERIAL
    }

    /** What computes a varying value. */
    enum Unit {
        VECTOR,
        SCALAR,
        /** A step of its own. */
        STEP
    }

    /** A value that is computed only if a mask says that some lane wants it. If none does, its lanes hold anything. */
    record Gate(Value mask, Count count, Value value) {}

    final boolean hasVectorApi;

    /** The position in the block. */
    final Temp lane = new Temp(Type.I32);

    /** The loads whose indices have a stride. These temps and those of the next two maps have no definition. */
    final Map<Temp, Place> places = new HashMap<>();

    final Map<Temp, Gate> gates = new HashMap<>();

    /** By a value as it is after a patch, that patch. */
    final Map<Temp, Patch> patches = new HashMap<>();

    private final Map<Value, Level> levels = new HashMap<>();

    Lanes(boolean hasVectorApi) {
        this.hasVectorApi = hasVectorApi;
        declare(lane, Level.VARYING);
    }

    /** A temp without operands is uniform unless it is declared before anything is asked of it. */
    void declare(Temp temp, Level level) {
        levels.put(temp, level);
    }

    Level levelOf(Value value) {
        Level level = levels.get(value);
        if (level == null) {
            level = operandsOf(value).stream()
                    .map(this::levelOf)
                    .max(Comparator.naturalOrder())
                    .orElse(Level.UNIFORM);
            levels.put(value, level);
        }
        return level;
    }

    boolean isUniform(Value value) {
        return levelOf(value) == Level.UNIFORM;
    }

    List<Value> operandsOf(Value value) {
        Gate gate = gates.get(value);
        if (gate != null) {
            return List.of(gate.mask(), gate.value());
        }
        Patch patch = patches.get(value);
        if (patch != null) {
            return operandsOf(patch);
        }
        return places.containsKey(value) ? places.get(value).operands() : Graph.operandsOf(value);
    }

    List<Value> operandsOf(Patch patch) {
        List<Value> operands = new ArrayList<>(List.of(patch.value(), patch.mask()));
        patch.temps().forEach(temp -> operands.addAll(operandsOf(temp)));
        operands.removeAll(patch.temps());
        return operands;
    }

    /** The value whose scratch holds this one. */
    Value behindGates(Value value) {
        if (patches.containsKey(value)) {
            return patches.get(value).value();
        }
        return gates.containsKey(value) ? behindGates(gates.get(value).value()) : value;
    }

    /** Whether a place's elements are as wide as their values, so that they can be copied. */
    static boolean isWhole(Place place) {
        return place.stride() != null && place.memory().element().bytes() >= Integer.BYTES;
    }

    static boolean isContiguous(Place place) {
        return Constant.of(1).equals(place.stride());
    }

    Unit unitOf(Temp temp) {
        Place place = places.get(temp);
        if (place != null) {
            return !isWhole(place) ? Unit.SCALAR : hasVectorApi && isContiguous(place) ? Unit.VECTOR : Unit.STEP;
        }
        if (gates.containsKey(temp)
                || patches.containsKey(temp)
                || (temp.definition() instanceof Bitcast && !hasVectorApi)) {
            return Unit.STEP;
        }
        return hasInstruction(temp) ? Unit.VECTOR : Unit.SCALAR;
    }

    boolean hasInstruction(Temp temp) {
        return switch (temp.definition()) {
            case Load _ -> false;
            case Call(var function, var _) -> function == MathFunction.SQRT || function == MathFunction.FMA;
            case Unary(var op, var _) ->
                !hasVectorApi || !(op == UnaryOp.FLOOR || op == UnaryOp.CEIL || op == UnaryOp.RINT);
            case Binary(var op, var _, var distance)
            when op.isShift() -> isUniform(distance) || (hasVectorApi && temp.type() == Type.I32);
            case Binary(var op, var _, var _) ->
                !op.isDivision() || (op == BinaryOp.DIVIDE && temp.type().isFloat());
            case null, default -> true;
        };
    }
}
