package dev.sugarcube.driver.wgpu;

import static dev.sugarcube.driver.wgpu.Rig.launch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Barrier;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Recording;
import dev.sugarcube.driver.Span;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LaunchCostTest {
    @AutoClose
    private final Rig rig = new Rig();

    private final Counters counters = rig.counters;
    private final Pipeline add = rig.kernel(BinaryOp.ADD);
    private final Span sum = rig.ints(1);

    private List<Dispatch> additions(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(addend -> launch(add, sum, sum, addend))
                .toList();
    }

    @Test
    void theLaunchesOfASubmissionShareOnePassAndRunInOrder() {
        Pipeline multiply = rig.kernel(BinaryOp.MULTIPLY);

        rig.run(
                launch(add, sum, sum, 2),
                new Barrier(),
                launch(multiply, sum, sum, 5),
                new Barrier(),
                launch(add, sum, sum, 1));

        assertThat(counters.passes).isEqualTo(1);
        assertThat(rig.readInt(sum)).isEqualTo(11);
    }

    @Test
    void aPipelineOrABindGroupIsSetOnlyWhenItChanges() {
        Pipeline multiply = rig.kernel(BinaryOp.MULTIPLY);

        rig.run(
                launch(add, sum, sum, 3),
                launch(add, sum, sum, 3),
                launch(multiply, sum, sum, 3),
                launch(multiply, sum, sum, 2));

        assertThat(counters.pipelinesSet).isEqualTo(2);
        assertThat(counters.bindGroupsSet).isEqualTo(2);
        assertThat(rig.readInt(sum)).isEqualTo(36);
    }

    @Test
    void aReplayMakesAndUploadsNothingEvenAfterTheCachesAreEmptied() {
        List<Command> launches = List.of(launch(add, sum, sum, 3), launch(add, sum, sum, 4), launch(add, sum, sum, 4));
        try (Recording recording = rig.backend.prebuild(launches)) {
            rig.backend.trim();
            List<Long> made = List.of(counters.bindGroupsCreated, counters.constantsMissed, counters.queueWrites);

            rig.run(new Command.Replay(recording), new Command.Replay(recording));

            assertThat(List.of(counters.bindGroupsCreated, counters.constantsMissed, counters.queueWrites))
                    .isEqualTo(made);
            assertThat(List.of(counters.passes, counters.pipelinesSet)).containsOnly(1L);
            assertThat(rig.readInt(sum)).isEqualTo(22);
        }
    }

    @Test
    void aPassAfterACopySetsThemAgain() {
        Span copy = rig.ints(1);

        rig.run(launch(add, sum, sum, 3), new Copy(sum, copy), launch(add, sum, sum, 3));

        assertThat(counters.passes).isEqualTo(2);
        assertThat(List.of(rig.readInt(copy), rig.readInt(sum))).containsExactly(3, 6);
    }

    @Test
    void aRepeatedLaunchCreatesNoBindGroupEvenWithOtherScalarsOrSlices() {
        Span page = rig.ints(64);

        for (int i = 0; i < 63; i++) {
            rig.run(launch(add, page.slice(4L * i, 4), page.slice(4L * i + 4, 4), i));
        }

        assertThat(counters.bindGroupsCreated).isEqualTo(1);
        assertThat(rig.readInt(page.slice(4 * 63, 4))).isEqualTo(62 * 63 / 2);
    }

    @Test
    void closingAStorageDropsItsBindGroupsAndNoOthers() {
        Span other = rig.ints(1);
        rig.run(launch(add, sum, other, 1), launch(add, other, sum, 1), launch(add, sum, sum, 1));

        rig.free(other);
        rig.run(launch(add, sum, sum, 1));

        assertThat(counters.bindGroupsReleased).isEqualTo(2);
        assertThat(counters.bindGroupsCreated).isEqualTo(3);
    }

    @Test
    void bindGroupsAreBoundedAndEvictionSparesRecordedLaunches() {
        List<Span> pages = Stream.generate(() -> rig.ints(1)).limit(40).toList();
        int[] expected = new int[pages.size()];
        List<Dispatch> launches = new ArrayList<>();
        for (int in = 0; in < pages.size(); in++) {
            for (int out = 0; out < pages.size(); out++) {
                launches.add(launch(add, pages.get(in), pages.get(out), out));
                expected[out] = expected[in] + out;
            }
        }

        rig.run(launches);

        assertThat(counters.bindGroupsCreated).isEqualTo(launches.size());
        assertThat(counters.bindGroupsCreated - counters.bindGroupsReleased).isEqualTo(BindGroups.CAPACITY);
        assertThat(pages.stream().mapToInt(rig::readInt).toArray()).isEqualTo(expected);
    }

    @Test
    void knownConstantsUploadNothingEvenForAnotherKernel() {
        rig.run(launch(add, sum, sum, 7));

        rig.run(launch(add, sum, sum, 7), launch(rig.kernel(BinaryOp.MULTIPLY), sum, sum, 7));

        assertThat(counters.constantsMissed).isEqualTo(1);
        assertThat(counters.queueWrites).isEqualTo(1);
        assertThat(rig.readInt(sum)).isEqualTo(98);
    }

    @Test
    void theLeastRecentlyUsedConstantsGiveWay() {
        rig.run(additions(0, ConstantsCache.MIN_SLOTS));
        rig.run(additions(0, 1));
        rig.run(additions(-1, 0));
        long missed = counters.constantsMissed;

        rig.run(additions(0, 1));
        assertThat(counters.constantsMissed).isEqualTo(missed);
        rig.run(additions(1, 2));
        assertThat(counters.constantsMissed).isEqualTo(missed + 1);
    }

    @Test
    void aSubmissionWithMoreConstantsThanTheCacheKeepsThemAllAndWritesOnce() {
        rig.run(additions(0, 1));

        rig.run(additions(0, 2000));

        assertThat(counters.queueWrites).isEqualTo(2);
        assertThat(rig.readInt(sum)).isEqualTo(1999 * 2000 / 2);
    }

    @Test
    void reusingASlotLeavesSubmittedLaunchesTheirConstants() {
        for (int first = 0; first < 3000; first += 300) {
            rig.backend.submit(List.copyOf(additions(first, first + 300)));
        }

        assertThat(rig.readInt(sum)).isEqualTo(2999 * 3000 / 2);
    }

    @Test
    void buffersBindInOrderAndThenTheConstants() {
        Span in = rig.ints(1);
        rig.write(in, new byte[] {9, 0, 0, 0});
        String shader = """
                @group(0) @binding(0) var<storage, read_write> first: array<i32>;
                @group(0) @binding(1) var<storage, read_write> second: array<i32>;
                @group(0) @binding(2) var<uniform> scalar: i32;
                @compute @workgroup_size(1) fn main() { second[0] = first[0] * 100 + scalar; }
                """;
        Signature signature = new Signature(
                "by hand",
                List.of(new Scalar(Scalar.FIRST_CAPTURED, Type.I32)),
                List.of(new Buffer(1, Element.INT), new Buffer(2, Element.INT)),
                1,
                false);

        try (Pipeline byHand = rig.backend.load(shader.getBytes(StandardCharsets.UTF_8), signature)) {
            rig.run(launch(byHand, in, sum, 4));
        }

        assertThat(rig.readInt(sum)).isEqualTo(904);
    }
}
