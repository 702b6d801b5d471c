package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.List;
import java.util.stream.IntStream;

class MethodTest {
    private final int[] inputs = IntStream.rangeClosed(-5, 12).toArray();

    private interface Shape {
        int area(int size);

        default int volume(int size) {
            return area(size) * depth();
        }

        static int depth() {
            return 7;
        }
    }

    private static class Square implements Shape {
        int margin = 1;

        @Override
        public int area(int size) {
            return side(size) * side(size);
        }

        int side(int size) {
            return size + margin;
        }
    }

    private static final class Framed extends Square {
        int frame = 10;

        @Override
        int side(int size) {
            return super.side(size) + frame;
        }
    }

    private record Strip(int width) implements Shape {
        @Override
        public int area(int size) {
            return width * size;
        }

        @Override
        public int volume(int size) {
            return -Shape.super.volume(size);
        }
    }

    @OnEveryDevice
    void staticHelpersCallEachOtherAndOwnTheirParameters(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    int x = inputs[i];
                    out[i] = 1000 * leastCommonMultiple(x, 12) + greatestCommonDivisor(18, x) + x;
                },
                inputs);
    }

    private static int leastCommonMultiple(int a, int b) {
        return a == 0 ? 0 : a / greatestCommonDivisor(a, b) * b;
    }

    private static int greatestCommonDivisor(int a, int b) {
        while (b != 0) {
            int rest = a % b;
            a = b;
            b = rest;
        }
        return a;
    }

    @OnEveryDevice
    void parametersOfEveryTypeArriveInOrder(Device device) {
        assertSameAsJava(
                device,
                new double[inputs.length],
                out -> i -> {
                    int x = inputs[i];
                    out[i] = blend(x > 0, x * 3L, (byte) (x * 50), x * 0.1, (char) x, x * 0.5f, (short) -x);
                },
                inputs);
    }

    private static double blend(boolean z, long j, byte b, double d, char c, float f, short s) {
        return (z ? j : b) + d * c - f * s;
    }

    @OnEveryDevice
    void aVoidHelperWritesTheArrayItIsGiven(Device device) {
        assertSameAsJava(
                device,
                new int[2 * inputs.length],
                out -> i -> {
                    storeIfPositive(out, 2 * i, inputs[i]);
                    storeIfPositive(out, 2 * i + 1, -inputs[i]);
                },
                inputs);
    }

    private static void storeIfPositive(int[] target, int at, int value) {
        if (value <= 0) {
            return;
        }
        target[at] = value;
    }

    @OnEveryDevice
    void instanceHelpersReadTheirFields(Device device) {
        assertSameAsJava(
                device, new int[inputs.length], out -> i -> out[i] = 100 * neighbour(i, -1) + neighbour(i, 1), inputs);
    }

    private int neighbour(int index, int step) {
        return inputs[Math.floorMod(index + step, inputs.length)];
    }

    @OnEveryDevice
    void callsFollowTheClassOfTheCapturedObject(Device device) {
        for (Shape shape : List.of(new Square(), new Framed(), new Strip(3), new Square(), new Strip(4))) {
            assertSameAsJava(device, new int[inputs.length], out -> i -> out[i] = shape.volume(inputs[i]), inputs);
        }
    }

    @OnEveryDevice
    void twoObjectsOfOneClassKeepTheirOwnFields(Device device) {
        var thin = new Framed();
        var thick = new Framed();
        thick.margin = 5;
        thick.frame = 50;

        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> out[i] = thick.area(inputs[i]) - thin.area(inputs[i]),
                inputs);
    }

    @OnEveryDevice
    void variableArgumentsArriveAsAnArray(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> out[i] = digits(inputs[i], 2, i) + digits() + digits(i),
                inputs);
    }

    private static int digits(int... digits) {
        int number = 0;
        for (int digit : digits) {
            number = 10 * number + digit;
        }
        return number;
    }
}
