package dev.sugarcube.kernels.fft;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.testing.Breadth;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Far more lengths have plans than kernels could be compiled for. */
class GroupPlanTest {
    @Test
    void plansKeepWithinADeviceAndEveryPrimeHasOne() {
        SplittableRandom random = new SplittableRandom(1);
        int[] lengths = IntStream.rangeClosed(1, GroupPlan.MAX_LENGTH)
                .filter(Factors::isSmooth)
                .toArray();
        int[] sharedBytes = {16_368, 32_752, 49_136, 232_432};
        for (int round = 0; round < (Breadth.isThorough() ? 20_000 : 200); round++) {
            int length = lengths[random.nextInt(random.nextBoolean() ? 32 : lengths.length)];
            int extra = random.nextInt(3);
            GroupPlan.Need need = new GroupPlan.Need(
                    length,
                    new Precision(random.nextBoolean(), true),
                    random.nextBoolean(),
                    random.nextBoolean(),
                    extra == 1,
                    extra == 2,
                    128 << random.nextInt(4),
                    sharedBytes[random.nextInt(sharedBytes.length)]);

            Optional<GroupPlan> plan = GroupPlan.of(need);

            assertThat(plan.isPresent() || length > Butterfly.MAX_PRIME || need.unpacks())
                    .as("%s has a plan", need)
                    .isTrue();
            if (plan.isPresent()) {
                Schedule schedule = Schedule.of(plan.get());
                int bytes = schedule.cells()
                        * (schedule.isPartwise() ? 1 : 2)
                        * need.precision().type().bytes();
                assertThat(bytes).as("the shared memory of %s", plan).isLessThanOrEqualTo(need.maxSharedBytes());
                assertThat(plan.get().groupSize()).as("the group of %s", plan).isLessThanOrEqualTo(need.maxGroupSize());
            }
        }
    }
}
