package dev.sugarcube.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each example small on each device. Pictures are held to those of {@code debug}, where the JVM runs the lambdas. */
class ExamplesTest {
    private static final String DEVICES = "devices";

    @TempDir
    Path folder;

    /** A plain run leaves out wgpu's software GPU, the slowest to compile for. */
    static Stream<String> devices() {
        return Sugarcube.devices().stream()
                .filter(device -> device.isGpu()
                        || !device.driver().equals("wgpu")
                        || Boolean.getBoolean("sugarcube.test.thorough"))
                .map(DeviceInfo::id);
    }

    /** For examples whose ready kernels take any software GPU long to compile. */
    static Stream<String> quickDevices() {
        return Sugarcube.devices().stream()
                .filter(device -> device.isGpu() || device.runsInJvm() || Boolean.getBoolean("sugarcube.test.thorough"))
                .map(DeviceInfo::id);
    }

    @ParameterizedTest
    @MethodSource(DEVICES)
    void mandelbrotIsBlackInsideTheSet(String device) throws Exception {
        BufferedImage image = draw("Mandelbrot", "png", device, 64).getFirst();

        assertThat(List.of(image.getWidth(), image.getHeight())).containsExactly(64, 48);
        // The real axis runs from -2.3 in steps of 0.05, and the set covers it from -2 to 1/4.
        IntStream axis = IntStream.range(0, 64).filter(x -> x != 6 && x != 51);
        assertThat(axis)
                .allSatisfy(x -> assertThat(Color.BLACK.getRGB() == image.getRGB(x, 24))
                        .as("column %d is black", x)
                        .isEqualTo(x > 6 && x < 51));
        assertThat(shareThatDiffers(
                        image, draw("Mandelbrot", "png", "debug", 64).getFirst()))
                .isZero();
    }

    @ParameterizedTest
    @MethodSource(DEVICES)
    void thePathTracerShowsItsSpheres(String device) throws Exception {
        BufferedImage image = draw("PathTracer", "png", device, 60, 8).getFirst();

        Color sky = new Color(image.getRGB(0, 0));
        Color red = new Color(image.getRGB(12, 7));
        Color gold = new Color(image.getRGB(47, 13));
        Color blue = new Color(image.getRGB(42, 18));
        assertThat(sky.getBlue()).isGreaterThan(sky.getRed());
        assertThat(red.getRed()).isGreaterThan(red.getGreen() * 3 / 2);
        assertThat(gold.getRed()).isGreaterThan(gold.getBlue());
        assertThat(blue.getBlue()).isGreaterThan(blue.getRed() * 3 / 2);
        // A rounding can send a ray another way.
        assertThat(shareThatDiffers(
                        image, draw("PathTracer", "png", "debug", 60, 8).getFirst()))
                .isLessThan(0.01);
    }

    @ParameterizedTest
    @MethodSource(DEVICES)
    void bodiesMoveAndKeepTheirEnergy(String device) throws Exception {
        Path file = folder.resolve("moving.gif");

        double[] energy = numbersAfter("Energy:", new Example("NBody").run(device, file, 40, 4));

        assertThat(energy[0]).isNegative().isCloseTo(energy[1], within(1e-4));
        assertThat(Files.readString(file, StandardCharsets.ISO_8859_1)).contains("NETSCAPE2.0");
        List<BufferedImage> frames = framesOf(file);
        assertThat(frames).hasSize(4);
        double ofOneBody = 1.0 / (400 * 400);
        assertThat(shareThatDiffers(frames.getFirst(), frames.getLast())).isGreaterThan(60 * ofOneBody);
        assertThat(shareThatDiffers(
                        frames.getLast(), draw("NBody", "gif", "debug", 40, 4).getLast()))
                .isLessThan(5 * ofOneBody);
    }

    @ParameterizedTest
    @MethodSource(DEVICES)
    void optionsCostWhatAnotherSimulationSays(String device) throws Exception {
        int paths = 50_000;
        double[][] payoffs = new double[3][paths];
        Random random = new Random(1);
        for (int path = 0; path < paths; path++) {
            double[] prices = new double[12];
            Arrays.setAll(
                    prices,
                    month -> (month == 0 ? 100 : prices[month - 1])
                            * Math.exp(0.03 / 12 + 0.2 * random.nextGaussian() / Math.sqrt(12)));
            var year = Arrays.stream(prices).summaryStatistics();
            payoffs[0][path] = Math.max(prices[11] - 100, 0);
            payoffs[1][path] = Math.max(year.getAverage() - 100, 0);
            payoffs[2][path] = year.getMax() < 130 ? payoffs[0][path] : 0;
        }

        String out = new Example("Options").run(device, paths);

        assertThat(numbersAfter("Black-Scholes:", out)).containsExactly(10.4506);
        List<String> labels = List.of("European call:", "Asian call:", "Out at 130:");
        for (int i = 0; i < labels.size(); i++) {
            double[] values =
                    Arrays.stream(payoffs[i]).map(v -> v * Math.exp(-0.05)).toArray();
            double mean = Arrays.stream(values).sum() / paths;
            double error = Math.sqrt(Arrays.stream(values)
                            .map(v -> (v - mean) * (v - mean))
                            .sum())
                    / paths;
            double[] printed = numbersAfter(labels.get(i), out);
            assertThat(printed[0]).as(labels.get(i)).isCloseTo(mean, within(4 * error));
            assertThat(printed[1]).as(labels.get(i)).isCloseTo(error, within(error / 20));
        }
    }

