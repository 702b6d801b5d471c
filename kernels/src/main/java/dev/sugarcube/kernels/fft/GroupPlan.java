package dev.sugarcube.kernels.fft;

import dev.sugarcube.DeviceInfo;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a group transforms its lines.
 *
 * @param radices of its passes
 * @param items how many share a line
 */
record GroupPlan(Need need, List<Integer> radices, int items, int lines) {
    /** What a plan depends on. */
    record Need(
            int length,
            Precision precision,
            boolean loadsAcross,
            boolean storesAcross,
            boolean convolves,
            boolean unpacks,
            int maxGroupSize,
            int maxSharedBytes) {
        static Need of(
                DeviceInfo info,
                Precision precision,
                int length,
                boolean loadsAcross,
                boolean storesAcross,
                Extra extra) {
            return new Need(
                    length,
                    precision,
                    loadsAcross,
                    storesAcross,
                    extra instanceof Extra.Convolve,
                    extra instanceof Extra.Unpack,
                    info.maxGroupSize(),
                    info.maxSharedBytes());
        }

        /** The registers of a point's part. */
        int words() {
            return precision.type().words();
        }

        boolean isAcross() {
            return loadsAcross || storesAcross;
        }
    }

    /** No group holds more. */
    static final int MAX_LENGTH = 16_384;

    /** Of a multiprocessor. */
    private static final int REGISTERS = 65_536;

    private static final int WARP = 32;
    private static final int MIN_GROUP_SIZE = 128;

    /** The floats' points that a group holds, unless its lines need more. */
    private static final int USUAL_POINTS = 8192;

    /** An item with up to so many floats' points leaves room for enough others to hide its waits. */
    private static final int FEW_POINTS = 20;

    /** A GPU reads and writes sectors of so many floats' points, and does best with as many sectors in a row. */
    private static final int SECTOR = 4;

    /** The cheapest, if a group can hold a line. */
    static Optional<GroupPlan> of(Need need) {
        List<List<Integer>> choices = new ArrayList<>();
        factorize(need.length, Butterfly.MAX_SIZE, List.of(), choices);
        GroupPlan best = null;
        for (List<Integer> radices : choices) {
            for (int radix : radices) {
                for (int rounds = 1; rounds <= 4; rounds++) {
                    GroupPlan plan = fit(need, radices, Math.ceilDiv(need.length / radix, rounds));
                    if (plan != null && (best == null || plan.cost() < best.cost())) {
                        best = plan;
                    }
                }
            }
        }
        return Optional.ofNullable(best).map(GroupPlan::ordered);
    }

    /** The first pass loads, and so should have the fewest idle items. Among equals it takes the largest radix, as it has no twiddles. */
    private GroupPlan ordered() {
        return new GroupPlan(
                need,
                radices.stream()
                        .sorted(Comparator.comparingInt(radix -> radix * rounds(radix)))
                        .toList(),
                items,
                lines);
    }

    /** Adds each list of falling radices, but for those with a long row of twos and threes. */
    private static void factorize(int rest, int largest, List<Integer> chosen, List<List<Integer>> choices) {
        if (rest == 1) {
            choices.add(chosen.isEmpty() ? List.of(1) : chosen);
        }
        for (int radix = Math.min(largest, rest); radix > 1; radix--) {
            if (rest % radix == 0 && (radix > 3 || rest <= 9)) {
                List<Integer> more = new ArrayList<>(chosen);
                more.add(radix);
                factorize(rest / radix, radix, more, choices);
            }
        }
    }

    /** With as many lines as suit the device, if any number does. */
    private static @Nullable GroupPlan fit(Need need, List<Integer> radices, int items) {
        int least = need.isAcross() ? SECTOR / need.words() : 1;
        for (int lines = need.isAcross() ? linesAcross(need, items) : linesAlong(items); lines >= least; lines /= 2) {
            GroupPlan plan = new GroupPlan(need, radices, items, lines);
            if (plan.fits()) {
                return plan;
            }
        }
        return null;
    }

    private static int linesAcross(Need need, int items) {
        int lines =
                Math.clamp(Integer.highestOneBit(USUAL_POINTS / need.length), SECTOR, SECTOR * SECTOR) / need.words();
        while (lines * items < MIN_GROUP_SIZE) {
            lines *= 2;
        }
        return lines;
    }

    /** The fewest that fill most of the last warp. */
    private static int linesAlong(int items) {
        int lines = Math.ceilDiv(MIN_GROUP_SIZE * 3 / 4, items);
        while (lines * items < 0.75 * roundUp(lines * items, WARP)
                || (WARP % items == 0 && lines * items < MIN_GROUP_SIZE)) {
            lines++;
        }
        return lines;
    }

    private static int roundUp(int number, int multiple) {
        return Math.ceilDiv(number, multiple) * multiple;
    }

    private boolean fits() {
        int points = points();
        // An exchange in halves saves a launch, but would slow the columns of a matrix by more than that.
        boolean canHalve = !need.isAcross() && !need.unpacks && radices.stream().allMatch(radix -> radix % 2 == 0);
        return (points * need.words() <= Butterfly.MAX_SIZE || points == Factors.least(points))
                && points <= Butterfly.MAX_SIZE
                && groupSize() <= need.maxGroupSize
                && roundUp(groupSize(), 4 * WARP) * registers() <= REGISTERS
                && partBytes() / (canHalve ? 2 : 1) * 17 / 16 <= need.maxSharedBytes;
    }

    int groupSize() {
        return items * lines;
    }

    /** Of one part of all the group's points. */
    int partBytes() {
        return lines * need.length * need.precision.type().bytes();
    }

    /** As many as the registers allow. Left alone, CUDA's compiler gives each item more than it gains by. */
    int residents() {
        return Math.max(REGISTERS / (roundUp(groupSize(), WARP) * registers()), 1);
    }

    /** What an item needs so as not to spill. */
    private int registers() {
        int words = points() * need.words();
        int addresses = need.isAcross() || need.convolves ? 16 : 0;
        int plain = words > FEW_POINTS ? 2 * words + 32 + addresses : words > 10 ? 64 : 40 + addresses;
        return roundUp(plain + (need.unpacks ? words : 0), 8);
    }

    /** How many butterflies of a radix an item does. */
    private int rounds(int radix) {
        return Math.ceilDiv(need.length / radix, items);
    }

    /** The most that an item holds. */
    private int points() {
        int most = 0;
        for (int radix : radices) {
            most = Math.max(most, radix * rounds(radix));
        }
        return most;
    }

    /** About the instructions for a line, and more for what keeps a GPU from its memory's speed. */
    private double cost() {
        double cost = 0;
        for (int radix : radices) {
            cost += items * rounds(radix) * (radix * (12 + 2.5 * Math.log(radix) / Math.log(2)) + 20);
        }
        // Long columns would need too large a group otherwise.
        boolean isLongColumn = need.isAcross() && need.length * need.words() >= 1024;
        double crowding = points() * need.words() <= FEW_POINTS ? 1 : isLongColumn ? 1.15 : 1.45;
        boolean isNarrow =
                !(need.loadsAcross && need.storesAcross) && items * need.words() < SECTOR && need.length >= 2 * SECTOR;
        return cost * crowding * (groupSize() > 512 ? 1.2 : 1) * (isNarrow ? 3 : 1);
    }
}
