package dev.sugarcube.cli;

import static dev.sugarcube.cli.Pictures.HEIGHT;
import static dev.sugarcube.cli.Pictures.WIDTH;
import static dev.sugarcube.cli.Pictures.jpeg;
import static dev.sugarcube.cli.Pictures.palettePng;
import static dev.sugarcube.cli.Pictures.png;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import dev.sugarcube.cli.ReferenceEdges.Scene;
import java.awt.image.BufferedImage;
import java.awt.image.Raster;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs {@code examples/Edges.java}. Every kind of file is held to one plain-Java reference. */
class EdgesTest {
    private static final int[] COLOURS = {0xFF605848, 0xFF906050, 0xFF508070, 0xFF7068A0};

    /** A JPEG at the best quality is off by a level or two, which Sobel amplifies. */
    private static final int JPEG_ERROR = 4;

    @TempDir
    Path folder;

    static Stream<Arguments> kinds() throws IOException {
        Scene colour = (x, y) -> luma(rgb(x, y));
        Scene grey = (x, y) -> level(x, y) / 255.0;
        Scene fading = (x, y) -> overGrey(colour.at(x, y), alpha(x) / 255.0);
        int[] withHoles = {COLOURS[0], COLOURS[1], 0x00FFFFFF, 0x00000000};
        return Stream.of(
                argumentSet("RGB", png(8, EdgesTest::rgb), colour, 1),
                argumentSet("16-bit RGB", png(16, (x, y) -> times(257, rgb(x, y))), colour, 1),
                argumentSet("palette", palettePng(8, COLOURS, (x, y) -> ints(patch(x, y))), colour, 1),
                argumentSet("grey", png(8, (x, y) -> ints(level(x, y))), grey, 1),
                argumentSet("RGB and alpha", png(8, (x, y) -> append(rgb(x, y), alpha(x))), fading, 1),
                argumentSet(
                        "grey and alpha",
                        png(8, (x, y) -> ints(level(x, y), alpha(x))),
                        (Scene) (x, y) -> overGrey(grey.at(x, y), alpha(x) / 255.0),
                        1),
                argumentSet(
                        "2-bit palette with transparency",
                        palettePng(2, withHoles, (x, y) -> ints(patch(x, y))),
                        (Scene) (x, y) -> patch(x, y) < 2 ? colour.at(x, y) : 0.5,
                        1),
                argumentSet(
                        "1-bit",
                        palettePng(1, ints(0xFF000000, 0xFFFFFFFF), (x, y) -> ints(patch(x, y) % 2)),
                        (Scene) (x, y) -> patch(x, y) % 2,
                        1),
                // The step lies within one 8-bit level, so only all 16 bits show it.
                argumentSet(
                        "16-bit grey",
                        png(16, (x, y) -> ints(x < 30 ? 0x4010 : 0x40B0)),
                        (Scene) (x, y) -> (x < 30 ? 0x4010 : 0x40B0) / 65535.0,
                        0),
                argumentSet("RGB JPEG", jpeg(EdgesTest::rgb), colour, JPEG_ERROR),
                argumentSet("grey JPEG", jpeg((x, y) -> ints(level(x, y))), grey, JPEG_ERROR),
                argumentSet(
                        "CMYK JPEG",
                        jpeg((x, y) -> append(rgb(x, y), 255 - 2 * y)),
                        (Scene) (x, y) -> colour.at(x, y) * (255 - 2 * y) / 255,
                        JPEG_ERROR));
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void findsTheEdgesOfEveryKindOfPicture(byte[] file, Scene scene, int tolerance) throws Exception {
        assertLevels(edgesOf(file, "cpu"), WIDTH, HEIGHT, ReferenceEdges.of(WIDTH, HEIGHT, scene), tolerance);
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6, 7, 8})
    void turnsAPhotoUpright(int orientation) throws Exception {
        ByteOrder order = orientation % 2 == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        byte[] photo = Pictures.withOrientation(jpeg((x, y) -> ints(level(x, y))), orientation, order);
        IntBinaryOperator stored = ReferenceEdges.of(WIDTH, HEIGHT, (x, y) -> level(x, y) / 255.0);
        int right = WIDTH - 1;
        int bottom = HEIGHT - 1;
        IntBinaryOperator upright = (x, y) -> switch (orientation) {
            case 2 -> stored.applyAsInt(right - x, y);
            case 3 -> stored.applyAsInt(right - x, bottom - y);
            case 4 -> stored.applyAsInt(x, bottom - y);
            case 5 -> stored.applyAsInt(y, x);
            case 6 -> stored.applyAsInt(y, bottom - x);
            case 7 -> stored.applyAsInt(right - y, bottom - x);
            default -> stored.applyAsInt(right - y, x);
        };
        boolean turned = orientation >= 5;

        assertLevels(edgesOf(photo, "cpu"), turned ? HEIGHT : WIDTH, turned ? WIDTH : HEIGHT, upright, JPEG_ERROR);
    }

