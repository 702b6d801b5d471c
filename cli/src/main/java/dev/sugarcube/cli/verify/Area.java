package dev.sugarcube.cli.verify;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceFeature;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The checks that make one line of the report. */
abstract class Area {
    final Device device;
    final List<Check> checks = new ArrayList<>();
    private final String name;

    Area(Device device, String name) {
        this.device = device;
        this.name = name;
    }

    /** Adds a check, unless the device says that it lacks what that needs. */
    final void add(String check, Runnable action, DeviceFeature... needs) {
        if (Arrays.stream(needs).allMatch(device.info()::has)) {
            checks.add(new Check(name, check, action));
        }
    }

    static int[] randomInts(int count, int bound) {
        return new Random(count).ints(count, 0, bound).toArray();
    }

    /** From -1 to 1, in steps that halves can hold too. */
    static float[] randomFloats(int count) {
        int[] steps = randomInts(count, 513);
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (steps[i] - 256) / 256f;
        }
        return values;
    }
}
