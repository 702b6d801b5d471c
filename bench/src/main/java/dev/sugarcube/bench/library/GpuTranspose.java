package dev.sugarcube.bench.library;

import dev.sugarcube.Device;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.GpuDriver;
import dev.sugarcube.bench.library.Operand.Format;
import dev.sugarcube.kernels.Transpose;
import java.util.Map;

/** {@link Transpose#copy} against a copy of a transposed view. */
final class GpuTranspose extends GpuPass {
    GpuTranspose(GpuDriver driver, Map<String, Double> targets) {
        super("transpose", 2, driver, targets);
    }

    @Override
    String elements(int logLength) {
        return (1 << (logLength / 2)) + "^2";
    }

    @Override
    Trial prepare(Device device, int length) {
        int side = (int) Math.sqrt(length);
        Operand in = Operand.random(device, Format.F32, 1, side, side);
        Operand out = Operand.random(device, Format.F32, 2, side, side);
        return new Trial(
                () -> Transpose.copy(device, in.floats(), out.floats()),
                () -> new Expected(i -> in.at(i % side * side + i / side), 0)
                        .check(out.floats().array()),
                () -> Operand.closeAll(in, out));
    }
}
