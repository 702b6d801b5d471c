package dev.sugarcube.kernels.product;

import dev.sugarcube.Comptime;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Float8Array;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Launcher;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.SumType;

/**
 * A matrix times each of a few vectors, at the speed at which the matrix can be read. A team of items shares each sum.
 * Neighbouring items read neighbouring runs of the matrix, whether those lie along its rows or its columns.
 *
 * @param blocks how many groups one matrix and one set of vectors take
 * @param sets how many of those the vectors make
 */
record VectorProduct<T extends Number>(Product<T> product, Plan plan, int blocks, int sets) implements GridKernel {
    /**
     * @param width the length of a run
     * @param team how many items share a sum
     * @param teams how many of those a group has
     * @param loads how many runs an item loads before it uses any
     * @param vectorHasRuns whether the vector's elements are neighbours too
     * @param vectors how many vectors meet each run
     * @param height how many rows an item takes, if runs lie along them
     */
    record Plan(
            @Comptime boolean isRowMajor,
            @Comptime int width,
            @Comptime int team,
            @Comptime int teams,
            @Comptime int loads,
            @Comptime boolean vectorHasRuns,
            @Comptime int vectors,
            @Comptime int height) {
        int rowsOfItem() {
            return isRowMajor ? height : width;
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
    private static final int MIN_PART_PASSES = 4;

    /** Fewer do not pay for the further launch. */
    private static final int MIN_PARTS = 4;

    private static final int MAX_VECTORS = 8;

    static <T extends Number> void run(Launcher on, Product<T> product) {
        Plan plan = planFor(on.device().info(), product);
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
                new VectorProduct<>(product, plan, blocks, Math.ceilDiv(product.columns(), plan.vectors())));
    }

    /** Into how many parts to split the sums, if they are too few for a GPU. */
    static int partsFor(DeviceInfo info, Product<?> product) {
        Plan plan = planFor(info, product);
        int minPartDepth = Math.min(MIN_PART_DEPTH, MIN_PART_PASSES * plan.team() * plan.loads() * plan.termsOfRun());
        long groups = groups(product, plan);
        int parts = (int) Math.min(
                product.depth() / minPartDepth, 4L * BUSY_GROUPS * GROUP_SIZE / (groups * plan.team() * plan.teams()));
        return parts < MIN_PARTS || 2 * groups > BUSY_GROUPS ? 1 : parts;
    }

    private static long groups(Product<?> product, Plan plan) {
        return product.tiles(plan.rowsOfGroup(), plan.vectors());
    }

    static Plan planFor(DeviceInfo info, Product<?> product) {
        int groupSize = Math.min(GROUP_SIZE, info.maxGroupSize());
        Matrix matrix = product.a();
        boolean isRowMajor = matrix.isRowMajor();
        int widest = RUN_BYTES / matrix.elementBytes();
        int width = (isRowMajor ? matrix : matrix.transposed()).hasRunsOf(widest) ? widest : 1;
        int fitting = info.maxSharedBytes()
                / (groupSize * (isRowMajor ? LOADS : width) * product.type().bytes());
        int vectors = powerOfTwo(2L * product.columns() - 1, 1, Math.min(MAX_VECTORS, fitting));
        // Several rows share the work of widening a vector of fp8.
        int height = isRowMajor && (vectors > 1 || product.b().array() instanceof Float8Array) ? LOADS : 1;

        long sums = product.tiles(height, vectors);
        int team;
        if (isRowMajor) {
            int runs = product.depth(0) / width;
            int forBusyDevice = powerOfTwo(4L * BUSY_GROUPS * groupSize / sums, MIN_ROW_TEAM, groupSize);
            team = Math.min(forBusyDevice, powerOfTwo(runs / 2, 1, groupSize));
        } else {
            // Two runs fill the smallest piece that memory delivers.
            int fewest = Math.min(2 * widest / width, groupSize);
            team = groupSize / powerOfTwo(Math.min(sums / BUSY_GROUPS, product.rows()) / width, fewest, groupSize);
        }

        // A group does not reach into the next matrix of a batch, so one of few rows gets a small group.
        int needed = powerOfTwo(
                2L * Math.ceilDiv(product.rows(), height) - 1,
                Math.max(info.subgroupSize() / team, 1),
                groupSize / team);
        int teams = isRowMajor ? needed : groupSize / team;
        boolean vectorHasRuns =
                isRowMajor && width > 1 && product.b().transposed().hasRunsOf(width);
        return new Plan(isRowMajor, width, team, teams, LOADS / height, vectorHasRuns, vectors, height);
    }

    private static int powerOfTwo(long wanted, int least, int most) {
        return Integer.highestOneBit((int) Math.min(Math.max(wanted, least), most));
    }

    @Override
    public void run(Item item) {
        int left = item.groupIndex() % sets * plan.vectors();
        int top = item.groupIndex() / sets % blocks * plan.rowsOfGroup();
        int batch = item.groupIndex() / sets / blocks;
        int own = item.localIndex();
        int member = plan.isRowMajor() ? own % plan.team() : own / plan.teams();
        int first = (plan.isRowMajor() ? own / plan.team() : own % plan.teams()) * plan.rowsOfItem();
        Block<T> sums = sum(batch, top + first, left, member);
        int together = Math.max(Math.min(plan.team(), item.subgroup().size() / spacing()), 1);
        for (@Unroll int vector = 0; vector < plan.vectors(); vector++) {
            addWithinSubgroup(item.subgroup(), sums.row(vector), together);
        }
        if (together == plan.team()) {
            for (@Unroll int vector = 0; vector < plan.vectors(); vector++) {
                for (@Unroll int i = 0; i < plan.rowsOfItem(); i++) {
                    if (member == 0) {
                        store(sums.row(vector).get(i), batch, top + first + i, left + vector);
                    }
                }
            }
            return;
        }
        SumType<T> type = product.type();
        int parts = plan.team() / together;
        int places = plan.vectors() * plan.rowsOfGroup();
        Cells<T> shared = type.shared(item, parts * places);
        if (member % together == 0) {
            for (@Unroll int vector = 0; vector < plan.vectors(); vector++) {
                for (@Unroll int i = 0; i < plan.rowsOfItem(); i++) {
                    shared.set(
                            member / together * places + vector * plan.rowsOfGroup() + first + i,
                            sums.row(vector).get(i));
                }
            }
        }
        item.barrier();
        for (int place = own; place < places; place += item.groupSize()) {
            T sum = shared.get(place);
            for (int part = 1; part < parts; part++) {
                sum = type.plus(sum, shared.get(part * places + place));
            }
            store(sum, batch, top + place % plan.rowsOfGroup(), left + place / plan.rowsOfGroup());
        }
    }

    private void store(T sum, int batch, int row, int column) {
        if (row < product.rows() && column < product.columns()) {
            product.store(sum, batch, row, column);
        }
    }

    /** One member's share of the sums from a row on, for each vector. Those past the last repeat earlier ones. */
    private Block<T> sum(int batch, int row, int left, int member) {
        SumType<T> type = product.type();
        Matrix a = product.a();
        Matrix b = product.b();
        Registers<Integer> aStarts =
                Registers.generate(plan.height(), line -> product.aStart(batch) + rowOffset(row + line));
        Registers<Integer> bStarts = Registers.generate(plan.vectors(), vector -> {
            int column = plan.vectors() == 1 ? left : Math.min(left + vector, product.columns() - 1);
            return product.bStart(batch) + column * b.columnStride();
        });
        int terms = plan.termsOfRun();
        int lastRun = product.depth(batch) / terms - 1;
        int runsOfPass = plan.team() * plan.loads();
        Block<T> sums = new Block<>(type, plan.vectors(), plan.rowsOfItem());
        Block<T> fromMatrix = new Block<>(type, plan.loads(), plan.height() * plan.width());
        Block<T> fromVectors = new Block<>(type, plan.loads() * plan.vectors(), terms);
        for (int pass = 0; pass <= lastRun / runsOfPass; pass++) {
            int firstRun = pass * runsOfPass + member;
            for (@Unroll int load = 0; load < plan.loads(); load++) {
                int k = Math.min(firstRun + load * plan.team(), lastRun) * terms;
                for (@Unroll int line = 0; line < plan.height(); line++) {
                    int aIndex = aStarts.get(line) + (terms > 1 ? k : k * a.columnStride());
                    for (@Unroll int i = 0; i < plan.width(); i++) {
                        fromMatrix.row(load).set(line * plan.width() + i, type.load(a.array(), aIndex + i));
                    }
                }
                for (@Unroll int vector = 0; vector < plan.vectors(); vector++) {
                    int start = bStarts.get(vector);
                    for (@Unroll int i = 0; i < terms; i++) {
                        int bIndex = plan.vectorHasRuns() ? start + k + i : start + (k + i) * b.rowStride();
                        fromVectors.row(load * plan.vectors() + vector).set(i, type.load(b.array(), bIndex));
                    }
                }
            }
            for (@Unroll int load = 0; load < plan.loads(); load++) {
                boolean exists = firstRun + load * plan.team() <= lastRun;
                for (@Unroll int vector = 0; vector < plan.vectors(); vector++) {
                    add(
                            fromMatrix.row(load),
                            fromVectors.row(load * plan.vectors() + vector),
                            exists,
                            sums.row(vector));
                }
            }
        }
        return sums;
    }

    private int rowOffset(int row) {
        return !plan.isRowMajor() && plan.width() > 1
                ? Math.min(row, product.rows() - plan.width())
                : Math.min(row, product.rows() - 1) * product.a().rowStride();
    }

    /** The choice comes after the products: round a branch, a compiler would move the loads into it and wait for each. */
    private void add(Cells<T> fromMatrix, Cells<T> fromVector, boolean exists, Cells<T> sums) {
        SumType<T> type = product.type();
        for (@Unroll int i = 0; i < sums.length(); i++) {
            T before = sums.get(i);
            T after = before;
            for (@Unroll int term = 0; term < fromVector.length(); term++) {
                after = type.fma(fromMatrix.get(i * fromVector.length() + term), fromVector.get(term), after);
            }
            sums.set(i, exists ? after : before);
        }
    }

    /** How many lanes apart a team's members are. */
    private int spacing() {
        return plan.isRowMajor() ? 1 : plan.teams();
    }

    /** Adds up the sums of so many of a team's members, which share a subgroup. */
    private void addWithinSubgroup(Subgroup subgroup, Cells<T> sums, int together) {
        SumType<T> type = product.type();
        for (@Unroll int distance = 1; distance < together; distance *= 2) {
            for (@Unroll int i = 0; i < sums.length(); i++) {
                T other = type.shuffle(subgroup, sums.get(i), subgroup.lane() ^ (distance * spacing()));
                sums.set(i, type.plus(sums.get(i), other));
            }
        }
    }
}
