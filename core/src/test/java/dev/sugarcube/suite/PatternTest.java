package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFaultsLikeJava;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sealed interfaces, pattern {@code switch}, and the methods that records are given. */
class PatternTest {
    private final int[] xs = IntStream.range(-20, 44).toArray();

    private sealed interface Shape permits Circle, Box, Pair, Mark {}

    private record Circle(int radius) implements Shape {}

    private record Box(int width, long height) implements Shape {}

    private record Pair(Shape first, Shape second) implements Shape {}

    private enum Mark implements Shape {
        DOT,
        LINE
    }

    private record Reading(float value, @Nullable Circle range, boolean valid) {}

    private static Shape shapeOf(int x) {
        return switch (x & 7) {
            case 0, 1 -> new Circle(x);
            case 2 -> new Box(x, 3);
            case 3 -> Mark.DOT;
            case 4 -> Mark.LINE;
            case 5 -> new Pair(new Circle(x), x > 9 ? new Box(2, x) : Mark.DOT);
            default -> new Box(5, x);
        };
    }

    private static int score(Shape shape) {
        return switch (shape) {
            case Circle(int radius) when radius < 0 -> -radius;
            case Circle circle when circle.radius() > 30 -> 1000;
            case Circle circle -> 3 * circle.radius();
            case Box(int width, long height) when width == 5 -> (int) (height << 4);
            case Box box -> box.width();
            case Pair(Circle(var radius), Box(var _, var height)) -> (int) (radius * height);
            case Pair _ -> 77;
            case Mark.DOT -> 5;
            case Mark.LINE -> 6;
        };
    }

    @OnEveryDevice
    void guardsNestedPatternsAndEnumLabels(Device device) {
        assertSameAsJava(device, new int[xs.length], out -> i -> out[i] = score(shapeOf(xs[i])), xs);
    }

    @OnEveryDevice
    void aLoopCarriesAnyOfTheCases(Device device) {
        assertSameAsJava(
                device,
                new int[xs.length],
                out -> i -> {
                    Shape shape = shapeOf(xs[i]);
                    for (int k = 0; k < (i & 7); k++) {
                        shape = switch (shape) {
                            case Circle(int radius) when radius % 3 == 0 -> Mark.LINE;
                            case Circle(int radius) -> new Box(radius, k);
                            case Box(int width, long height) -> new Circle(width + (int) height);
                            case Pair(Shape _, Box box) -> box;
                            case Pair _, Mark _ -> new Circle(k);
                        };
                    }
                    out[i] = score(shape);
                },
                xs);
    }

    @OnEveryDevice
    void aCapturedObjectMayBeAnotherCaseAtEachLaunch(Device device) {
        for (Shape shape : List.of(new Circle(4), new Circle(-9), Mark.DOT, Mark.LINE, shapeOf(13))) {
            assertSameAsJava(device, new int[xs.length], out -> i -> out[i] = score(shape) + xs[i], xs);
        }
    }

    @OnEveryDevice
    void nullsBoxesAndGuardedConstants(Device device) {
        assertSameAsJava(
                device,
                new int[xs.length],
                out -> i -> {
                    int x = xs[i];
                    Object any = x < 0 ? null : x < 9 ? (Object) x : x < 19 ? (Object) (x / 2f) : new int[] {x, 2};
                    Integer boxed = x;
                    int first = switch (any) {
                        case null -> -1;
                        case Integer whole when whole % 2 == 0 -> whole;
                        case Number number -> (int) (10 * number.floatValue());
                        case int[] array -> array[0] * array.length;
                        default -> -2;
                    };
                    int second = switch (boxed) {
                        case 1, 2 -> 7;
                        case Integer large when large > 20 -> 8;
                        default -> 9;
                    };
                    int third = switch (x % 3 == 0 ? Mark.DOT : Mark.LINE) {
                        case DOT -> 1;
                        case Mark mark when x > 4 -> mark.compareTo(Mark.DOT) > 0 ? 3 : 2;
                        case Mark _ -> 4;
                    };
                    out[i] = 100 * first + 10 * second + third;
                },
                xs);
    }

    @OnEveryDevice
    void aNullWithNoCaseFaults(Device device) {
        Shape[] shapes = {Mark.DOT, null};
        int[] out = new int[2];

        assertFaultsLikeJava(device, 2, i -> out[i] = score(shapes[i]));
    }

    @OnEveryDevice
    void recordsAreEqualAndHashByTheirComponents(Device device) {
        float[] values = {0, -0f, Float.NaN, 1};
        Reading known = new Reading(Float.NaN, new Circle(1), true);
        assertSameAsJava(
                device,
                new int[2 * xs.length],
                out -> i -> {
                    Reading reading = new Reading(values[i & 3], (i & 4) == 0 ? null : new Circle(i >> 3 & 1), i < 40);
                    out[2 * i] = reading.hashCode();
                    out[2 * i + 1] =
                            (reading.equals(known) ? 1 : 0) + (reading.equals(new Reading(0, null, true)) ? 2 : 0);
                },
                xs);
    }

    @OnEveryDevice
    @SuppressWarnings("ReferenceEquality")
    void aRecordKeepsItsIdentity(Device device) {
        Circle captured = new Circle(1);
        assertSameAsJava(
                device,
                new int[xs.length],
                out -> i -> {
                    Circle own = new Circle(1);
                    Circle held = own;
                    for (int k = 0; k < (i & 3); k++) {
                        out[i] = 4 * out[i] + (held == own ? 1 : 0) + (held == captured ? 2 : 0);
                        held = xs[i] + k < 0 ? captured : xs[i] + k < 20 ? new Circle(1) : own;
                    }
                },
                xs);
    }
}
