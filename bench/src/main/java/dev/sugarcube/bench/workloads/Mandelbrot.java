package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.bench.harness.Setup;
import java.util.List;

/** How many steps each point of a square takes to escape, so that neighbouring items loop for different times. */
public final class Mandelbrot implements Workload {
    private static final int LIMIT = 1000;
    private static final float SPAN = 2.5f;

    private static int steps(int column, int row, float step, int limit) {
        float cx = (float) column * step - 2;
        float cy = (float) row * step - 1.25f;
        float x = 0;
        float y = 0;
        int count = 0;
        while (count < limit && x * x + y * y <= 4) {
            float nextX = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = nextX;
            count++;
        }
        return count;
    }

    @Override
    public String id() {
        return "mandelbrot";
    }

    @Override
    public int size(Setup.Sizes sizes) {
        return 1 << (sizes.gpuLogLength() / 2 - 2);
    }

    @Override
    public String describe(int size) {
        return "Mandelbrot, " + size + " x " + size;
    }

    @Override
    public Prepared prepare(Device device, int size) {
        FloatArray counts = device.floats((long) size * size);
        return new Prepared(() -> launch(device, counts, size, SPAN / size, LIMIT), List.of(counts));
    }

    private static void launch(Device device, FloatArray counts, int side, float step, int limit) {
        device.forEach(
                side, side, (column, row) -> counts.set(row * side + column, (float) steps(column, row, step, limit)));
    }

    @Override
    public float expected(int size, int output, int index) {
        return (float) steps(index % size, index / size, SPAN / size, LIMIT);
    }
}
