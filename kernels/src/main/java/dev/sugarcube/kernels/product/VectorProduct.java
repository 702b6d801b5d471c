package dev.sugarcube.kernels.product;

import dev.sugarcube.Comptime;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.RealType;

/**
 * A matrix times each of a few vectors, at the speed at which the matrix can be read. A team of items shares each sum.
 * Neighbouring items read neighbouring runs of the matrix, whether those lie along its rows or its columns.
 *
 * @param blocks how many groups one matrix and one vector take
 */
record VectorProduct<T extends Number>(Product<T> product, Plan plan, int blocks) implements GridKernel {
    /**
     * @param width the length of a run
     * @param team how many items share a sum
     * @param teams how many of those a group has
     * @param loads how many runs an item loads before it uses any
     * @param vectorHasRuns whether the vector's elements are neighbours too
     */
    record Plan(
            @Comptime boolean isRowMajor,
            @Comptime int width,
            @Comptime int team,
            @Comptime int teams,
            @Comptime int loads,
            @Comptime boolean vectorHasRuns) {
        int rowsOfItem() {
            return isRowMajor ? 1 : width;
        }

        int termsOfRun() {
            return isRowMajor ? width : 1;
        }

        int rowsOfGroup() {
            return teams * rowsOfItem();
        }
    }

    private static final int RUN_BYTES = 16;
    private static final int GROUP_SIZE = 256;
    private static final int LOADS = 4;
    /** Enough to have a large GPU's memory busy. */
    private static final int BUSY_GROUPS = 256;
    /** Neighbours along a row read a whole line of the cache. */
    private static final int MIN_ROW_TEAM = 32;

    private static final int MIN_PART_DEPTH = 8192;

    static <T extends Number> void run(Launcher on, Product<T> product) {
        Plan plan = planFor(product, Math.min(GROUP_SIZE, on.device().info().maxGroupSize()));
        if (groups(product, plan) * plan.team() * plan.teams() > Integer.MAX_VALUE) {
            DirectProduct.run(on, product);
        } else {
            run(on, product, plan);
        }
    }

    static <T extends Number> void run(Launcher on, Product<T> product, Plan plan) {
        int blocks = Math.ceilDiv(product.rows(), plan.rowsOfGroup());
        on.launch(
                Grid.of((int) groups(product, plan), plan.team() * plan.teams()),
                new VectorProduct<>(product, plan, blocks));
    }

    /** Into how many parts to split the sums, if they are too few for a GPU. */
    static int partsFor(Product<?> product) {
        long groups = groups(product, planFor(product, GROUP_SIZE));
        return (int) Math.min(product.depth() / MIN_PART_DEPTH, 4 * BUSY_GROUPS / groups);
    }

    private static long groups(Product<?> product, Plan plan) {
        return (long) product.batches() * product.columns() * Math.ceilDiv(product.rows(), plan.rowsOfGroup());
    }

    static Plan planFor(Product<?> product, int groupSize) {
        Matrix matrix = product.a();
        boolean isRowMajor = matrix.isRowMajor();
        int widest = RUN_BYTES / matrix.elementBytes();
        int width = (isRowMajor ? matrix : matrix.transposed()).hasRunsOf(widest) ? widest : 1;
        long sums = (long) product.batches() * product.columns() * product.rows();
        int team;
        if (isRowMajor) {
            int runs = product.depth() / width;
            int forBusyDevice = powerOfTwo(4L * BUSY_GROUPS * groupSize / sums, MIN_ROW_TEAM, groupSize);
            team = Math.min(forBusyDevice, powerOfTwo(runs / 2, 1, groupSize));
        } else {
            // Two runs fill the smallest piece that memory delivers.
            int fewest = Math.min(2 * widest / width, groupSize);
            team = groupSize / powerOfTwo(Math.min(sums / BUSY_GROUPS, product.rows()) / width, fewest, groupSize);
        }
        boolean vectorHasRuns =
                isRowMajor && width > 1 && product.b().transposed().hasRunsOf(width);
        return new Plan(isRowMajor, width, team, groupSize / team, LOADS, vectorHasRuns);
    }

    private static int powerOfTwo(long wanted, int least, int most) {
        return Integer.highestOneBit((int) Math.min(Math.max(wanted, least), most));
    }

