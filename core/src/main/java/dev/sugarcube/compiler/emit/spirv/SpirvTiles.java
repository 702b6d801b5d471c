package dev.sugarcube.compiler.emit.spirv;

import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import java.util.function.IntConsumer;
import java.util.function.ToIntFunction;

/** The steps of cooperative matrices, and the wide accesses that feed them. */
final class SpirvTiles {
    private final SpirvModule module;
    private final SpirvMemory memory;
    private final SpirvFragments fragments;
    private final ToIntFunction<Value> ids;

    SpirvTiles(SpirvModule module, SpirvMemory memory, SpirvFragments fragments, ToIntFunction<Value> ids) {
        this.module = module;
        this.memory = memory;
        this.fragments = fragments;
        this.ids = ids;
    }

    /** Takes a way to name the step's result. */
    void step(TileStep step, IntConsumer result) {
        switch (step.op()) {
            case LOAD_WORDS -> loadWords(step);
            case STORE_WORDS -> storeWords(step);
            case PACK -> result.accept(pack(step));
            case LOAD_FRAGMENT -> loadFragment(step);
            case CONVERT_FRAGMENT -> convertFragment(step);
            case MULTIPLY_FRAGMENTS -> multiplyFragments(step);
            case COUNT_COMPONENTS ->
                result.accept(module.op(
                        Op.COOPERATIVE_MATRIX_LENGTH_KHR, module.type(Type.I32), fragments.typeOfSums(step.array(0))));
            default -> throw SpirvOperators.notLowered(step.op());
        }
    }

    /** Only halves. */
    private int pack(TileStep step) {
        int pair = module.op(
                Op.COMPOSITE_CONSTRUCT, module.vector(module.type(Type.F32), 2), operand(step, 1), operand(step, 2));
        return module.glsl(Spec.GLSL_PACK_HALF_2X16, module.type(Type.I32), pair);
    }

    private void loadFragment(TileStep step) {
        int type = fragments.typeOfFactor(MatrixFormat.of(step.known(1)), step.known(2));
        int layout =
                module.constant(Constant.of(step.known(5) != 0 ? Spec.MATRIX_COLUMN_MAJOR : Spec.MATRIX_ROW_MAJOR));
        int pointer = memory.chunkPointer(step.array(1), operand(step, 3));
        int[] operands = memory.withAccess(step.array(1), pointer, layout, operand(step, 4));
        fragments.set(step.array(0), step.known(0), Op.COOPERATIVE_MATRIX_LOAD_KHR, type, operands);
    }

    private void convertFragment(TileStep step) {
        module.require(Spec.CAPABILITY_MATRIX_CONVERSIONS);
        module.require(Spec.EXTENSION_COOPERATIVE_MATRIX_2);
        int type = fragments.typeOfFactor(MatrixFormat.of(step.known(1)), Spec.MATRIX_LEFT);
        int sums = fragments.get(step.array(1), step.known(2), fragments.typeOfSums(step.array(1)));
        fragments.set(step.array(0), step.known(0), Op.F_CONVERT, type, sums);
    }

    private void multiplyFragments(TileStep step) {
        MatrixFormat format = MatrixFormat.of(step.known(0));
        int type = fragments.typeOfSums(step.array(0));
        int[] operands = {
            fragments.get(step.array(1), step.known(2), fragments.typeOfFactor(format, Spec.MATRIX_LEFT)),
            fragments.get(step.array(2), step.known(3), fragments.typeOfFactor(format, Spec.MATRIX_RIGHT)),
            fragments.get(step.array(0), step.known(1), type)
        };
        fragments.set(
                step.array(0),
                step.known(1),
                Op.COOPERATIVE_MATRIX_MUL_ADD_KHR,
                type,
                format == MatrixFormat.BYTE ? Section.concat(operands, Spec.MATRICES_ALL_SIGNED) : operands);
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

    private int operand(TileStep step, int operand) {
        return ids.applyAsInt(step.operands().get(operand));
    }
}
