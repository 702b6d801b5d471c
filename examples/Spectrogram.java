import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.IntArray;
import dev.sugarcube.Layout;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.Tensor;
import dev.sugarcube.kernels.Fft;
import dev.sugarcube.kernels.Reduce;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import javax.imageio.ImageIO;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioInputStream;
import javax.sound.sampled.AudioSystem;
import javax.sound.sampled.UnsupportedAudioFileException;

/**
 * Draws the spectrogram of a WAV file: time runs to the right, and pitch upwards. Without a file it draws a siren.
 *
 * <pre>./sugarcube run examples/Spectrogram.java [sound.wav [spectrogram.png]]</pre>
 */
public class Spectrogram {
    static final int FRAME = 1024;
    static final int HOP = FRAME / 4;
    static final int HEIGHT = FRAME / 2 + 1;
    static final int MAX_WIDTH = 2000;

    /** The decibels from black to the loudest pixel. */
    static final float RANGE = 90;

    /** @param samples the mean of the channels */
    @SuppressWarnings("ArrayRecordComponent")
    record Sound(float[] samples, float rate) {}

    static BufferedImage draw(Device device, float[] samples) {
        // A column has the power of one frame or more. Silence fills the last, or surrounds a sound that is shorter.
        int lead = Math.max(FRAME - samples.length, 0) / 2;
        int needed = Math.ceilDiv(Math.max(samples.length - FRAME, 0), HOP) + 1;
        int perColumn = Math.ceilDiv(needed, MAX_WIDTH);
        int width = Math.ceilDiv(needed, perColumn);
        Layout frames = Layout.of(width, perColumn, FRAME).withStrides(perColumn * HOP, HOP, 1);
        try (FloatArray sound = device.floats(frames.requiredLength());
                FloatArray window = device.floats(FRAME);
                FloatArray powers = device.floats((long) width * perColumn * HEIGHT);
                FloatArray columns = device.floats((long) width * HEIGHT);
                FloatArray loudest = device.floats(1);
                IntArray pixels = device.ints(columns.length())) {
            sound.slice(lead, samples.length).copyFrom(samples);
            device.forEach(FRAME, k -> window.set(k, (1 - FloatMath.cos(k * (float) (2 * Math.PI / FRAME))) / 2));

            // The frames overlap in memory. One kernel windows them, transforms them and takes the powers.
            Tensor<FloatArray> spectra = Tensor.of(powers, Layout.of(width, perColumn, HEIGHT));
            Fft.forwardReal(
                    device,
                    Tensor.of(sound, frames),
                    spectra,
                    Fft.along(-1)
                            .scaling(Fft.Scaling.FORWARD)
                            .onLoad((sample, frame, k) -> sample.times(window.get(k)))
                            .onStoreReal((z, frame, k) -> z.power()));

            Reduce.sum(device, spectra, Tensor.of(columns, Layout.of(width, HEIGHT)), 1);
            Reduce.max(device, columns, loudest);
            device.forEach(
                    width,
                    HEIGHT,
                    (x, y) -> pixels.set(
                            y * width + x, colour(columns.get(x * HEIGHT + HEIGHT - 1 - y), loudest.get(0))));

            BufferedImage image = new BufferedImage(width, HEIGHT, BufferedImage.TYPE_INT_RGB);
            image.setRGB(0, 0, width, HEIGHT, pixels.toArray(), 0, width);
            return image;
        }
    }

    /** From black through red and yellow to white. */
    static int colour(float power, float loudest) {
        float heat = power > 0 ? 3 * (1 + 10 * FloatMath.log10(power / loudest) / RANGE) : 0;
        return level(heat) << 16 | level(heat - 1) << 8 | level(heat - 2);
    }

    static int level(float share) {
        return (int) (255 * Math.max(0, Math.min(share, 1)) + 0.5f);
    }

    /** The JDK converts integers of any width, floats, A-law and mu-law. */
    static Sound read(File file) throws IOException {
        try (var bytes = new FileInputStream(file);
                AudioInputStream audio =
                        AudioSystem.getAudioInputStream(new ByteArrayInputStream(bytes.readAllBytes()))) {
            int channels = audio.getFormat().getChannels();
            float rate = audio.getFormat().getSampleRate();
            var floats = new AudioFormat(AudioFormat.Encoding.PCM_FLOAT, rate, 32, channels, 4 * channels, rate, false);
            boolean isCompanded = audio.getFormat().getEncoding().toString().endsWith("LAW");
            var linear = isCompanded ? AudioSystem.getAudioInputStream(AudioFormat.Encoding.PCM_SIGNED, audio) : audio;
            FloatBuffer all = ByteBuffer.wrap(
                            AudioSystem.getAudioInputStream(floats, linear).readAllBytes())
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asFloatBuffer();
            float[] samples = new float[all.remaining() / channels];
            for (int i = 0; i < samples.length * channels; i++) {
                if (!Float.isFinite(all.get(i))) {
                    throw new IOException("sample " + i / channels + " is " + all.get(i));
                }
                samples[i / channels] += all.get(i) / channels;
            }
            if (samples.length == 0 || rate <= 0) {
                throw new IOException(rate <= 0 ? "its sample rate is " + rate : "it has no samples");
            }
            return new Sound(samples, rate);
        } catch (UnsupportedAudioFileException e) {
            throw new IOException(
                    "Cannot read " + file + ": it is not a WAV file of plain samples, or its header is damaged", e);
        } catch (IOException | IllegalArgumentException e) {
            throw new IOException("Cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    /** Four seconds of a tone that wavers, with its overtones. */
    static Sound siren() {
        float[] samples = new float[4 * 44_100];
        for (int i = 0; i < samples.length; i++) {
            samples[i] = (float) Math.tanh(4 * Math.sin(0.2 * i + 700 * Math.sin(i / 8000.0)));
        }
        return new Sound(samples, 44_100);
    }

    public static void main(String[] args) {
        System.exit(run(args));
    }

    /** Returns the exit status. */
    static int run(String[] args) {
        System.setProperty("java.awt.headless", "true");
        File output = new File(args.length == 2 ? args[1] : "spectrogram.png");
        if (args.length > 2
                || (args.length == 2 && args[0].equals(args[1]))
                || !output.getName().matches("(?i).*\\.png")) {
            System.err.println("Usage: Spectrogram.java [sound.wav [spectrogram.png]]");
            return 1;
        }
        try {
            Sound sound = args.length == 0 ? siren() : read(new File(args[0]));
            try (Device device = Sugarcube.open()) {
                BufferedImage image = draw(device, sound.samples());
                try (var out = new FileOutputStream(output)) {
                    ImageIO.write(image, "png", out);
                } catch (IOException e) {
                    throw new IOException("Cannot write " + e.getMessage(), e);
                }
                System.out.println("Device: " + device.info());
                System.out.printf(
                        "Wrote:  %s (%.2f s from left to right, and 0 to %.0f Hz upwards)%n",
                        output, sound.samples().length / sound.rate(), sound.rate() / 2);
            }
            return 0;
        } catch (IOException | SugarcubeException e) {
            System.err.println(e.getMessage());
            return 1;
        } catch (OutOfMemoryError e) {
            System.err.println("Out of memory. Use a shorter sound, or a larger heap: JDK_JAVA_OPTIONS=-Xmx8g");
            return 1;
        }
    }
}
