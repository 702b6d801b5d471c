package dev.sugarcube.kernels.sort;

import dev.sugarcube.Atomics;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Divisor;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.types.ElementType;

/**
 * Keeps of each tile the {@code k} entries that a sort would put first, in the order that they have. A group holds its
 * tile's codes, and narrows down the last that it keeps by a histogram of one digit after another.
 *
 * @param out has {@code k} places for each tile, or fewer for a last tile that is shorter
 * @param tiles how many each line has
 */
record TileSelect<K extends Number>(
        ElementType<K> bits, KeyOrder order, Entries in, Entries out, int k, Tiling tiling, Divisor tiles)
        implements GridKernel {
    /** An int has two halves, of which the low is about sure entries and the high about tied ones. */
    private static final int HALF = Short.SIZE;

    private static final int HALF_MASK = (1 << HALF) - 1;
    private static final int DIGIT_MASK = (1 << Byte.SIZE) - 1;

    /** All codes below a range are kept, and the first {@code ties} in it. The range has {@code 1 << shift} codes. */
    private record Cut<K>(K least, int shift, int ties) {}

    @Override
    public void run(Item item) {
        int line = tiles.quotient(item.groupIndex());
        int tile = tiles.remainder(item.groupIndex());
        int start = tile * tiling.length();
        int wanted = Math.min(k, in.length() - start);
        Striping shares = tiling.wide();
        // The padding comes after all keys, and loses its ties with them.
        Registers<K> codes = shares.load(
                in.keys().lines().get(line),
                start,
                item.localIndex(),
                bits.cast(order.code(order.lastKey())),
                (index, _) -> bits.cast(order.codeAt(in.keys().array(), index)));
        GroupSum sum = new GroupSum(item);
        Cut<K> cut = findCut(item, sum, codes, wanted);

        // Few are kept, so they only leave marks, which the items then take in order.
        int[] marks = item.sharedInts(item.groupSize());
        K greatest = bits.plus(plusShifted(cut.least(), 1, cut.shift()), bits.cast(-1));
        for (@Unroll int slot = 0; slot < codes.count(); slot++) {
            if (!bits.isLess(greatest, codes.get(slot))) {
                int position = item.localIndex() * shares.runLength() + shares.ahead(slot);
                int mark = bits.isLess(codes.get(slot), cut.least()) ? 1 : 1 << HALF;
                Atomics.or(marks, position / tiling.slots(), mark << (position % tiling.slots()));
            }
        }
        item.barrier();
        int sure = marks[item.localIndex()] & HALF_MASK;
        int tied = marks[item.localIndex()] >>> HALF;
        int before = sum.before(Integer.bitCount(sure) + (Integer.bitCount(tied) << HALF));
        int ties = before >>> HALF;
        int place = tile * k + (before & HALF_MASK) + Math.min(ties, cut.ties());
        for (int left = ties < cut.ties() ? sure | tied : sure; left != 0; left &= left - 1) {
            int slot = Integer.numberOfTrailingZeros(left);
            if ((sure >>> slot & 1) != 0 || ties++ < cut.ties()) {
                out.get(line).copy(place++, in.get(line), start + item.localIndex() * tiling.slots() + slot);
            }
        }
    }

    private Cut<K> findCut(Item item, GroupSum sum, Registers<K> codes, int wanted) {
        int[] tally = item.sharedInts(tiling.radix());
        int[] choice = item.sharedInts(1);
        int width = order.type().bits();
        K least = plusShifted(bits.zero(), -1, width - 1);
        int ties = wanted;
        for (int shift = (width - 1) / tiling.digitBits() * tiling.digitBits(); ; shift -= tiling.digitBits()) {
            for (@Unroll int slot = 0; slot < codes.count(); slot++) {
                count(tally, codes.get(slot), least, shift);
            }
            item.barrier();
            int count = tally[item.localIndex()];
            tally[item.localIndex()] = 0;
            int left = ties - sum.before(count);
            if (left > 0 && left <= count) {
                choice[0] = item.localIndex() | (left == count ? 1 << Byte.SIZE : 0) | left << HALF;
            }
            item.barrier();
            int chosen = item.broadcast(choice[0], 0);
            least = plusShifted(least, chosen & DIGIT_MASK, shift);
            ties = chosen >>> HALF;
            // Once all of a range is kept, its order is of no matter.
            if (shift == 0 || (chosen & (1 << Byte.SIZE)) != 0) {
                return new Cut<>(least, shift, ties);
            }
        }
    }

    /** Counts a code by its digit, if it lies in the range that is left. */
    private void count(int[] tally, K code, K least, int shift) {
        if (code instanceof Long) {
            long digit = (code.longValue() - least.longValue()) >>> shift;
            if ((digit & -tiling.radix()) == 0) {
                Atomics.add(tally, (int) digit, 1);
            }
        } else {
            int digit = (code.intValue() - least.intValue()) >>> shift;
            if ((digit & -tiling.radix()) == 0) {
                Atomics.add(tally, digit, 1);
            }
        }
    }

    private K plusShifted(K code, int digit, int shift) {
        return bits.plus(code, code instanceof Long ? bits.cast((long) digit << shift) : bits.cast(digit << shift));
    }
}