    @Test
    void everyGpuDriverAgreesWithCpuWithinOneLevel() throws Exception {
        List<String> ids = Example.devices().filter(id -> !id.equals("cpu")).toList();
        assumeTrue(!ids.isEmpty() || "true".equals(System.getenv("CI")), "there is only the cpu device");
        assertThat(ids).as("devices other than cpu").isNotEmpty();
        byte[] file = png(8, (x, y) -> ints(level(x, y), (x * y * 37) % 256, 3 * x));
        Raster cpu = edgesOf(file, "cpu");

        for (String id : ids) {
            assertLevels(edgesOf(file, id), WIDTH, HEIGHT, (x, y) -> cpu.getSample(x, y, 0), 1);
        }
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                argumentSet("missing input", "nope.jpg", "old.png", "nope.jpg: there is no such file"),
                argumentSet("folder as input", ".", "old.png", ".: it is a folder"),
                argumentSet("not a picture", "notes.jpg", "old.png", "notes.jpg: it is not a JPEG or PNG picture"),
                argumentSet("truncated JPEG", "cut.jpg", "old.png", "cut.jpg: it is truncated"),
                argumentSet("truncated PNG", "cut.png", "old.png", "cut.png: it is truncated"),
                argumentSet("missing output folder", "old.png", "no/out.png", "out.png: there is no folder"),
                argumentSet("another photo as output", "old.png", "cut.jpg", "cut.jpg: end the name with .png"),
                argumentSet("input as output", "old.png", "./old.png", "old.png: it is the input"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void explainsAMistakeAndDamagesNothing(String input, String output, String message) throws Exception {
        byte[] png = png(8, EdgesTest::rgb);
        byte[] jpeg = jpeg(EdgesTest::rgb);
        byte[] cutJpeg = Arrays.copyOf(jpeg, jpeg.length * 3 / 4);
        Files.write(folder.resolve("old.png"), png);
        Files.write(folder.resolve("cut.png"), Arrays.copyOf(png, png.length / 2));
        Files.write(folder.resolve("cut.jpg"), cutJpeg);
        Files.writeString(folder.resolve("notes.jpg"), "Remember the milk.");

        var result = run("cpu", input, output);

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).hasLineCount(1).contains(message);
        assertThat(folder.resolve("old.png")).hasBinaryContent(png);
        assertThat(folder.resolve("cut.jpg")).hasBinaryContent(cutJpeg);
        assertThat(folder.toFile().list()).hasSize(4);
    }

    private Raster edgesOf(byte[] file, String device) throws Exception {
        Files.write(folder.resolve("my photo"), file);
        var result = run(device, "my photo", "my edges.png");
        assertThat(result.assertSuccess().out()).startsWith("Device: " + device).hasLineCount(3);
        return read("my edges.png");
    }

    private Example.Result run(String device, String input, String output) throws Exception {
        String[] files = {
            folder.resolve(input).toString(), folder.resolve(output).toString()
        };
        return Example.capture(device, () -> (int) new Example("Edges").call("run", (Object) files));
    }

    private Raster read(String name) throws IOException {
        BufferedImage image = ImageIO.read(folder.resolve(name).toFile());
        assertThat(image.getType()).isEqualTo(BufferedImage.TYPE_BYTE_GRAY);
        return image.getRaster();
    }

    private static void assertLevels(Raster actual, int width, int height, IntBinaryOperator expected, int tolerance) {
        assertThat(List.of(actual.getWidth(), actual.getHeight())).containsExactly(width, height);
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                assertThat(actual.getSample(x, y, 0))
                        .as("level at (%d, %d)", x, y)
                        .isCloseTo(expected.applyAsInt(x, y), within(tolerance));
            }
        }
    }

    /** Which of four colours a pixel has, in a pattern that no flip or turn maps to itself. */
    private static int patch(int x, int y) {
        return (x / 13 + (x + 2 * y) / 29) % 4;
    }

    private static int[] rgb(int x, int y) {
        int colour = COLOURS[patch(x, y)];
        return ints((colour >> 16) & 255, (colour >> 8) & 255, colour & 255);
    }

    private static int level(int x, int y) {
        return 30 + 25 * patch(x, y) + y;
    }

    /** From wholly transparent on the left to opaque on the right. */
    private static int alpha(int x) {
        return Math.clamp(10 * (x - 25L), 0, 255);
    }

    private static double luma(int[] rgb) {
        return (0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]) / 255;
    }

    private static double overGrey(double brightness, double alpha) {
        return 0.5 + alpha * (brightness - 0.5);
    }

    private static int[] ints(int... values) {
        return values;
    }

    private static int[] times(int factor, int[] values) {
        return IntStream.of(values).map(value -> factor * value).toArray();
    }

    private static int[] append(int[] values, int last) {
        return IntStream.concat(IntStream.of(values), IntStream.of(last)).toArray();
    }
}
