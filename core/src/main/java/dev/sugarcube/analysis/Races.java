package dev.sugarcube.analysis;

import dev.sugarcube.ir.Access;
import dev.sugarcube.ir.Buffer;
import dev.sugarcube.ir.Kernel;
import dev.sugarcube.ir.Regions;
import dev.sugarcube.ir.Scalar;
import dev.sugarcube.ir.Stmt.Store;
import dev.sugarcube.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds obvious races: several items that update one element, or that all give it values of their own. Whether several
 * items reach a store depends on the launch, so the verdict comes from trying a few of them. Anything in doubt passes.
 */
public final class Races {
    private static final int ITEMS_TRIED = 12;

    /** A store whose index is the same along one axis. */
    private record Suspect(Store store, int axis) {}

    private final Kernel kernel;
    private final List<Suspect> suspects = new ArrayList<>();

    public Races(Kernel kernel) {
        this.kernel = kernel;
        Dependence dependence = new Dependence(kernel);
        Set<Access> reads =
                new HashSet<>(kernel.accesses().stream().filter(Access::reads).toList());
        for (Store store : Regions.all(kernel.body(), Store.class)) {
            // Items that test a flag before they raise it all store the same number.
            boolean updates = reads.contains(new Access(store.memory(), store.index(), true, false))
                    && dependence.of(store.value()) != 0;
            for (int axis = Dependence.COLUMN; axis <= kernel.dimensions(); axis++) {
                if (store.memory() instanceof Buffer && isSuspect(store, updates, axis, dependence)) {
                    suspects.add(new Suspect(store, axis));
                }
            }
        }
    }

    private static boolean isSuspect(Store store, boolean updates, int axis, Dependence dependence) {
        int varying = Dependence.along(axis);
        int index = dependence.of(store.index());
        if ((index & varying) != 0) {
            return false;
        }
        int control = 0;
        for (Value guard : dependence.guardsOf(store)) {
            int mask = dependence.of(guard);
            // A test such as i == winner[0] may well pick one item, and no trial can tell.
            if ((mask & axis) != 0 && (mask & (Dependence.OPAQUE | Dependence.LOOP)) != 0) {
                return false;
            }
            control |= mask & varying;
        }
        boolean dataDecides = (control & ~axis) != 0;
        if (dataDecides) {
            return updates && (index & Dependence.LOOP) == 0;
        }
        return updates || (dependence.of(store.value()) & varying) != 0;
    }

    public boolean hasSuspects() {
        return !suspects.isEmpty();
    }

    /** A store on which two items of this launch race, or null. */
    public @Nullable Store find(long[] scalars) {
        int width = (int) scalars[Scalar.WIDTH.index()];
        int height = (int) scalars[Scalar.HEIGHT.index()];
        for (Suspect suspect : suspects) {
            boolean alongColumns = suspect.axis() == Dependence.COLUMN;
            int items = alongColumns ? width : height;
            int reaching = 0;
            for (int i = 0; i < Math.min(items, ITEMS_TRIED); i++) {
                Ranges ranges = alongColumns
                        ? Ranges.ofItem(kernel, scalars, i, height / 2)
                        : Ranges.ofItem(kernel, scalars, width / 2, i);
                if (ranges.mayReach(suspect.store()) && ++reaching == 2) {
                    return suspect.store();
                }
            }
        }
        return null;
    }
}
