package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.bench.harness.Expected;
import dev.sugarcube.bench.harness.Samples;
import dev.sugarcube.bench.harness.Setup;
import dev.sugarcube.bench.peers.Timing;
import java.util.List;

/** Work that is bound by arithmetic, and has a twin of the same name in {@code cuda_peer.cu}. */
interface Workload {
    /** A launch on arrays that close with their device, and the outputs, which are all of one length. */
    record Prepared(Runnable launch, List<FloatArray> outputs) {}

    String id();

    /** The one number that tells both sides how much to do. */
    int size(Setup.Sizes sizes);

    String describe(int size);

    Prepared prepare(Device device, int size);

    /** What plain Java gives for an element of an output after one launch. */
    float expected(int size, int output, int index);

    /** Also launches once, and throws unless that gives plain Java's bits. */
    default Prepared prepareAndCheck(Device device, int size) {
        Prepared prepared = prepare(device, size);
        prepared.launch().run();
        check(
                Samples.of(prepared.outputs()),
                size,
                prepared.outputs().getFirst().length(),
                0);
        return prepared;
    }

    /** Throws unless the samples are plain Java's results, for outputs of the given length. */
    default void check(Samples samples, int size, int length, double tolerance) {
        for (int i = 0; i < samples.outputs().size(); i++) {
            int output = i;
            new Expected(k -> expected(size, output, Samples.indexOf(k, length)), tolerance)
                    .check(samples.outputs().get(i));
        }
    }

    default Timing timing() {
        return Timing.LONG_KERNELS;
    }

    /** How far the twin may be from plain Java, where CUDA's functions round otherwise than {@link FloatMath}'s. */
    default double peerTolerance() {
        return 0;
    }
}
