package dev.sugarcube.bench.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class WgpuFloorTest {
    private static final String OUTPUT = """
            Some GPU 80GB f16=1 subgroup=1
            wgpu from C, batch 32, replay: 2.00 us/kernel end to end
            wgpu from C, batch 32, launch: 8.00 us/kernel end to end
            wgpu from C, batch 128, launch: 4.00 us/kernel end to end
            result right
            """;

    @Test
    void takesTheTimeOfLaunchesInBatchesOf32() throws IOException {
        assertThat(WgpuFloor.parse(OUTPUT, WgpuFloor.Mode.LAUNCH, "Some GPU 80GB"))
                .hasValue(8e-6);
        assertThat(WgpuFloor.parse(OUTPUT, WgpuFloor.Mode.REPLAY, "Some GPU 80GB"))
                .hasValue(2e-6);
    }

    @Test
    void aTimeFromAnotherGpuDoesNotCount() throws IOException {
        assertThat(WgpuFloor.parse(OUTPUT, WgpuFloor.Mode.LAUNCH, "Some GPU")).isEmpty();
    }

    @Test
    void outputWithoutATimeIsAnError() {
        assertThatIOException()
                .isThrownBy(() -> WgpuFloor.parse("Some GPU f16=1\n", WgpuFloor.Mode.LAUNCH, "Some GPU"))
                .withMessage("wgpu_floor did not print its GPU and its time:\nSome GPU f16=1\n");
    }
}