    /** Points without any clouds take many rounds to settle. */
    @ParameterizedTest
    @MethodSource(DEVICES)
    void kMeansEndsWithNearestCentresThatAreTheMeans(String device) throws Exception {
        int k = 5;
        int[] clusters = new int[700];
        float[] points = new float[4 * clusters.length];
        Random random = new Random(1);
        IntStream.range(0, points.length).forEach(i -> points[i] = random.nextFloat());

        float[] centres;
        try (Device gpu = Sugarcube.open(device)) {
            centres = (float[]) new Example("KMeans").call("cluster", gpu, points, k, clusters);
        }

        for (int c = 0; c < k; c++) {
            int own = c;
            int[] members = IntStream.range(0, clusters.length)
                    .filter(i -> clusters[i] == own)
                    .toArray();
            for (int f = 0; f < 4; f++) {
                int feature = f;
                double mean = IntStream.of(members)
                        .mapToDouble(i -> points[4 * i + feature])
                        .average()
                        .orElseThrow();
                assertThat((double) centres[4 * c + f]).isCloseTo(mean, within(1e-5));
            }
            for (int i = 0; i < clusters.length; i++) {
                assertThat(gap(points, i, centres, clusters[i])).isLessThan(gap(points, i, centres, c) + 1e-5);
            }
        }
    }

    @Test
    void kMeansFindsItsClouds() throws Exception {
        List<List<Long>> found = new Example("KMeans")
                .run("cpu", 3000, 3)
                .lines()
                .skip(1)
                .map(line -> Arrays.stream(numbersAfter("", line))
                        .mapToObj(Math::round)
                        .toList())
                .toList();

        assertThat(found)
                .containsExactlyInAnyOrder(
                        List.of(1000L, 0L, 0L, 0L, 0L),
                        List.of(1000L, 10L, 0L, 0L, 0L),
                        List.of(1000L, 0L, 20L, 0L, 0L));
    }

    @ParameterizedTest
    @MethodSource(DEVICES)
    void particlesOnAGridMoveAsAllPairsWouldMoveThem(String device) throws Exception {
        double[] energies = ReferenceGas.energiesAfter(10, 40);

        double[] printed = numbersAfter("Step 40:", new Example("Particles").run(device, 100, 40));

        assertThat(energies[1]).as("the spread that collisions have made").isGreaterThan(1);
        assertThat(printed).containsExactly(energies, within(0.002));
    }

    /** The example compares with plain Java itself, and throws if it differs. */
    @ParameterizedTest
    @MethodSource(DEVICES)
    void theDecoderAgreesWithPlainJava(String device) throws Exception {
        String out = new Example("Decode").run(device, "1M", 8, 1);

        assertThat(numbersAfter("Launched:", out)[0]).isPositive();
        assertThat(numbersAfter("Replayed:", out)[0]).isPositive();
        double[] tokens = numbersAfter("Checked:", out);
        assertThat(tokens).hasSize(8);
        assertThat(Arrays.stream(tokens).distinct()).as("different tokens").hasSizeGreaterThan(4);
    }

    @ParameterizedTest
    @CsvSource({
        "Mandelbrot, photo.jpg",
        "Mandelbrot, a.png 0",
        "PathTracer, a.png 8 many",
        "NBody, a.gif 1 1 1",
        "Options, -5",
        "KMeans, 10 0",
        "Particles, 1",
        "Decode, 7B"
    })
    void wrongArgumentsGetTheUsage(String name, String arguments) {
        assertThatThrownBy(() -> new Example(name).run("cpu", (Object[]) arguments.split(" ", -1)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("Usage: " + name + ".java [");
    }

    private List<BufferedImage> draw(String name, String format, String device, Object... sizes) throws Exception {
        Path file = folder.resolve("my picture." + format);
        List<Object> arguments = new ArrayList<>(List.of(sizes));
        arguments.addFirst(file);
        assertThat(new Example(name).run(device, arguments.toArray())).startsWith("Device: " + device);
        return framesOf(file);
    }

    private static List<BufferedImage> framesOf(Path file) throws IOException {
        try (var stream = ImageIO.createImageInputStream(file.toFile())) {
            ImageReader reader = ImageIO.getImageReaders(stream).next();
            reader.setInput(stream);
            List<BufferedImage> frames = new ArrayList<>();
            for (int i = 0; i < reader.getNumImages(true); i++) {
                frames.add(reader.read(i));
            }
            return frames;
        }
    }

    /** Of the pixels, by more than a level in any colour. */
    private static double shareThatDiffers(BufferedImage first, BufferedImage second) {
        int width = first.getWidth();
        int[] a = first.getRGB(0, 0, width, first.getHeight(), null, 0, width);
        int[] b = second.getRGB(0, 0, width, first.getHeight(), null, 0, width);
        long differing = IntStream.range(0, a.length)
                .filter(i -> a[i] != b[i]
                        && IntStream.of(0, 8, 16)
                                .anyMatch(shift -> Math.abs(((a[i] >> shift) & 255) - ((b[i] >> shift) & 255)) > 1))
                .count();
        return (double) differing / a.length;
    }

    private static double[] numbersAfter(String label, String text) {
        String line =
                text.lines().filter(each -> each.startsWith(label)).findFirst().orElseThrow();
        return Pattern.compile("-?\\d+(\\.\\d+)?")
                .matcher(line.substring(label.length()))
                .results()
                .mapToDouble(number -> Double.parseDouble(number.group()))
                .toArray();
    }

    private static double gap(float[] points, int point, float[] centres, int centre) {
        return IntStream.range(0, 4)
                .mapToDouble(f -> Math.pow(points[4 * point + f] - centres[4 * centre + f], 2))
                .sum();
    }
}
