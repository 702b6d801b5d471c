package dev.sugarcube.driver.cpu;

import static dev.sugarcube.testing.Diagnostics.assertFaultsLikeJava;
import static dev.sugarcube.testing.PlainJava.assertSame;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Accumulator;
import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Grid;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Layout;
import dev.sugarcube.Settings;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.Tensor;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePosition;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.compiler.PassRunner;
import dev.sugarcube.compiler.Specializer;
import dev.sugarcube.compiler.Targets;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.emit.jvm.JvmTarget;
import dev.sugarcube.compiler.emit.jvm.jdk.VectorApi;
import dev.sugarcube.compiler.frontend.Programs;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.routines.math.WideExponentials;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.CapturedLog;
import dev.sugarcube.testing.ChildJvm;
import dev.sugarcube.testing.ClassPath;
import dev.sugarcube.testing.EdgeValues;
import dev.sugarcube.testing.ProcessResult;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cpu device's vector code gives Java's bits, with the Vector API and without it. */
public class VectorCodeTest {
    private static final int SIZE = 1190;
    private static final int DRAWN = Breadth.isThorough() ? 400 : 16;

    @TempDir
    private static Path folder;

    /** Stretches of tame numbers, so that whole blocks take one path, and of numbers from the edges. */
    public static final class Arrays {
        public final float[] fs = new float[SIZE + 9];
        public final double[] ds = new double[fs.length];
        public final int[] ns = new int[fs.length];
        public final long[] ws = new long[fs.length];
        public final short[] hs = new short[fs.length];
        public final float[] fOut = new float[fs.length];
        public final double[] dOut = new double[fs.length];
        public final int[] nOut = new int[fs.length];
        public final long[] wOut = new long[fs.length];
        public final short[] hOut = new short[fs.length];

        Arrays() {
            Random random = new Random(1);
            float[] floats = EdgeValues.floats();
            double[] doubles = EdgeValues.doubles();
            int[] ints = EdgeValues.ints();
            long[] longs = EdgeValues.longs();
            for (int i = 0; i < fs.length; i++) {
                boolean isTame = i < 512 || random.nextBoolean();
                fs[i] = isTame ? random.nextFloat(-1, 1) * (1 + i / 512 * 60) : floats[random.nextInt(floats.length)];
                ds[i] = isTame ? random.nextGaussian() : doubles[random.nextInt(doubles.length)];
                ns[i] = isTame ? random.nextInt(20) : ints[random.nextInt(ints.length)];
                ws[i] = isTame ? random.nextInt(20) : longs[random.nextInt(longs.length)];
                hs[i] = (short) random.nextInt();
            }
        }

        List<Object> outputs() {
            return List.of(fOut, dOut, nOut, wOut, hOut);
        }
    }

