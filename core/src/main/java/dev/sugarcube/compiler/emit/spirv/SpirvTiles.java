package dev.sugarcube.compiler.emit.spirv;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToIntFunction;

/** Cooperative matrices, and the wide accesses that feed them. */
final class SpirvTiles {
    /** An element of an array of fragments, which is a variable of its own. */
    private record Fragment(LocalArray array, int index) {}

    private final SpirvModule module;
    private final SpirvMemory memory;
    private final MatrixUnits units;
    private final ToIntFunction<Value> ids;
    private final Map<Fragment, Integer> variables = new HashMap<>();

    SpirvTiles(SpirvModule module, SpirvMemory memory, MatrixUnits units, ToIntFunction<Value> ids) {
        this.module = module;
        this.memory = memory;
        this.units = units;
        this.ids = ids;
    }

    void step(TileStep step) {
        switch (step.op()) {
            case LOAD_WORDS -> loadWords(step);
            case STORE_WORDS -> storeWords(step);
            case FILL_FRAGMENT ->
                set(
                        step,
                        Spec.MATRIX_SUMS,
                        module.op(Op.COMPOSITE_CONSTRUCT, type(Spec.MATRIX_SUMS), operand(step, 1)));
            case LOAD_FRAGMENT -> {
                int use = step.known(1);
                int layout = layout(step.known(4) != 0 ? Spec.MATRIX_COLUMN_MAJOR : Spec.MATRIX_ROW_MAJOR);
                int pointer = memory.chunkPointer(step.array(1), operand(step, 2));
                int[] operands = memory.withAccess(step.array(1), pointer, layout, operand(step, 3));
                set(step, use, module.op(Op.COOPERATIVE_MATRIX_LOAD_KHR, type(use), operands));
            }
            case STORE_FRAGMENT ->
                module.code.add(
                        Op.COOPERATIVE_MATRIX_STORE_KHR,
                        memory.withAccess(
                                step.array(0),
                                memory.chunkPointer(step.array(0), operand(step, 1)),
                                get(step.array(1), step.known(0), Spec.MATRIX_SUMS),
                                layout(Spec.MATRIX_ROW_MAJOR),
                                operand(step, 2)));
            case MULTIPLY_FRAGMENTS ->
                set(
                        step,
                        Spec.MATRIX_SUMS,
                        module.op(
                                Op.COOPERATIVE_MATRIX_MUL_ADD_KHR,
                                type(Spec.MATRIX_SUMS),
                                get(step.array(1), step.known(1), Spec.MATRIX_LEFT),
                                get(step.array(2), step.known(2), Spec.MATRIX_RIGHT),
                                get(step.array(0), step.known(0), Spec.MATRIX_SUMS)));
            default -> throw SpirvOperators.notLowered(step.op());
        }
    }

    private void loadWords(TileStep step) {
        Value index = step.operands().getLast();
        int words = switch (step.memories().getLast()) {
            case Buffer buffer -> memory.loadWords(buffer, index, SpirvMemory.CHUNK_WORDS);
            case LocalArray tile ->
                module.op(
                        Op.LOAD,
                        module.vector(module.type(Type.I32), SpirvMemory.CHUNK_WORDS),
                        memory.withAccess(tile, memory.chunkPointer(tile, memory.chunkOf(index))));
        };
        for (int i = 0; i < SpirvMemory.CHUNK_WORDS; i++) {
            int word = module.op(Op.COMPOSITE_EXTRACT, module.type(Type.I32), words, i);
            memory.store(step.array(0), Constant.of(step.known(0) + i), word, 1);
        }
    }

    private void storeWords(TileStep step) {
        int count = step.known(1);
        int[] parts =
                step.operands().subList(2, 2 + count).stream().mapToInt(ids).toArray();
        int words = count == 1
                ? parts[0]
                : module.op(Op.COMPOSITE_CONSTRUCT, module.vector(module.type(Type.I32), count), parts);
        Value index = step.operands().getFirst();
        switch (step.memories().getFirst()) {
            case Buffer buffer -> memory.storeWords(buffer, index, words, count);
            case LocalArray tile ->
                module.code.add(
                        Op.STORE, memory.withAccess(tile, memory.chunkPointer(tile, memory.chunkOf(index)), words));
        }
    }

    private int type(int use) {
        return switch (use) {
            case Spec.MATRIX_LEFT -> module.matrix(module.half(), units.rows(), units.depth(), use);
            case Spec.MATRIX_RIGHT -> module.matrix(module.half(), units.depth(), units.columns(), use);
            default -> module.matrix(module.type(Type.F32), units.rows(), units.columns(), use);
        };
    }

    private int get(LocalArray array, int index, int use) {
        return module.op(Op.LOAD, type(use), variable(array, index, use));
    }

    /** Assigns the fragment that a step's first memory and first operand name. */
    private void set(TileStep step, int use, int value) {
        module.code.add(Op.STORE, variable(step.array(0), step.known(0), use), value);
    }

    private int variable(LocalArray array, int index, int use) {
        return variables.computeIfAbsent(
                new Fragment(array, index), _ -> module.variable(Spec.STORAGE_FUNCTION, type(use)));
    }

    private int layout(int layout) {
        return module.constant(Constant.of(layout));
    }

    private int operand(TileStep step, int operand) {
        return ids.applyAsInt(step.operands().get(operand));
    }
}