    @Override
    public void run(Item item) {
        int column = item.groupIndex() % product.columns();
        int top = item.groupIndex() / product.columns() % blocks * plan.rowsOfGroup();
        int batch = item.groupIndex() / product.columns() / blocks;
        int own = item.localIndex();
        int member = plan.isRowMajor() ? own % plan.team() : own / plan.teams();
        int first = (plan.isRowMajor() ? own / plan.team() : own % plan.teams()) * plan.rowsOfItem();
        Cells<T> sums = sum(batch, top + first, column, member);

        int together = addWithinSubgroup(item.subgroup(), sums);
        if (together == plan.team()) {
            for (@Unroll int i = 0; i < sums.length(); i++) {
                int row = top + first + i;
                if (member == 0 && row < product.rows()) {
                    product.store(sums.get(i), batch, row, column);
                }
            }
            return;
        }
        RealType<T> type = product.type();
        int parts = plan.team() / together;
        Cells<T> shared = type.shared(item, parts * plan.rowsOfGroup());
        if (member % together == 0) {
            for (@Unroll int i = 0; i < sums.length(); i++) {
                shared.set(member / together * plan.rowsOfGroup() + first + i, sums.get(i));
            }
        }
        item.barrier();
        for (int place = own; place < plan.rowsOfGroup(); place += item.groupSize()) {
            T sum = shared.get(place);
            for (int part = 1; part < parts; part++) {
                sum = type.plus(sum, shared.get(part * plan.rowsOfGroup() + place));
            }
            int row = top + place;
            if (row < product.rows()) {
                product.store(sum, batch, row, column);
            }
        }
    }

    /** One member's share of the sums from a row on. Rows past the last repeat earlier ones. */
    private Cells<T> sum(int batch, int row, int column, int member) {
        RealType<T> type = product.type();
        Matrix a = product.a();
        Matrix b = product.b();
        int firstRow = Math.min(row, product.rows() - plan.rowsOfItem());
        int aStart = product.start(a, batch) + (plan.rowsOfItem() > 1 ? firstRow : firstRow * a.rowStride());
        int bStart = product.start(b, batch) + column * b.columnStride();
        int terms = plan.termsOfRun();
        int lastRun = product.depth() / terms - 1;
        int runsOfPass = plan.team() * plan.loads();

        Cells<T> sums = type.local(plan.rowsOfItem());
        Block<T> fromMatrix = new Block<>(type, plan.loads(), plan.width());
        Block<T> fromVector = new Block<>(type, plan.loads(), terms);
        for (int pass = 0; pass <= lastRun / runsOfPass; pass++) {
            int firstRun = pass * runsOfPass + member;
            for (@Unroll int load = 0; load < plan.loads(); load++) {
                int k = Math.min(firstRun + load * plan.team(), lastRun) * terms;
                int aIndex = aStart + (terms > 1 ? k : k * a.columnStride());
                for (@Unroll int i = 0; i < plan.width(); i++) {
                    fromMatrix.row(load).set(i, type.load(a.array(), aIndex + i));
                }
                for (@Unroll int i = 0; i < terms; i++) {
                    int bIndex = plan.vectorHasRuns() ? bStart + k + i : bStart + (k + i) * b.rowStride();
                    fromVector.row(load).set(i, type.load(b.array(), bIndex));
                }
            }
            for (@Unroll int load = 0; load < plan.loads(); load++) {
                boolean exists = firstRun + load * plan.team() <= lastRun;
                add(fromMatrix.row(load), fromVector.row(load), exists, sums);
            }
        }
        return sums;
    }

    /** The choice comes after the products: round a branch, a compiler would move the loads into it and wait for each. */
    private void add(Cells<T> fromMatrix, Cells<T> fromVector, boolean exists, Cells<T> sums) {
        RealType<T> type = product.type();
        for (@Unroll int i = 0; i < sums.length(); i++) {
            T before = sums.get(i);
            T after = before;
            for (@Unroll int term = 0; term < fromVector.length(); term++) {
                after = type.fma(fromMatrix.get(i + term), fromVector.get(term), after);
            }
            sums.set(i, exists ? after : before);
        }
    }

    /** Adds up the sums of a team's members that share a subgroup, and returns how many those are. */
    private int addWithinSubgroup(Subgroup subgroup, Cells<T> sums) {
        RealType<T> type = product.type();
        int spacing = plan.isRowMajor() ? 1 : plan.teams();
        int together = Math.max(Math.min(plan.team(), subgroup.size() / spacing), 1);
        for (@Unroll int distance = 1; distance < together; distance *= 2) {
            for (@Unroll int i = 0; i < sums.length(); i++) {
                T other = type.shuffle(subgroup, sums.get(i), subgroup.lane() ^ (distance * spacing));
                sums.set(i, type.plus(sums.get(i), other));
            }
        }
        return together;
    }
}