    private static final List<Function<Arrays, Kernel1D>> MUST_VECTORISE = List.of(
            a -> i -> a.fOut[i] = 0.5f * a.fs[i] * (1 + FloatMath.erf(a.fs[i] * 0.70710677f)),
            a -> i -> a.fOut[i] = FloatMath.tanh(a.fs[i]) + FloatMath.exp(a.fs[i + 1]),
            a -> i -> a.fOut[i] = FloatMath.log(a.fs[i]) * FloatMath.cos(a.fs[i]),
            a -> i -> a.fOut[i] = FloatMath.pow(a.fs[i], a.fs[i + 2]),
            a -> i -> a.fOut[i] = (float) Math.tanh(a.fs[i]),
            a -> i -> a.fOut[i] = (float) Math.exp(a.fs[i]),
            a -> i -> a.fOut[i] = gelu(7 * a.fs[i]),
            a -> i -> a.fOut[i] = (float) (a.ds[i] / (1 + Math.exp(-1.702 * a.ds[i]))),
            a -> i -> a.fOut[i] = (float) ((Math.exp(a.fs[i]) - 1) / (Math.exp(a.fs[i]) + 1)),
            a -> i -> a.fOut[i] = (float) (1e300 * Math.exp(a.ds[i] * 20 - 730) * 1e30),
            a -> i -> a.fOut[i] = (float) (1e-300 * Math.exp(a.ds[i] + 709)),
            a -> i -> a.fOut[i] = (float) (Math.exp(a.ds[i] * 1e-9) - 1),
            a -> i -> a.fOut[i] = (float) Math.exp(1e13 * (Math.tanh(a.fs[i] + 15) - 1)),
            a -> i -> a.fOut[i] = (float) Math.pow(a.fs[i], 3) + (float) Math.pow(a.ds[i], 8),
            a -> i -> {
                double tail = 1 - Math.exp(-Math.pow(a.ds[i], 2));
                a.fOut[i] = (float) (1 + (a.ds[i] < 0 ? -tail : tail));
            },
            a -> i -> a.dOut[i] = a.ds[i] > 0 ? a.ds[i] : 0.1 * a.ds[i],
            a -> i -> a.fOut[i] = (i > 0 ? a.fs[i - 1] : 0) + a.fs[i] + a.fs[i + 1],
            a -> i -> a.hOut[i] = Float.floatToFloat16(FloatMath.exp(Float.float16ToFloat((short) (a.hs[i] & 0x3fff)))),
            a -> row -> {
                if (row < 2) {
                    float sum = 0;
                    for (int j = 0; j < 300; j++) {
                        sum += FloatMath.exp(a.fs[row * 200 + j]);
                        a.fOut[row * 300 + j] = sum;
                    }
                    a.dOut[row] = sum;
                }
            });

