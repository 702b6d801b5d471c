package dev.sugarcube.testing;

import dev.sugarcube.compiler.lower.groups.GridSlices;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Groups;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What a dispatch's last scalars say on a device with a watchdog. A GPU's code reads them by {@link GridSlices}. */
record FakeSlice(long first, long count, long runMask, long stride, long lineMask, int x, int y, int z) {
    /** Null for a dispatch of the whole grid. */
    static @Nullable FakeSlice of(Dispatch dispatch) {
        long[] all = dispatch.scalars();
        long[] own = Arrays.copyOfRange(all, all.length - GridSlices.SCALARS, all.length);
        return own[1] == 0
                ? null
                : new FakeSlice(own[0], own[1], own[2], own[3], own[4], (int) own[5], (int) own[6], (int) own[7]);
    }

    /** The indices of the groups that a dispatch runs. An indirect grid that has not been cut counts as one. */
    static LongStream groupsOf(Dispatch dispatch) {
        FakeSlice slice = of(dispatch);
        return slice != null
                ? slice.groups()
                : LongStream.range(
                        0, dispatch.groups() instanceof Groups.Counted(int x, int y, int z) ? (long) x * y * z : 1);
    }

    long gridGroups() {
        return (long) x * y * z;
    }

    LongStream groups() {
        return LongStream.range(first, first + count)
                .map(place -> stride == 1 ? place : ((place & ~runMask) * stride + (place & runMask)) & lineMask)
                .filter(group -> group < gridGroups());
    }
}
