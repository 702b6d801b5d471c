package dev.sugarcube.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.types.DataTypes.FloatType;

import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF2;

/**
 * Times {@code hypot} of two of ten columns, by {@link DeviceColumns} and by a Java UDF. Each contender's rows go whole
 * into Spark's {@code noop} sink, so none is spared a column. The arguments are the number of rows and the device.
 */
public final class HypotBenchmark {
    private static final int ROUNDS = 5;

    private record Timing(Duration wall, Duration cpu) {}

    private record Contender(String name, Dataset<Row> rows, List<Timing> timings) {
        Contender(String name, Dataset<Row> rows) {
            this(name, rows, new ArrayList<>());
        }

        double medianNanos(Function<Timing, Duration> clock) {
            return timings.stream()
                    .map(clock)
                    .sorted()
                    .toList()
                    .get(timings.size() / 2)
                    .toNanos();
        }
    }

    private HypotBenchmark() {}

    public static void main(String[] args) {
        long count = Long.parseLong(args[0]);
        String device = args[1];
        SparkSession spark = SparkSession.builder()
                .master("local[*]")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.ui.enabled", false)
                .config("spark.sugarcube.device", device)
                .getOrCreate();
        try {
            Dataset<Row> points = randomPoints(spark, count);
            var kernel = new Contender("DeviceColumns on " + device, byKernel(points));
            var udf = new Contender("Java UDF", byUdf(points));
            var floor = new Contender("A constant column", points.withColumn("distance", lit(0f)));
            requireEqual(kernel.rows(), udf.rows());
            List<Contender> contenders = List.of(kernel, udf, floor);
            contenders.forEach(contender -> time(contender.rows()));
            for (int round = 0; round < ROUNDS; round++) {
                contenders.forEach(contender -> contender.timings().add(time(contender.rows())));
            }
            System.out.printf(
                    "hypot of two of ten columns, %,d rows, Spark %s, %d cores, median of %d%n",
                    count, spark.version(), spark.sparkContext().defaultParallelism(), ROUNDS);
            contenders.forEach(contender -> report(contender, udf, count));
        } finally {
            spark.stop();
        }
    }

    private static Dataset<Row> randomPoints(SparkSession spark, long count) {
        return spark.range(count)
                .selectExpr(
                        "id",
                        "float(rand(1) * 200 - 100) as x",
                        "float(rand(2) * 200 - 100) as y",
                        "rand(3) as weight",
                        "rand(4) as score",
                        "float(rand(5)) as share",
                        "int(rand(6) * 1000) as kind",
                        "bigint(rand(7) * 1e12) as account",
                        "timestamp_micros(id) as time",
                        "if(rand(8) < 0.5, 'north', 'south-west') as region");
    }

    private static Dataset<Row> byKernel(Dataset<Row> points) {
        return DeviceColumns.from(points, "x", "y").add("distance", FloatType).compute(batch -> {
            FloatArray x = batch.floats("x"), y = batch.floats("y"), distance = batch.floats("distance");
            batch.device().forEach(batch.rows(), i -> distance.set(i, FloatMath.hypot(x.get(i), y.get(i))));
        });
    }

    private static Dataset<Row> byUdf(Dataset<Row> points) {
        UDF2<Float, Float, Float> hypot = FloatMath::hypot;
        return points.withColumn("distance", udf(hypot, FloatType).apply(col("x"), col("y")));
    }

    private static void requireEqual(Dataset<Row> actual, Dataset<Row> expected) {
        String[] digest = {"count(*)", "bit_xor(xxhash64(*))"};
        Row found = actual.selectExpr(digest).first();
        Row wanted = expected.selectExpr(digest).first();
        if (!found.equals(wanted)) {
            throw new AssertionError("The rows' count and hash are " + found + ", but with the UDF " + wanted);
        }
    }

    private static Timing time(Dataset<Row> rows) {
        Duration cpu = cpuTime();
        long start = System.nanoTime();
        rows.write().format("noop").mode("append").save();
        return new Timing(Duration.ofNanos(System.nanoTime() - start), cpuTime().minus(cpu));
    }

    private static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private static void report(Contender contender, Contender peer, long count) {
        double wall = contender.medianNanos(Timing::wall);
        double cpu = contender.medianNanos(Timing::cpu);
        System.out.printf(
                "%-24s %,7.0f ms, %.2f times the UDF's speed; %4.0f ns of CPU time a row, %.2f times%n",
                contender.name(),
                wall / 1e6,
                peer.medianNanos(Timing::wall) / wall,
                cpu / count,
                peer.medianNanos(Timing::cpu) / cpu);
    }
}