    private static float gelu(float x) {
        return (float) (0.5 * x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * Math.pow(x, 3)))));
    }

    private static Device open() {
        return Sugarcube.open("cpu", Settings.of().with("cpuVectors", "always"));
    }

    private static Variant variantOf(Kernel1D kernel, boolean checked) {
        Programs.Bound<Specializer> bound = new Programs<>(_ -> null, Specializer::new).bind(kernel, Shape.LINE);
        long[] scalars = bound.arguments().scalars();
        Extent.of(SIZE, 1).writeTo(scalars);
        return bound.program().select(scalars, checked);
    }

    private static boolean hasVectorCode(Kernel1D kernel) {
        Variant variant = variantOf(kernel, false);
        return JvmTarget.vectorized(PassRunner.PLAIN
                        .lower(Targets.JVM, variant.kernel(), variant.effects(), false)
                        .kernel())
                .isPresent();
    }

    private static void assertSameAsJava(Device device, String what, Function<Arrays, Kernel1D> kernel) {
        Arrays expected = new Arrays();
        Arrays actual = new Arrays();
        IntStream.range(0, SIZE).forEach(kernel.apply(expected)::run);
        device.forEach(SIZE, kernel.apply(actual));
        for (int i = 0; i < expected.outputs().size(); i++) {
            assertSame(what, expected.outputs().get(i), actual.outputs().get(i));
        }
    }

    @BeforeAll
    static void compileDrawnKernels() throws IOException {
        StringBuilder source = new StringBuilder("import dev.sugarcube.*; public class Drawn {\n");
        for (int seed = 0; seed < DRAWN; seed++) {
            source.append("""
                    public static class Kernel%d { public static Kernel1D of(%s a, int size) {
                        var fs = a.fs; var ds = a.ds; var ns = a.ns; var ws = a.ws; var hs = a.hs;
                        var fOut = a.fOut; var dOut = a.dOut; var nOut = a.nOut; var wOut = a.wOut; var hOut = a.hOut;
                        return %s;
                    } }
                    """.formatted(seed, Arrays.class.getCanonicalName(), RandomLoops.lambda(seed * 7919L)));
        }
        Path file = Files.writeString(folder.resolve("Drawn.java"), source.append('}'));
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", ClassPath.current(), file.toString()))
                .isZero();
    }

    private static void checkKernels(Path drawn, int count) throws IOException {
        try (Device device = open();
                URLClassLoader loader =
                        new URLClassLoader(new URL[] {drawn.toUri().toURL()})) {
            for (Function<Arrays, Kernel1D> kernel : MUST_VECTORISE) {
                String what = "kernel " + MUST_VECTORISE.indexOf(kernel);
                assertThat(hasVectorCode(kernel.apply(new Arrays()))).as(what).isTrue();
                assertSameAsJava(device, what, kernel);
            }
            int vectorised = 0;
            for (int seed = 0; seed < count; seed++) {
                String name = "Drawn$Kernel" + seed;
                assertSameAsJava(device, RandomLoops.lambda(seed * 7919L), arrays -> drawn(loader, name, arrays));
                vectorised += hasVectorCode(drawn(loader, name, new Arrays())) ? 1 : 0;
            }
            assertThat(vectorised).isGreaterThan(count / 2);
        }
    }

    private static Kernel1D drawn(ClassLoader loader, String name, Arrays arrays) {
        try {
            return (Kernel1D) loader.loadClass(name)
                    .getMethod("of", Arrays.class, int.class)
                    .invoke(null, arrays, SIZE);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot load " + name, e);
        }
    }

    @Test
    void loopsThatHotSpotVectorisesGiveJavasBits() throws IOException {
        checkKernels(folder, DRAWN);
    }

    static final class WithVectorApi {
        private WithVectorApi() {}

        public static void main(String[] arguments) throws IOException {
            assertThat(VectorApi.isPresent()).isTrue();
            checkKernels(Path.of(arguments[0]), Integer.parseInt(arguments[1]));
        }
    }

    @Test
    void theVectorApiGivesJavasBits() {
        ProcessResult result = ChildJvm.of(WithVectorApi.class)
                .options(List.of("--add-modules=jdk.incubator.vector"))
                .run(folder.toString(), String.valueOf(DRAWN));

        assertThat(result.output().lines()).containsExactly("WARNING: Using incubator modules: jdk.incubator.vector");
        assertThat(result.status()).isZero();
    }

    /** Only a JVM with an optimising compiler changes between the two codes in the middle of a launch. */
    static final class InTrial {
        private InTrial() {}

        public static void main(String[] arguments) {
            int launches = 200;
            int[] visits = new int[100_003];
            float[] x = new float[visits.length];
            IntStream.range(0, x.length).forEach(i -> x[i] = i % 1000 * 0.01f - 5);
            float[] y = new float[x.length];
            try (Device device = Sugarcube.open("cpu")) {
                for (int launch = 0; launch < launches; launch++) {
                    device.forEach(x.length, i -> {
                        y[i] = FloatMath.erf(x[i]);
                        visits[i]++;
                    });
                }
            }
            for (int i = 0; i < x.length; i++) {
                if (visits[i] != launches || Float.compare(y[i], FloatMath.erf(x[i])) != 0) {
                    throw new AssertionError("Item " + i + " ran " + visits[i] + " times, and gave " + y[i]);
                }
            }
        }
    }

    @Test
    void aTrialRunsEachItemOnce() {
        ProcessResult result = ChildJvm.of(InTrial.class)
                .options(List.of("-XX:TieredStopAtLevel=4"))
                .run();

        assertThat(result.output()).isEmpty();
        assertThat(result.status()).isZero();
    }

    @Test
    void vectorCodeThatCannotBeMadeIsReportedOnce() {
        Arrays a = new Arrays();
        // The emitter rejects a check that has not been lowered.
        VectorTrial trial = new VectorTrial(
                variantOf(i -> a.fOut[i] = FloatMath.erf(a.fs[i + 100]), true).kernel(), false);
        try (CapturedLog log = CapturedLog.start()) {
            trial.scalarTook(1_000_000_000, SIZE);
            trial.scalarTook(1_000_000_000, SIZE);

            assertThat(trial.isNeedless()).isTrue();
            assertThat(log.containing("keeps its scalar code"))
                    .singleElement()
                    .asString()
                    .startsWith("warning: ")
                    .contains("VectorCodeTest.java");
        }
    }

    @Test
    void aLoopKeepsItsOrderOverSlicesThatOverlap() {
        float[] expected = new Arrays().fs;
        try (Device device = open();
                FloatArray whole = device.floats(expected)) {
            FloatArray x = whole.slice(0, 500);
            FloatArray y = whole.slice(1, 500);

            device.forEach(1, _ -> {
                for (int j = 0; j < 500; j++) {
                    y.set(j, FloatMath.sin(x.get(j) + j));
                }
            });

            IntStream.range(0, 500).forEach(j -> expected[j + 1] = FloatMath.sin(expected[j] + j));
            assertSame("the whole array", expected, whole.toArray());
        }
    }

    @Test
    void whatHotSpotVectorisesAsItIsStaysSo() {
        Arrays a = new Arrays();

        assertThat(hasVectorCode(i -> a.fOut[i] += 2 * a.fs[i])).isFalse();
    }

    @Test
    void iterationsThatReadEarlierOnesKeepTheirOrder() {
        try (Device device = open()) {
            assertSameAsJava(device, "a recurrence", a -> item -> {
                for (int j = 1; j < (item == 0 ? 500 : 0); j++) {
                    a.fOut[j] = FloatMath.tanh(a.fOut[j - 1] + a.fs[j]);
                }
            });
            assertSameAsJava(device, "a stride of zero", a -> item -> {
                for (int j = 0; j < (item == 0 ? 500 : 0); j++) {
                    a.fOut[j * item] += FloatMath.tanh(a.fs[j]);
                }
            });
        }
    }

    @Test
    void aGroupsLoopsMaySpanSeveralMethods() {
        float[] terms = new float[128 * 128];
        java.util.Arrays.fill(terms, 0.5f);
        try (Device device = open();
                FloatArray in = device.floats(terms);
                FloatArray out = device.floats(terms.length)) {
            TiledMatrix a = TiledMatrix.of(Tensor.of(in, Layout.of(128, 128)));
            TiledMatrix product = TiledMatrix.of(Tensor.of(out, Layout.of(128, 128)));

            device.launch(Grid.of(1, 256), item -> {
                Tile tile = Tile.load(item, a, 128, 128, TilePosition.of(0, 0));
                Accumulator sums = Accumulator.zeros(item, 128, 128);
                sums.multiplyAdd(tile, tile);
                sums.store(product, TilePosition.of(0, 0));
            });

            assertThat(out.toArray()).containsOnly(32);
        }
    }

    @Test
    void approximationsLeaveRoomForTheJdksError() {
        new Random(1).doubles(20_000, -30, 8.6).forEach(exponent -> {
            for (double x : new double[] {Math.pow(2, exponent), -Math.pow(2, exponent)}) {
                double error = WideExponentials.ERROR / 16;
                assertThat(WideExponentials.exp(x) / Math.exp(x)).isBetween(1 - error, 1 + error);
                assertThat(WideExponentials.tanh(x) / Math.tanh(x)).isBetween(1 - error, 1 + error);
            }
        });
    }

    @Test
    void aFaultInABlockNamesItsItem() {
        float[] x = new float[SIZE];
        int[] indices = IntStream.range(0, SIZE).map(i -> i == 700 ? -5 : i).toArray();
        float[] y = new float[SIZE];
        try (Device device = open()) {
            assertFaultsLikeJava(device, SIZE, i -> y[i] = FloatMath.exp(x[indices[i]]), "700");
            assertFaultsLikeJava(device, SIZE, i -> y[i] = FloatMath.exp(x[i + 1]), String.valueOf(SIZE));
        }
    }

    @Test
    void slicesKeepTheirOffsets() {
        float[] values = new Arrays().fs;
        float[] expected = values.clone();
        IntStream.range(0, 550).forEach(i -> expected[601 + i] = FloatMath.erf(values[3 + i]));
        try (Device device = open();
                FloatArray whole = device.floats(values)) {
            FloatArray x = whole.slice(3, 550);
            FloatArray y = whole.slice(601, 550);

            device.forEach(550, i -> y.set(i, FloatMath.erf(x.get(i))));

            assertSame("the whole array", expected, whole.toArray());
        }
    }
}
