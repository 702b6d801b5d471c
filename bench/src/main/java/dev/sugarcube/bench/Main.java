package dev.sugarcube.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Runs the benchmarks named in the arguments, or all, and prints one table. A missed target is not an error. */
public final class Main {
    static final List<Benchmark> BENCHMARKS = List.of(
            new GpuSaxpy(), new GpuGelu(), new StartUp(), new CpuSaxpyOnPlainArrays(), new CpuSaxpyOnDeviceArrays());

    private Main() {}

    public static void main(String[] args) throws InterruptedException {
        List<String> known = BENCHMARKS.stream().map(Benchmark::name).toList();
        List<String> wanted = args.length == 0 ? known : List.of(args);
        if (!known.containsAll(wanted)) {
            System.err.println("Usage: ./sugarcube bench [names], where the names are: " + String.join(" ", known));
            System.exit(2);
        }
        Setup setup = Setup.ofThisMachine();
        System.out.println(setup.describe() + "\n");
        List<Row> rows = new ArrayList<>();
        boolean failed = false;
        for (Benchmark benchmark : BENCHMARKS) {
            if (wanted.contains(benchmark.name())) {
                try {
                    rows.add(benchmark.run(setup));
                } catch (IOException | RuntimeException e) {
                    System.err.println(benchmark.name() + " failed: " + e);
                    rows.add(Row.withoutResult(benchmark.name(), "FAILED"));
                    failed = true;
                }
            }
        }
        System.out.print(Table.of(rows));
        System.exit(failed ? 1 : 0);
    }
}
