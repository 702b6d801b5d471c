package dev.sugarcube.kernels;

import static dev.sugarcube.kernels.Trials.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.sugarcube.Device;
import dev.sugarcube.Sugarcube;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GgufFileTest {
    private static final int F32 = 0;
    private static final int Q4_0 = 2;
    private static final int Q5_K = 13;
    private static final int ALIGNMENT = 64;

    private final Weights weights = Weights.random(Trials.random(), Quantization.Q4_0, 3 * 64);
    private final ByteBuffer bytes = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);

    @TempDir
    Path folder;

    private record Listed(String name, int type, long offset, List<Long> sizes) {}

    private ByteBuffer string(String text) {
        return bytes.putLong(text.length()).put(text.getBytes(StandardCharsets.US_ASCII));
    }

    /** With its padding, and with a value of each kind. */
    private byte[] header(Listed... tensors) {
        Arrays.fill(bytes.clear().array(), (byte) 0);
        bytes.put("GGUF".getBytes(StandardCharsets.US_ASCII))
                .putInt(3)
                .putLong(tensors.length)
                .putLong(4);
        string("general.name").putInt(8);
        string("tiny");
        string("tokens").putInt(9).putInt(8).putLong(2);
        string("a");
        string("");
        string("nested").putInt(9).putInt(9).putLong(1).putInt(3).putLong(2).putInt(0);
        string("general.alignment").putInt(4).putInt(ALIGNMENT);
        for (Listed tensor : tensors) {
            string(tensor.name).putInt(tensor.sizes.size());
            tensor.sizes.forEach(bytes::putLong);
            bytes.putInt(tensor.type).putLong(tensor.offset);
        }
        return Arrays.copyOf(bytes.array(), Math.ceilDiv(bytes.position(), ALIGNMENT) * ALIGNMENT);
    }

    private byte[] model() {
        byte[] header = header(
                new Listed("norm", F32, 0, List.of(4L)),
                new Listed("other", Q5_K, 64, List.of(256L)),
                new Listed("up", Q4_0, 256, List.of(64L, 3L)));
        byte[] all = Arrays.copyOf(header, header.length + 256 + weights.bytes().length);
        System.arraycopy(weights.bytes(), 0, all, header.length + 256, weights.bytes().length);
        return all;
    }

    private GgufFile open(byte[] contents) throws IOException {
        return GgufFile.open(Files.write(folder.resolve("model.gguf"), contents));
    }

    private void assertBad(byte[] contents, String problem) {
        assertThatIOException()
                .isThrownBy(() -> open(contents))
                .withMessageContainingAll("model.gguf", problem, "\nFix: ");
    }

    @Test
    void findsTensorsByName() throws IOException {
        try (Device cpu = Sugarcube.open("cpu")) {
            GgufTensor up;
            QuantizedMatrix matrix;
            try (GgufFile file = open(model())) {
                assertThat(file.names()).containsExactly("norm", "other", "up");
                up = file.tensor("up");
                assertThat(up.type()).isEqualTo("Q4_0");
                assertThat(up.shape()).containsExactly(3, 64);
                assertThat(file.tensor("norm").data().byteSize()).isEqualTo(16);
                matrix = up.upload(cpu);
                assertRefused(() -> file.tensor("down"), "has no tensor named down");
                assertRefused(() -> file.tensor("other"), "has the type Q5_K, which Sugarcube does not read");
                assertRefused(() -> file.tensor("norm").upload(cpu), "norm has the type F32, which is not quantised");
            }
            assertThat(matrix.blocks().toArray()).isEqualTo(weights.bytes());
            assertThat(matrix.get(0, 2, 50)).isEqualTo(weights.get(2 * 64 + 50));
            assertThatIllegalStateException().isThrownBy(() -> up.upload(cpu));
        }
    }

    @Test
    void aTensorMayLiePastFourGibibytes() throws IOException {
        long far = 5L << 30;
        byte[] header = header(
                new Listed("big", F32, 0, List.of(1L << 20, 1280L)), new Listed("up", Q4_0, far, List.of(64L, 3L)));
        Path path = folder.resolve("sparse.gguf");
        try (FileChannel channel = FileChannel.open(
                path, StandardOpenOption.CREATE_NEW, StandardOpenOption.SPARSE, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.wrap(header));
            channel.write(ByteBuffer.wrap(weights.bytes()), header.length + far);
        }
        try (GgufFile file = GgufFile.open(path)) {
            assertThat(file.tensor("big").data().byteSize()).isEqualTo(far);
            assertThat(file.tensor("up").data().toArray(ValueLayout.JAVA_BYTE)).isEqualTo(weights.bytes());
        }
    }

    @Test
    void aFileThatIsCutAnywhereIsRefused() {
        byte[] model = model();
        for (int length = 0; length < model.length; length += length < 300 ? 1 : 37) {
            assertBad(Arrays.copyOf(model, length), length < 4 ? "is not a GGUF file" : "is truncated");
        }
        assertBad(Arrays.copyOf(model, model.length - 1), "before the end of tensor up");
    }

    @Test
    void noChangeOfAByteGivesAnotherException() {
        byte[] model = model();
        int refused = 0;
        for (int at = 0; at < 300; at++) {
            byte[] changed = model.clone();
            changed[at] ^= (byte) (at % 2 == 0 ? 0x41 : 0x80);
            try (GgufFile file = open(changed)) {
                assertThat(file.names()).isNotEmpty();
            } catch (IOException e) {
                assertThat(e).hasMessageContaining("\nFix: ");
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(150);
    }

    @Test
    void foreignAndDamagedFilesAreNamed() {
        assertBad("{\"weights\": []}".getBytes(StandardCharsets.US_ASCII), "is not a GGUF file");
        assertBad(new byte[] {'G', 'G', 'U', 'F', 0, 0, 0, 3}, "big-endian");
        assertBad(new byte[] {'G', 'G', 'U', 'F', 1, 0, 0, 0}, "version 1");
        Listed first = new Listed("a", F32, 0, List.of(32L));
        assertBad(header(first, first), "two tensors named a");
        assertBad(
                Arrays.copyOf(header(first, new Listed("b", F32, 64, List.of(1L))), 999), "tensor b overlaps another");
        assertBad(header(new Listed("a", F32, 32, List.of(0L))), "the offset 32, but the alignment is 64");
        assertBad(
                header(new Listed("a", Q4_0, 0, List.of(48L, 2L))), "rows of 48, which cannot be made of Q4_0 blocks");
        assertBad(header(new Listed("a", F32, 0, List.of(1L << 32, 1L << 32))), "has the shape");
        assertThatIOException().isThrownBy(() -> GgufFile.open(folder)).withMessageContaining("is not a plain file");
        assertThatIOException()
                .isThrownBy(() -> GgufFile.open(folder.resolve("none")))
                .isInstanceOf(NoSuchFileException.class);
    }
}
