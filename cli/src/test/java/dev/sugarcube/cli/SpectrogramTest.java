package dev.sugarcube.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the example on WAV files whose tones are known. A frame has 1,024 samples, and a bin is a row from the bottom. */
class SpectrogramTest {
    private static final int INTEGERS = 1;
    private static final int FLOATS = 3;

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("dev.sugarcube.cli.ExamplesTest#quickDevices")
    void eachToneIsALineWhileItSounds(String device) throws Exception {
        BufferedImage image = draw(device, wav(INTEGERS, 16, 4096, i -> tone(i, i < 2048 ? 100 : 300)));

        assertThat(image.getWidth()).isEqualTo(13);
        assertThat(brightBins(image, 0)).containsExactly(99, 100, 101);
        assertThat(brightBins(image, 12)).containsExactly(299, 300, 301);
        assertThat(colour(image, 0, 100)).isEqualTo(Color.WHITE);
        // A Hann window gives the next bin half the amplitude, which is 6 dB of the last 30.
        assertThat(colour(image, 0, 101).getBlue()).isBetween(203, 205);
    }

    @ParameterizedTest
    @CsvSource({"1, 8", "1, 16", "1, 24", "1, 32", "3, 32", "3, 64"})
    void bothChannelsShowInAnyFormat(int format, int bits) throws Exception {
        BufferedImage image = draw("cpu", wav(format, bits, 1024, i -> tone(i, 40), i -> tone(i, 500)));

        assertThat(brightBins(image, 0)).containsExactly(39, 40, 41, 499, 500, 501);
    }

    @Test
    void shortSilentAndLongSoundsGetPictures() throws Exception {
        assertThat(brightBins(draw("cpu", wav(INTEGERS, 16, 1, _ -> 0.5)), 0)).hasSize(513);
        assertThat(colour(draw("cpu", wav(INTEGERS, 16, 100, _ -> 0)), 0, 0)).isEqualTo(Color.BLACK);
        BufferedImage image = draw("cpu", wav(INTEGERS, 16, 600_000, i -> tone(i, 7)));
        assertThat(image.getWidth()).isEqualTo(1171);
        assertThat(brightBins(image, 1100)).containsExactly(6, 7, 8);
    }

    @Test
    void aFileThatCannotBeUsedGetsItsCause() throws Exception {
        Path good = wav(INTEGERS, 16, 10, _ -> 0);
        Path png = folder.resolve("out.png");
        Path cut = Files.write(folder.resolve("cut.wav"), Arrays.copyOf(Files.readAllBytes(good), 30));

        assertThat(failure(folder.resolve("none.wav"), png)).contains("Cannot read", "none.wav", "No such file");
        assertThat(failure(cut, png)).contains("Cannot read", "not a WAV file");
        assertThat(failure(wav(INTEGERS, 16, 0, _ -> 0), png)).contains("no samples");
        assertThat(failure(wav(FLOATS, 32, 9, i -> i == 5 ? Double.NaN : 0), png))
                .contains("sample 5 is NaN");
        assertThat(failure(good, folder.resolve("no/out.png"))).contains("Cannot write", "out.png");
        assertThat(failure(good, good)).startsWith("Usage:");
        assertThat(png).doesNotExist();
    }

    private static double tone(int sample, int bin) {
        return 0.9 * Math.sin(2 * Math.PI * bin * sample / 1024);
    }

    private Path wav(int format, int bits, int length, IntToDoubleFunction... channels) throws IOException {
        int frame = channels.length * bits / 8;
        ByteBuffer file = ByteBuffer.allocate(44 + length * frame).order(ByteOrder.LITTLE_ENDIAN);
        file.put(ascii("RIFF"))
                .putInt(file.capacity() - 8)
                .put(ascii("WAVEfmt "))
                .putInt(16);
        file.putShort((short) format)
                .putShort((short) channels.length)
                .putInt(8000)
                .putInt(8000 * frame);
        file.putShort((short) frame).putShort((short) bits).put(ascii("data")).putInt(length * frame);
        for (int i = 0; i < length * channels.length; i++) {
            double value = channels[i % channels.length].applyAsDouble(i / channels.length);
            long whole = Math.round(Math.scalb(value, bits - 1)) + (bits == 8 ? 128 : 0);
            long real = bits == 32 ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value);
            for (int shift = 0; shift < bits; shift += 8) {
                file.put((byte) ((format == FLOATS ? real : whole) >> shift));
            }
        }
        return Files.write(Files.createTempFile(folder, "my sound", ".wav"), file.array());
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    private static Example.Result run(String device, Path sound, Path picture) throws Exception {
        String[] words = {sound.toString(), picture.toString()};
        return Example.capture(device, () -> (Integer) new Example("Spectrogram").call("run", (Object) words));
    }

    private BufferedImage draw(String device, Path sound) throws Exception {
        Path picture = folder.resolve("picture.png");
        assertThat(run(device, sound, picture).assertSuccess().out()).contains("0 to 4000 Hz");
        return ImageIO.read(picture.toFile());
    }

    private static String failure(Path sound, Path picture) throws Exception {
        Example.Result result = run("cpu", sound, picture);
        assertThat(result.status()).isEqualTo(1);
        return result.err();
    }

    private static Color colour(BufferedImage image, int column, int bin) {
        return new Color(image.getRGB(column, image.getHeight() - 1 - bin));
    }

    /** Those within 30 dB of the loudest pixel. */
    private static int[] brightBins(BufferedImage image, int column) {
        return IntStream.range(0, image.getHeight())
                .filter(bin -> colour(image, column, bin).getBlue() > 0)
                .toArray();
    }
}
