package dev.sugarcube.kernels.fft;

import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Grid;
import dev.sugarcube.kernels.fft.GroupPlan.Need;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** A GPU's engine: each group transforms a few lines, in a kernel that is compiled for their length. */
record GroupEngine(DeviceInfo info, Precision precision) implements Engine {
    /** Planning takes milliseconds. Few lengths fit a group, and an entry is small and holds nothing of a device. */
    private static final Map<Need, Optional<GroupPlan>> PLANS = new ConcurrentHashMap<>();

    private static final Map<Need, Schedule> SCHEDULES = new ConcurrentHashMap<>();

    @Override
    public boolean takes(int length, boolean loadsAcross, boolean storesAcross, Extra extra) {
        return length <= GroupPlan.MAX_LENGTH
                && plan(length, loadsAcross, storesAcross, extra).isPresent();
    }

    @Override
    public int longestColumn() {
        return 1024;
    }

    @Override
    public void run(Batch batch, Extra extra) {
        GroupPlan plan = plan(batch.length(), batch.loadsAcross(), batch.storesAcross(), extra)
                .orElseThrow();
        Schedule schedule = SCHEDULES.computeIfAbsent(plan.need(), _ -> Schedule.of(plan));
        batch.on()
                .launch(
                        Grid.of(Math.ceilDiv(batch.lines(), plan.lines()), plan.groupSize())
                                .withResidentGroups(plan.residents()),
                        new GroupKernel(precision, schedule, batch.lines(), batch.source(), batch.sink(), extra));
    }

    private Optional<GroupPlan> plan(int length, boolean loadsAcross, boolean storesAcross, Extra extra) {
        return PLANS.computeIfAbsent(Need.of(info, precision, length, loadsAcross, storesAcross, extra), GroupPlan::of);
    }
}
