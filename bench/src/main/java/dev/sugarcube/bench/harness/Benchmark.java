package dev.sugarcube.bench.harness;

import java.io.IOException;

/** One row of the table. To add one, implement this and list it in {@code Main}. */
public interface Benchmark {
    /** What selects it on the command line. */
    String name();

    /** Measures the work and checks its result, throwing if that is wrong. */
    Row run(Setup setup) throws IOException, InterruptedException;
}
