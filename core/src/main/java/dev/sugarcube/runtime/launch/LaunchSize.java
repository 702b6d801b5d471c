package dev.sugarcube.runtime.launch;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.lower.groups.GridMapping;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.runtime.cache.Executable;
import dev.sugarcube.runtime.stream.Use;
import java.util.List;

/** How many groups a launch of a known size takes, and whether it is a long one. */
final class LaunchSize {
    /** Such a launch takes longer than a submission does, so a device should not stand idle while it waits for a batch. */
    private static final long LARGE_ITEMS = 1 << 24;

    /** The same goes for fewer items that loop over large arrays. */
    private static final long LOOPING_ITEMS = 1 << 14;

    private static final long LARGE_BYTES = 1 << 25;

    private LaunchSize() {}

    static long items(long[] scalars) {
        return scalars[Scalar.WIDTH.index()] * scalars[Scalar.HEIGHT.index()];
    }

    /** The uses are in the order of the variant's effects. */
    static Groups.Counted groups(Variant variant, Executable executable, long[] scalars, Use[] uses, int most) {
        long items = items(scalars);
        Shape shape = variant.kernel().shape();
        if (shape.counts() == Shape.Counts.AXES) {
            int x = (int) scalars[Scalar.GRID_FIRST.index()];
            int y = (int) scalars[Scalar.GRID_SECOND.index()];
            return new Groups.Counted(x, y, (int) (items / shape.groupSize() / x / y));
        }
        long wideItems = Long.MAX_VALUE;
        for (Effect effect : executable.mapping().wide()) {
            Use use = uses[positionOf(effect.buffer(), variant.effects())];
            int size = effect.buffer().element().bytes();
            // Wherever an allocation lies, it is aligned for any access.
            boolean aligned = use.start() % ((long) GridMapping.LANES * size) == 0;
            wideItems = Math.min(wideItems, aligned ? use.bytes() / size : 0);
        }
        long groups = executable.mapping().groups(scalars, wideItems);

        long rows = executable.mapping().rows(scalars, groups, most);
        // A kernel numbers its group with an int, and the last row of groups may be padded.
        if (rows > most || groups + rows > Integer.MAX_VALUE) {
            throw new SugarcubeException("A launch of " + items + " items needs " + groups
                    + " groups: the limit is " + Math.min((long) most * most, Integer.MAX_VALUE - rows)
                    + ".\nFix: split it into several launches.");
        }
        return new Groups.Counted(executable.mapping().columns(scalars, groups, rows), (int) rows, 1);
    }

    private static int positionOf(Buffer buffer, List<Effect> effects) {
        int position = 0;
        while (effects.get(position).buffer().index() != buffer.index()) {
            position++;
        }
        return position;
    }

    static boolean isLarge(long items, Use[] uses) {
        if (items < LOOPING_ITEMS) {
            return false;
        }
        long bytes = 0;
        for (Use use : uses) {
            bytes += use.bytes();
        }
        return items >= LARGE_ITEMS || bytes >= LARGE_BYTES;
    }
}
