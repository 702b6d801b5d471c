package dev.sugarcube.kernels;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Tensor;
import dev.sugarcube.testing.OnEveryDevice;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;

/** llama.cpp's own library quantises weights, writes them to a file, decodes them and multiplies by them. */
@SuppressWarnings("restricted")
class LlamaCppTest {
    private static final @Nullable String PREFIX = System.getenv("TEST_LLAMA_FOLDER");
    private static final Map<Quantization, Integer> NUMBERS =
            Map.of(Quantization.Q4_0, 2, Quantization.Q8_0, 8, Quantization.Q4_K, 12, Quantization.Q6_K, 14);
    private static final int F32 = 0;
    private static final int ROWS = 37;
    private static final int COLUMNS = 1280;
    private static final int VECTORS = 20;
    private static final MemoryLayout PARAMETERS =
            MemoryLayout.structLayout(JAVA_LONG, ADDRESS, JAVA_BOOLEAN, MemoryLayout.paddingLayout(7));

    private final SplittableRandom random = Trials.random();
    private final Arena arena = Arena.ofAuto();

    /** It stays loaded, since its threads' runtime cannot be unloaded. */
    private static MemorySegment symbol(String name) {
        Path library = Path.of(Objects.requireNonNull(PREFIX), "lib", "libggml-cpu.so");
        return SymbolLookup.libraryLookup(library, Arena.global()).findOrThrow(name);
    }

    private static Object call(MemoryLayout result, String name, Object... arguments) throws Throwable {
        return Linker.nativeLinker()
                .downcallHandle(symbol(name), FunctionDescriptor.of(result, layoutsOf(arguments)))
                .invokeWithArguments(arguments);
    }

    private static MemorySegment pointer(String name, Object... arguments) throws Throwable {
        return (MemorySegment) call(ADDRESS, name, arguments);
    }

    private static void run(String name, Object... arguments) throws Throwable {
        Linker.nativeLinker()
                .downcallHandle(symbol(name), FunctionDescriptor.ofVoid(layoutsOf(arguments)))
                .invokeWithArguments(arguments);
    }

    private static MemoryLayout[] layoutsOf(Object[] arguments) {
        return Arrays.stream(arguments)
                .map(argument -> switch (argument) {
                    case Integer _ -> JAVA_INT;
                    case Long _ -> JAVA_LONG;
                    case Boolean _ -> JAVA_BOOLEAN;
                    default -> ADDRESS;
                })
                .toArray(MemoryLayout[]::new);
    }

    private static MemorySegment dataOf(MemorySegment tensor) throws Throwable {
        return pointer("ggml_get_data", tensor).reinterpret((long) call(JAVA_LONG, "ggml_nbytes", tensor));
    }

