package dev.sugarcube.bench.runtime;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.Graph;
import dev.sugarcube.bench.harness.Expected;

/** Tiny kernels that each depend on the last, so that their cost is all in the launch. Closed with its device. */
final class Chain {
    static final int LENGTH = 64;

    private final Device device;
    private final FloatArray a;
    private final FloatArray b;
    private int launched;

    Chain(Device device) {
        float[] indices = new float[LENGTH];
        for (int i = 0; i < LENGTH; i++) {
            indices[i] = i;
        }
        this.device = device;
        this.a = device.floats(indices);
        this.b = device.floats(LENGTH);
    }

    /** Queues so many kernels, without waiting for them. */
    void launch(int count) {
        for (int i = 0; i < count; i++, launched++) {
            if (launched % 2 == 0) {
                addOne(a, b);
            } else {
                addOne(b, a);
            }
        }
    }

    /** Captures an even number of kernels, and returns what replays them. */
    Runnable capture(int count) {
        Graph graph = device.capture(() -> launch(count));
        launched -= count;
        return () -> {
            graph.replay();
            launched += count;
        };
    }

    /** Throws unless every kernel ran, in order. A float counts exactly up to 2^24, which bounds a chain's length. */
    void check() {
        new Expected(i -> i + launched, 0).check(launched % 2 == 0 ? a : b);
    }

    private void addOne(FloatArray from, FloatArray to) {
        device.forEach(LENGTH, i -> to.set(i, from.get(i) + 1));
    }
}
