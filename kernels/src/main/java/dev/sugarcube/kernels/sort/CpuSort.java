package dev.sugarcube.kernels.sort;

import dev.sugarcube.ByteArray;
import dev.sugarcube.DeviceArray;
import dev.sugarcube.IntArray;
import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.common.Stretches;

/**
 * A stable sample sort for a CPU. The threads deal the keys' codes into buckets that fit a core's cache, between splitters
 * that are drawn from the keys, and then {@linkplain CpuBucket sort a bucket} each. The last bucket takes the NaNs.
 *
 * @param in has no values if those are the indices
 * @param starts gets where each bucket starts in {@code dealt}, and where the last ends
 */
record CpuSort(CpuKeys in, CpuKeys dealt, IntArray starts) {
    private static final int KEYS_PER_BUCKET = 1 << 15;
    private static final int BUCKETS_PER_THREAD = 8;
    private static final int MIN_KEYS_PER_BUCKET = 1 << 11;

    /** One thread sorts so few keys sooner than several can deal them. */
    static final int MAX_UNDEALT = 1 << 14;

    /** Each stretch reads the counts of all, so there are few. */
    private static final int STRETCHES_PER_THREAD = 4;

    private static final int UNIT = 1 << 13;

    /** @param overlaps whether an output overlaps an input */
    static void sort(Launcher on, CpuKeys given, CpuKeys out, boolean overlaps) {
        int length = given.keys().length();
        int buckets = bucketsFor(on, length);
        try (Scratch scratch = new Scratch(on)) {
            DeviceArray values = given.values();
            CpuKeys spare = spareFor(out, scratch);
            CpuKeys in = overlaps ? new CpuKeys(spare.keys(), values == null ? null : spare.values()) : given;
            if (overlaps) {
                on.forEach(length, i -> in.set(i, given.bits(i), given.value(i)));
            }
            if (CpuRadix.suits(in, Stretches.threads(on))) {
                CpuRadix radix = new CpuRadix(in, spareFor(out, scratch), spare, out);
                on.forEach(1, _ -> radix.sort());
                return;
            }
            IntArray starts = scratch.ints(buckets + 1);
            CpuSort sort = new CpuSort(in, out, starts);
            if (length <= MAX_UNDEALT) {
                on.forEach(1, _ -> sort.setNaNsApart());
            } else {
                sort.deal(on, scratch, buckets);
            }
            on.forEach(buckets, bucket -> {
                CpuBucket range = new CpuBucket(out, spare, starts.get(bucket), starts.get(bucket + 1));
                if (bucket < buckets - 1) {
                    range.sort();
                }
                range.decode();
            });
        }
    }

    private static CpuKeys spareFor(CpuKeys out, Scratch scratch) {
        int length = out.keys().length();
        DeviceArray values = out.values();
        return new CpuKeys(scratch.like(out.keys(), length), values == null ? null : scratch.like(values, length));
    }

    private static int bucketsFor(Launcher on, int length) {
        int wanted = Math.max(
                length / KEYS_PER_BUCKET,
                Math.min(BUCKETS_PER_THREAD * Stretches.threads(on), length / MIN_KEYS_PER_BUCKET));
        return length <= MAX_UNDEALT ? 2 : Math.min(wanted, CpuSplitters.MAX_BUCKETS);
    }

    private void move(int index, int place) {
        dealt.set(place, in.flip(in.bits(index)), in.valueOrIndex(index));
    }

    private void setNaNsApart() {
        int length = in.keys().length();
        int place = 0;
        for (int i = 0; i < length; i++) {
            if (!in.isNaN(in.bits(i))) {
                move(i, place++);
            }
        }
        starts.set(0, 0);
        starts.set(1, place);
        starts.set(2, length);
        for (int i = 0; place < length; i++) {
            if (in.isNaN(in.bits(i))) {
                move(i, place++);
            }
        }
    }

    private void deal(Launcher on, Scratch scratch, int buckets) {
        int length = in.keys().length();
        Stretches stretches = Stretches.atMost(STRETCHES_PER_THREAD * Stretches.threads(on), length, UNIT);
        Deal deal = new Deal(
                this, buckets, stretches, scratch.bytes(length), scratch.ints((long) stretches.count() * buckets));
        CpuSplitters splitters = CpuSplitters.draw(on, scratch, in, buckets);
        on.forEach(stretches.count(), stretch -> deal.classify(stretch, splitters));
        on.forEach(stretches.count(), deal::scatter);
    }

    /**
     * @param destinations each key's bucket
     * @param counts how many keys each stretch has for each bucket
     */
    private record Deal(CpuSort sort, int buckets, Stretches stretches, ByteArray destinations, IntArray counts) {
        private void classify(int stretch, CpuSplitters splitters) {
            CpuSplitters.Finder finder = splitters.finder();
            int start = stretches.start(stretch);
            int end = start + stretches.length(stretch);
            for (int i = start; i < end; i++) {
                destinations.set(i, (byte) finder.bucketOf(sort.in.bits(i)));
            }
            int[] tallies = new int[CpuSplitters.MAX_BUCKETS];
            for (int i = start; i < end; i++) {
                tallies[Byte.toUnsignedInt(destinations.get(i))]++;
            }
            for (int bucket = 0; bucket < buckets; bucket++) {
                counts.set(stretch * buckets + bucket, tallies[bucket]);
            }
        }

        private void scatter(int stretch) {
            int[] places = new int[CpuSplitters.MAX_BUCKETS];
            int total = 0;
            for (int bucket = 0; bucket < buckets; bucket++) {
                for (int other = 0; other < stretches.count(); other++) {
                    if (other == stretch) {
                        places[bucket] = total;
                    }
                    total += counts.get(other * buckets + bucket);
                }
            }
            if (stretch == 0) {
                for (int bucket = 0; bucket < buckets; bucket++) {
                    sort.starts.set(bucket, places[bucket]);
                }
                sort.starts.set(buckets, total);
            }
            int start = stretches.start(stretch);
            int end = start + stretches.length(stretch);
            for (int i = start; i < end; i++) {
                sort.move(i, places[Byte.toUnsignedInt(destinations.get(i))]++);
            }
        }
    }
}