    private float[] gaussians(int count) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) random.nextGaussian();
        }
        return values;
    }

    @OnEveryDevice
    void readsAndMultipliesWhatItWrites(Device gpu, @TempDir Path folder) throws Throwable {
        assumeTrue(PREFIX != null, "llama.cpp is installed only by a thorough run");
        MemorySegment parameters = arena.allocate(PARAMETERS);
        parameters.set(JAVA_LONG, 0, 16 << 20);
        MemorySegment context = (MemorySegment) Linker.nativeLinker()
                .downcallHandle(symbol("ggml_init"), FunctionDescriptor.of(ADDRESS, PARAMETERS))
                .invoke(parameters);
        MemorySegment writer = pointer("gguf_init_empty");
        run("gguf_set_val_str", writer, arena.allocateFrom("general.name"), arena.allocateFrom("tiny"));
        Map<Quantization, MemorySegment> tensors = new LinkedHashMap<>();
        for (Quantization type : Quantization.values()) {
            Integer number = Objects.requireNonNull(NUMBERS.get(type));
            MemorySegment tensor = pointer("ggml_new_tensor_2d", context, number, (long) COLUMNS, (long) ROWS);
            MemorySegment floats = arena.allocateFrom(JAVA_FLOAT, gaussians(ROWS * COLUMNS));
            call(
                    JAVA_LONG,
                    "ggml_quantize_chunk",
                    number,
                    floats,
                    dataOf(tensor),
                    0L,
                    (long) ROWS,
                    (long) COLUMNS,
                    MemorySegment.NULL);
            run("gguf_add_tensor", writer, pointer("ggml_set_name", tensor, arena.allocateFrom(type.name())));
            tensors.put(type, tensor);
        }
        Path path = folder.resolve("model.gguf");
        assertThat(call(JAVA_BOOLEAN, "gguf_write_to_file", writer, arena.allocateFrom(path.toString()), false))
                .isEqualTo(true);
        try (GgufFile file = GgufFile.open(path)) {
            for (var entry : tensors.entrySet()) {
                GgufTensor tensor = file.tensor(entry.getKey().name());
                assertThat(tensor.type()).isEqualTo(entry.getKey().name());
                assertThat(tensor.shape()).containsExactly(ROWS, COLUMNS);
                QuantizedMatrix weights = tensor.upload(gpu);
                checkProducts(gpu, weights, decode(gpu, tensor, weights), context, entry.getValue());
            }
        }
        run("gguf_free", writer);
        run("ggml_free", context);
    }

    /** Also checks the decoder that is the other tests' oracle. */
    private float[] decode(Device gpu, GgufTensor tensor, QuantizedMatrix weights) throws Throwable {
        MemorySegment decoded = arena.allocate(JAVA_FLOAT, ROWS * COLUMNS);
        run("dequantize_row_q" + tensor.type().substring(1), tensor.data(), decoded, (long) ROWS * COLUMNS);
        float[] expected = decoded.toArray(JAVA_FLOAT);
        FloatArray actual = gpu.floats(expected.length);
        gpu.forEach(COLUMNS, ROWS, (column, row) -> actual.set(row * COLUMNS + column, weights.get(0, row, column)));
        assertThat(actual.toArray()).as(tensor.type()).isEqualTo(expected);
        Weights oracle = new Weights(weights.quantization(), tensor.data().toArray(JAVA_BYTE));
        assertThat(IntStream.range(0, expected.length).filter(i -> oracle.get(i) != expected[i]))
                .isEmpty();
        return expected;
    }

    /** llama.cpp first rounds the vectors to 8 bits, so only its decoded weights allow a close comparison. */
    private void checkProducts(
            Device gpu, QuantizedMatrix weights, float[] decoded, MemorySegment context, MemorySegment tensor)
            throws Throwable {
        float[] x = gaussians(VECTORS * COLUMNS);
        MemorySegment vectors = pointer("ggml_new_tensor_2d", context, F32, (long) COLUMNS, (long) VECTORS);
        dataOf(vectors).copyFrom(MemorySegment.ofArray(x));
        MemorySegment product = pointer("ggml_mul_mat", context, tensor, vectors);
        MemorySegment graph = pointer("ggml_new_graph", context);
        run("ggml_build_forward_expand", graph, product);
        assertThat(call(JAVA_INT, "ggml_graph_compute_with_ctx", context, graph, 1))
                .isEqualTo(0);
        float[] theirs = dataOf(product).toArray(JAVA_FLOAT);
        double size = Math.sqrt(COLUMNS);
        for (int count : new int[] {1, VECTORS}) {
            FloatArray out = gpu.floats((long) count * ROWS);
            Tensor<?> rows = Tensor.of(gpu.floats(x), Layout.of(count, COLUMNS));
            Matrices.multiply(gpu, rows, weights.transposed(), Tensor.of(out, Layout.of(count, ROWS)));
            double[] actual = Kind.FLOAT.read(out);
            double[] exact = IntStream.range(0, actual.length)
                    .mapToDouble(i -> IntStream.range(0, COLUMNS)
                            .mapToDouble(k -> (double) x[i / ROWS * COLUMNS + k] * decoded[i % ROWS * COLUMNS + k])
                            .sum())
                    .toArray();
            String what = count + " by " + weights.quantization();
            Trials.assertClose(what, actual, exact, _ -> 1e-5 * size);
            Trials.assertClose(
                    what,
                    actual,
                    IntStream.range(0, actual.length)
                            .mapToDouble(i -> theirs[i])
                            .toArray(),
                    _ -> 0.04 * size);
        }
    }
}
