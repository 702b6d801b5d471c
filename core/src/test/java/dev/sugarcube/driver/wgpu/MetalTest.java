package dev.sugarcube.driver.wgpu;

import static dev.sugarcube.driver.wgpu.Rig.launch;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Adapters;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceLostException;
import dev.sugarcube.Graph;
import dev.sugarcube.IntArray;
import dev.sugarcube.Settings;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Replay;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Recording;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Vendor;
import dev.sugarcube.testing.Intercept;
import dev.sugarcube.testing.NeverHangs;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What keeps Metal from skipping work without a word. The receipts run on whichever back end is here. */
@NeverHangs
class MetalTest {
    private static Rig rig() {
        return new Rig(((WgpuAdapter) Rig.firstAdapter()).open(true));
    }

    @Test
    void groupsAreKeptToTheSizeThatEveryPipelineTakes() {
        assertThat(SafeGroups.of(true, Vendor.of(0, "Apple M1"), 1024, true)).isEqualTo(new SafeGroups(256, 32));
        assertThat(SafeGroups.of(true, Vendor.of(0, "Intel(R) UHD Graphics 630"), 1024, true))
                .isEqualTo(new SafeGroups(256, 4));
        assertThat(SafeGroups.of(false, Vendor.AMD, 1024, true)).isEqualTo(new SafeGroups(1024, 32));
        assertThat(SafeGroups.of(false, Vendor.INTEL, 1024, false)).isEqualTo(new SafeGroups(1024, 1));
    }

    @Test
    void receiptsAreReadWhileOtherThreadsSubmitSlices() {
        WgpuAdapter real = (WgpuAdapter) Rig.firstAdapter();
        Adapter asMetal = Intercept.resultOf(Adapter.class, real, "open", Backend.class, plain -> {
            plain.close();
            return real.open(true);
        });
        try (Device gpu = Adapters.open("metal", asMetal, Settings.of().with("watchdogMillis", 1));
                ExecutorService threads = Executors.newFixedThreadPool(4)) {
            IntStream.range(0, 4)
                    .mapToObj(_ -> CompletableFuture.runAsync(() -> addAndRead(gpu), threads))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    private static void addAndRead(Device gpu) {
        for (int round = 1; round <= 14; round++) {
            int times = round % 7 + 1;
            try (IntArray sums = gpu.ints(new int[1000])) {
                Runnable add = () -> gpu.forEach(sums.length(), i -> {
                    for (int pass = 0; pass < times; pass++) {
                        sums.set(i, sums.get(i) + 1);
                    }
                });
                assertThat(gpu.profile(add).launches()).isOne();
                try (Graph graph = gpu.capture(add)) {
                    graph.replay();
                }
                if (times == 1) {
                    gpu.cleanup();
                }
                assertThat(sums.toArray()).containsOnly(2 * times);
            }
        }
    }

    @Test
    void submissionsThatRunAreAcceptedWhateverTheyHold() {
        try (Rig rig = rig()) {
            Pipeline add = rig.kernel(BinaryOp.ADD);
            Span sum = rig.ints(1);
            Span copy = rig.ints(1);
            Command addOne = launch(add, sum, sum, 1);
            try (Recording hundred = rig.backend.prebuild(Collections.nCopies(100, addOne))) {
                rig.backend.submit(List.of(addOne, new Copy(sum, copy), addOne, addOne));
                rig.backend.submit(List.of());
                rig.backend.submit(List.of(new Replay(hundred)));
                rig.run(new Copy(sum, copy));
            }
            assertThat(rig.readInt(copy)).isEqualTo(103);
        }
    }

    @Test
    void aPassThatHasNotRunToItsEndLosesTheDevice() {
        try (Rig rig = rig()) {
            Pipeline add = rig.kernel(BinaryOp.ADD);
            Span count = requireNonNull(rig.backend.completionCheck()).count;
            // Taking one off leaves the count as an abandoned pass does.
            long ticket = rig.backend.submit(List.of(launch(add, count, count, -1)));
            for (int wait = 0; wait < 2; wait++) {
                assertThatThrownBy(() -> rig.backend.await(ticket, Rig.PATIENCE))
                        .isInstanceOf(DeviceLostException.class)
                        .hasMessageContaining("Metal has abandoned a submission");
            }
        }
    }
}
