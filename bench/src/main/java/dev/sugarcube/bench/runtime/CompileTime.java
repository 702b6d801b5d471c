package dev.sugarcube.bench.runtime;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.Benchmark;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.Row;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * The time from a kernel's class files to a target's code in a warm JVM, for 100 lines and for 1,000. Every round loads
 * the classes afresh, so nothing that Sugarcube has read of them is reused.
 */
public final class CompileTime implements Benchmark {
    private static final double LIMIT_SECONDS = 0.010;
    private static final double LIMIT_GROWTH = 15;
    private static final int SCALE = 10;
    private static final int ITEMS = 256;
    private static final int ROUNDS = 11;
    private static final int MAX_BATCHES = 15;

    /** The JVM is warm once its JIT compilers work for less than this during a batch of rounds. */
    private static final int WARM_JIT_MILLISECONDS = 300;

    private final KernelCode.Language language;

    public CompileTime(KernelCode.Language language) {
        this.language = language;
    }

    @Override
    public String name() {
        return "compile-" + language.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public Row run(Setup setup) throws IOException {
        ParticleClasses small = ParticleClasses.ofHundredsOfLines(1);
        ParticleClasses large = ParticleClasses.ofHundredsOfLines(SCALE);
        check(small);
        boolean isFull = setup.sizes().areFull();
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        for (int batch = 1; ; batch++) {
            long jitBefore = jit.getTotalCompilationTime();
            Row row = measure(small, large, isFull ? ROUNDS : 1);
            if (!isFull || batch == MAX_BATCHES || jit.getTotalCompilationTime() - jitBefore < WARM_JIT_MILLISECONDS) {
                return row;
            }
        }
    }

    private Row measure(ParticleClasses small, ParticleClasses large, int rounds) {
        double[] smallSeconds = new double[SCALE * rounds];
        double[] largeSeconds = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < SCALE; i++) {
                smallSeconds[SCALE * round + i] = time(small);
            }
            largeSeconds[round] = time(large);
        }
        return Row.ofScaling(
                "100 lines of bytecode to " + language,
                Timing.median(smallSeconds),
                Timing.median(largeSeconds),
                LIMIT_SECONDS,
                LIMIT_GROWTH);
    }

    /** The thread's own time, which other work on the machine does not lengthen. */
    private double time(ParticleClasses classes) {
        Kernel1D kernel = classes.load(new float[4 * ITEMS], new float[ITEMS]);
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long start = threads.getCurrentThreadCpuTime();
        byte[] code = KernelCode.of(ITEMS, kernel).bytes(language);
        long end = threads.getCurrentThreadCpuTime();
        if (code.length == 0) {
            throw new IllegalStateException("The kernel compiled to nothing");
        }
        return (end - start) / 1e9;
    }

    private static void check(ParticleClasses classes) {
        float[] in = new float[4 * ITEMS];
        for (int k = 0; k < in.length; k++) {
            in[k] = (float) Math.sin(k);
        }
        float[] expected = new float[ITEMS];
        float[] actual = new float[ITEMS];
        IntStream.range(0, ITEMS).forEach(classes.load(in, expected)::run);
        try (Device device = Sugarcube.open("cpu")) {
            device.forEach(ITEMS, classes.load(in, actual));
        }
        new Expected(i -> expected[i], 0).check(actual);
    }
}
