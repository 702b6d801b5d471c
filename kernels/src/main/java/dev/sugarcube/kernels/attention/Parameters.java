package dev.sugarcube.kernels.attention;

import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.product.Matrix;
import java.util.List;

/** The tensors of one call, of which no output may overlap any other. */
record Parameters(List<Named> outputs, List<Named> inputs) {
    record Named(String name, Tensor<?> tensor) {}

    void requireApart(Arguments arguments) {
        for (int i = 0; i < outputs.size(); i++) {
            Named output = outputs.get(i);
            arguments.requireWritable(output.name, output.tensor);
            for (List<Named> others : List.of(outputs.subList(i + 1, outputs.size()), inputs)) {
                others.forEach(other -> arguments.requireApart(output.name, output.tensor, other.name, other.tensor));
            }
        }
    }

    /** It gets a slice of its own if it shares an array with another tensor, and one of the two is an output. */
    Matrix matrix(Tensor<?> tensor) {
        Tensor<?> apart = tensor;
        for (Named output : outputs) {
            if (output.tensor != tensor) {
                apart = Arguments.apart(apart, output.tensor);
            } else {
                for (Named input : inputs) {
                    apart = Arguments.apart(apart, input.tensor);
                }
            }
        }
        return Matrix.of(apart);
    }
}
