package dev.sugarcube.kernels;

import dev.sugarcube.kernels.common.Arguments;
import dev.sugarcube.kernels.gguf.GgufHeader;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SequencedMap;

/**
 * A model in llama.cpp's format, mapped into memory. Opening it reads only the header, and a file may have any size. It is safe
 * for use by any thread, and must not be changed while it is open.
 *
 * {@snippet :
 * QuantizedMatrix weights;
 * try (GgufFile file = GgufFile.open(path)) {
 *     weights = file.tensor("blk.0.ffn_up.weight").upload(gpu);
 * }
 * Matrices.multiply(gpu, x, weights.transposed(), y);
 * }
 */
public final class GgufFile implements AutoCloseable {
    private static final Arguments TENSOR = new Arguments("GgufFile.tensor");

    private final Path path;
    private final Arena arena;
    private final MemorySegment bytes;
    private final SequencedMap<String, GgufHeader.Entry> entries;

    private GgufFile(Path path, Arena arena, MemorySegment bytes) throws IOException {
        this.path = path;
        this.arena = arena;
        this.bytes = bytes;
        this.entries = GgufHeader.read(path, bytes);
    }

    /**
     * Maps a file, and checks its header.
     *
     * @throws IOException also if it is no little-endian GGUF file of version 2 or 3, or is truncated, or its header is damaged
     */
    public static GgufFile open(Path path) throws IOException {
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw new IOException(path + " is not a plain file.\nFix: pass the path of a GGUF file.");
        }
        Arena arena = Arena.ofShared();
        try (FileChannel channel = FileChannel.open(path)) {
            return new GgufFile(path, arena, channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena));
        } catch (IOException | RuntimeException e) {
            arena.close();
            throw e;
        }
    }

    /** Those of all tensors, whatever their types, in the file's order. */
    public List<String> names() {
        return List.copyOf(entries.keySet());
    }

    /**
     * Finds a tensor.
     *
     * @throws IllegalArgumentException if there is none of that name, or its type is not one of {@link GgufTensor#type()}'s
     */
    public GgufTensor tensor(String name) {
        GgufHeader.Entry entry = entries.get(name);
        if (entry == null) {
            throw TENSOR.refusal(
                    path + " has no tensor named " + name, "take one of the " + entries.size() + " that names() lists");
        }
        if (!entry.type().isRead()) {
            throw TENSOR.refusal(
                    name + " in " + path + " has the type " + entry.type().name() + ", which Sugarcube does not read",
                    "convert the model to Q4_0, Q8_0, Q4_K, Q6_K, F16, BF16 or F32 with llama-quantize");
        }
        if (entry.shape().stream().anyMatch(size -> size > Integer.MAX_VALUE)) {
            throw TENSOR.refusal(
                    name + " in " + path + " has the shape " + entry.shape(), "store it with sizes below 2^31");
        }
        return new GgufTensor(
                name,
                entry.type().name(),
                entry.shape().stream().map(Long::intValue).toList(),
                bytes.asSlice(entry.offset(), entry.bytes()));
    }

    /** Unmaps the file, after which its tensors' data cannot be read. What was uploaded stays. Closing twice does nothing. */
    @Override
    public synchronized void close() {
        if (arena.scope().isAlive()) {
            arena.close();
        }
    }
}
