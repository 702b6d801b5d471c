package dev.sugarcube.compiler.emit.spirv;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.matrix.Fragments;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The types and variables of cooperative matrices. An array of sums that takes part in a product is a row of such
 * variables, whose components are its elements. In an array of factors, each element stands for a whole one.
 */
final class SpirvFragments {
    private record Fragment(LocalArray array, int index) {}

    private final SpirvModule module;
    private final MatrixUnits units;
    private final Set<LocalArray> sums = new HashSet<>();
    private final Map<Fragment, Integer> variables = new HashMap<>();

    SpirvFragments(SpirvModule module, Kernel kernel) {
        this.module = module;
        this.units = kernel.shape().matrixUnits();
        for (TileStep step : Regions.all(kernel.body(), TileStep.class)) {
            if (step.op() == TileOp.MULTIPLY_FRAGMENTS) {
                sums.add(step.array(0));
            } else if (step.op() == TileOp.CONVERT_FRAGMENT) {
                sums.add(step.array(1));
            }
        }
    }

    boolean hold(LocalArray array) {
        return sums.contains(array);
    }

    /** A pointer to an element of an array that they hold. */
    int component(LocalArray array, int index) {
        Fragments sizes = units.fragments();
        int component = sizes.layout().componentOf(index % sizes.length());
        return module.op(
                Op.ACCESS_CHAIN,
                module.pointer(
                        Spec.STORAGE_FUNCTION, module.type(array.element().type())),
                variable(array, index / sizes.length(), typeOfSums(array)),
                module.constant(Constant.of(component)));
    }

    int typeOfSums(LocalArray array) {
        Fragments sizes = units.fragments();
        return module.matrix(module.type(array.element().type()), sizes.rows(), sizes.columns(), Spec.MATRIX_SUMS);
    }

    int typeOfFactor(MatrixFormat format, int use) {
        Fragments sizes = units.fragments();
        int depth = sizes.depthOf(format);
        return use == Spec.MATRIX_LEFT
                ? module.matrix(module.factor(format), sizes.rows(), depth, use)
                : module.matrix(module.factor(format), depth, sizes.columns(), use);
    }

    int get(LocalArray array, int index, int type) {
        return module.op(Op.LOAD, type, variable(array, index, type));
    }

    /** Assigns the result of an instruction. */
    void set(LocalArray array, int index, Op op, int type, int... operands) {
        module.code.add(Op.STORE, variable(array, index, type), module.op(op, type, operands));
    }

    private int variable(LocalArray array, int index, int type) {
        return variables.computeIfAbsent(new Fragment(array, index), _ -> module.variable(Spec.STORAGE_FUNCTION, type));
    }
}
