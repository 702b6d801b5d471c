package dev.sugarcube.compiler.emit.ptx;

import dev.sugarcube.Atomics;
import dev.sugarcube.Grid;
import dev.sugarcube.KernelCode;
import dev.sugarcube.testing.Snapshots;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The PTX of a few kernels. Making it needs no GPU. */
class PtxSnapshotTest {
    /** Without the lines, which would change with this file. */
    private static void assertEmits(String snapshot, KernelCode code) throws IOException {
        String text = code.text(KernelCode.Language.PTX)
                .replaceAll("(?m)^ *\\.(loc|file) .*\n", "")
                .replaceAll("java_PtxSnapshotTest_\\d+", "kernel");
        Snapshots.assertMatches(PtxSnapshotTest.class, snapshot + ".ptx", text);
    }

    @Test
    void saxpyMovesVectorsAndDoesNotFuse() throws IOException {
        float[] x = new float[4];
        float[] y = new float[4];
        float k = x.length;

        assertEmits("saxpy", KernelCode.of(x.length, i -> y[i] = k * x[i] + y[i]));
    }

    @Test
    void narrowElementsTravelInWords() throws IOException {
        short[] in = new short[4];
        byte[] out = new byte[4];

        assertEmits("narrow", KernelCode.of(in.length, i -> out[i] = (byte) (in[i] >>> 3)));
    }

    @Test
    void aGroupSharesMemoryAndKeepsItsOwnArraysInRegisters() throws IOException {
        int[] total = new int[1];

        assertEmits("group", KernelCode.of(Grid.of(2, 32), item -> {
            int[] shared = item.sharedInts(32);
            shared[item.localIndex()] = item.globalIndex();
            item.barrier();
            int[] own = {shared[31 - item.localIndex()], 7};
            Atomics.add(total, 0, item.subgroup().shuffle(own[0], own[1]));
        }));
    }
}
