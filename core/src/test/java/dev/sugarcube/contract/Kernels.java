package dev.sugarcube.contract;

import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;

/** The few kernels that most tests of the runtime need. */
final class Kernels {
    static final String FAILURE = "The kernel gave up";

    private Kernels() {}

    static void increment(Launcher launcher, IntArray array) {
        launcher.forEach(array.length(), i -> array.set(i, array.get(i) + 1));
    }

    static void copy(Launcher launcher, IntArray from, IntArray to) {
        launcher.forEach(to.length(), i -> to.set(i, from.get(i)));
    }

    static void set(Launcher launcher, IntArray array, int value) {
        launcher.forEach(array.length(), i -> array.set(i, value));
    }

    /** Queues a launch that writes the array and faults, with the code in its message. */
    static void spoil(Launcher launcher, IntArray array, int code) {
        launcher.forEach(array.length(), i -> {
            array.set(i, -1);
            if (i == 0) {
                throw new IllegalStateException(FAILURE + " with " + code);
            }
        });
    }
}
