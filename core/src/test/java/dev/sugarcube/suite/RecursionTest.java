package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFault;
import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.Diagnostics.nextLine;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Recursion whose depth is known only as the kernel runs, and recursion over captured objects. */
@SoftwareGpus("vulkan")
class RecursionTest {
    private final int[] xs = IntStream.range(-6, 14).toArray();

    private void assertAgrees(Device device, IntUnaryOperator function) {
        assertSameAsJava(device, new int[xs.length], out -> i -> out[i] = function.applyAsInt(xs[i]), xs);
    }

    private String irOf(IntUnaryOperator function) {
        return KernelCode.of(xs.length, i -> xs[i] = function.applyAsInt(xs[i])).ir();
    }

    private static float square(float x) {
        return x < 0 ? -square(-x) : x * x;
    }

    private static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    private static int ackermann(int m, int n) {
        return m == 0 ? n + 1 : n == 0 ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1));
    }

    private static long mixed(long a, float b, boolean flag, int n) {
        return n <= 0 ? a : mixed(a * -0x1_2345_6789L, b / 2, !flag, n - 1) + (flag ? a : (long) b);
    }

    private static boolean isEven(int n) {
        return n == 0 || isOdd(n - 1);
    }

    private static boolean isOdd(int n) {
        return n != 0 && isEven(n - 1);
    }

    @OnEveryDevice
    void numbersOfEveryTypeOutliveACall(Device device) {
        assertAgrees(device, x -> (int) square(x) + 1000 * fibonacci(x));
        assertAgrees(device, x -> ackermann(2 + (x & 1), x & 1) + Long.hashCode(mixed(x, 1000, x > 3, x)));
    }

    private static int gcd(int a, int b) {
        return b == 0 ? a : gcd(b, a % b);
    }

    private static int ping(int n, int sum) {
        return n <= 0 ? sum : pong(n - 1, sum + n);
    }

    private static int pong(int n, int sum) {
        return (n & 1) == 0 ? ping(n, sum ^ 5) : ping(n - 1, sum * 3);
    }

    @OnEveryDevice
    void tailCallsNeedNoStack(Device device) {
        assertAgrees(device, x -> gcd(x * 91, 1001) + ping(x * 250, 0) + (isEven(x * x * 29) ? 1 << 30 : 0));

        assertThat(irOf(x -> ping(x, 0))).contains("loop").doesNotContain("2048");
        assertThat(irOf(RecursionTest::fibonacci)).contains("2048");
    }

    private static int sumTo(int n) {
        return n == 0 ? 0 : n + sumTo(n - 1);
    }

    @OnEveryDevice
    void theStackHoldsWhatItsFaultStates(Device device) {
        int[] depth = {2048};
        String line = nextLine();
        Kernel1D kernel = i -> depth[i] = sumTo(depth[i]);

        device.forEach(1, kernel);
        assertThat(depth).containsExactly(2048 * 2049 / 2);
        depth[0] = 2049;
        assertFault(() -> device.forEach(1, kernel), "too deep", "8192 bytes holds 2048", "sumTo", line);
        depth[0] = -1;
        assertThatThrownBy(() -> device.forEach(1, kernel))
                .cause()
                .isInstanceOf(StackOverflowError.class)
                .hasMessage(null);
    }

    @SuppressWarnings("InfiniteRecursion")
    private static int endless(int n) {
        return endless(n + 1);
    }

    @Test
    void anEndlessTailCallFaultsAsInJava() {
        try (Device device = Sugarcube.open("cpu")) {
            assertFault(() -> device.forEach(1, i -> xs[i] = endless(i)), "16777216 tail calls", "endless");
        }
    }

    private static int queens(int[] columns, int row, int size) {
        if (row == size) {
            return 1;
        }
        int count = 0;
        search:
        for (int column = 0; column < size; column++) {
            for (int above = 0; above < row; above++) {
                if (columns[above] == column || Math.abs(columns[above] - column) == row - above) {
                    continue search;
                }
            }
            columns[row] = column;
            count += queens(columns, row + 1, size);
        }
        return count;
    }

    private static void quicksort(int[] values, int low, int high) {
        if (low < high) {
            int split = low;
            for (int k = low; k <= high; k++) {
                if (k == high || values[k] < values[high]) {
                    int moved = values[k];
                    values[k] = values[split];
                    values[split++] = moved;
                }
            }
            quicksort(values, low, split - 2);
            quicksort(values, split, high);
        }
    }

    @OnEveryDevice
    void callsInLoopsShareAnArray(Device device) {
        assertAgrees(device, x -> queens(new int[8], 0, Math.abs(x) % 7));
        assertAgrees(device, x -> {
            int[] values = {x, 7, -x, 3, x * x, 0, x % 3};
            quicksort(values, 0, values.length - 1);
            return values[1] + 100 * values[3] + 10_000 * values[5];
        });
    }

    private record Pair(int first, long second) {}

    private static final class Tally {
        int moves;

        @Nullable
        Pair last;
    }

    private static Pair walk(Pair from, int n) {
        if (n <= 0) {
            return from;
        }
        Pair inner = walk(new Pair(from.first() + n, from.second() * 3), n - 1);
        return n % 3 == 0 ? inner : new Pair(inner.first() ^ from.first(), inner.second() - n);
    }

    private static void hanoi(Tally tally, int discs, int from, int to) {
        if (discs > 0) {
            hanoi(tally, discs - 1, from, 3 - from - to);
            tally.moves = tally.moves * 3 + to;
            tally.last = new Pair(from, discs);
            hanoi(tally, discs - 1, 3 - from - to, to);
        }
    }

    private static int[] doubling(int n) {
        if (n <= 0) {
            return new int[] {0, 1};
        }
        int[] own = {n, -n};
        int[] half = doubling(n / 2);
        return new int[] {half[1] * 2 + own[n & 1], half[0] - half[1]};
    }

    private static void lend(Tally tally, int[] marks, int n) {
        tally.moves += n;
        marks[n & 1]++;
        if (n > 0) {
            Tally inner = new Tally();
            int[] copy = marks.clone();
            lend(n % 3 == 0 ? tally : inner, copy, n - 1);
            tally.moves = tally.moves * 5 + inner.moves + copy[0] - marks[1];
        }
    }

    @OnEveryDevice
    void objectsAndArraysCrossCalls(Device device) {
        assertAgrees(device, x -> walk(new Pair(x, 1), x).hashCode() + doubling(x * 9)[0]);
        assertAgrees(device, x -> {
            Tally tally = new Tally();
            hanoi(tally, x % 6, 0, 2);
            lend(tally, new int[2], x);
            return tally.moves + (tally.last == null ? -1 : tally.last.first());
        });
    }

    private static final class Vec {
        int x;

        Vec(int x) {
            this.x = x;
        }
    }

    private static Vec accumulate(Vec sum, int n) {
        return n <= 0 ? sum : accumulate(new Vec(sum.x * 2 + n), n - 1);
    }

    @OnEveryDevice
    void fieldsThatNothingChangesNeedNotBeFinal(Device device) {
        assertAgrees(device, x -> accumulate(new Vec(x), x).x);
    }

    private static int descend(Tally tally, int n) {
        if (n == 4) {
            throw new IllegalStateException("four");
        }
        try {
            return n < -3 ? n : 60 / n + descend(tally, n - 2);
        } catch (ArithmeticException e) {
            if (n < 2) {
                throw e;
            }
            return -n;
        } finally {
            tally.moves = tally.moves * 3 + n;
        }
    }

    @OnEveryDevice
    void anExceptionUnwindsToItsHandler(Device device) {
        assertAgrees(device, x -> {
            Tally tally = new Tally();
            try {
                return descend(tally, x) + tally.moves;
            } catch (RuntimeException e) {
                return e instanceof IllegalStateException ? -tally.moves : 1_000_000;
            }
        });

        assertThatThrownBy(() -> device.forEach(1, i -> xs[i] = descend(new Tally(), 8 + i)))
                .cause()
                .isInstanceOf(IllegalStateException.class)
                .hasMessage("four");
    }

    private record Link(int value, @Nullable Link next) {}

    private static @Nullable Link list(int n) {
        return n <= 0 ? null : new Link(n, list(n - 1));
    }

    private static Tally same(Tally tally, int n) {
        tally.moves++;
        return n <= 0 ? tally : same(new Tally(), n - 1);
    }

    @Test
    void whatCannotBeCopiedIsRefused() {
        assertRefused(() -> irOf(x -> list(x) == null ? 0 : 1), "growing number of objects");
        assertRefused(
                () -> irOf(x -> same(new Tally(), x).moves),
                "second reference to a mutable Tally",
                "RecursionTest.same");
    }

    private interface Node {
        int of(int x);
    }

    private record Input() implements Node {
        @Override
        public int of(int x) {
            return x;
        }
    }

    private record Sum(Node left, Node right) implements Node {
        @Override
        public int of(int x) {
            return left.of(x) + 3 * right.of(x ^ 1);
        }
    }

    private record Threshold(int limit, Node below, Node above) implements Node {
        @Override
        public int of(int x) {
            return x < limit ? below.of(x) : above.of(x) + 1;
        }
    }

    private static Node sums(int levels) {
        Node leaf = new Input();
        Node sums = leaf;
        for (int level = 0; level < levels; level++) {
            sums = level % 50 == 0 ? new Sum(leaf, sums) : new Sum(sums, leaf);
        }
        return sums;
    }

    @Test
    void aTreeOfArithmeticThatIsThousandsDeepIsStraightCode() {
        assertThat(irOf(sums(2500)::of)).doesNotContain("loop").hasSizeGreaterThan(2500 * 20);
    }

    @OnEveryDevice
    void aCapturedTreeMayBeDeep(Device device) {
        Node leaf = new Input();
        Node decisions = leaf;
        for (int level = 0; level < 90; level++) {
            decisions = new Threshold(12 - level / 5, leaf, decisions);
        }

        assertAgrees(device, sums(Breadth.isFull(device) ? 2500 : 150)::of);
        assertAgrees(device, decisions::of);
    }

    private record Branch(int weight, List<Node> children) implements Node {
        @Override
        public int of(int x) {
            int total = weight;
            for (Node child : children) {
                total = total * 3 + child.of(x + 1);
            }
            return total;
        }
    }

    @OnEveryDevice
    void aNodeMayHaveAListOfChildren(Device device) {
        Node node = new Input();
        for (int level = 0; level < 40; level++) {
            node = new Branch(level, level % 3 == 0 ? List.of(new Input(), node) : List.of(node));
        }

        assertAgrees(device, node::of);
    }

    private static Node doubled(int levels, Node last) {
        Node node = new Input();
        for (int level = 0; level < levels; level++) {
            node = new Sum(node, level == levels - 1 && last instanceof Sum ? last : node);
        }
        return node;
    }

    @OnEveryDevice
    void sharedNodesHaveOneCopyOfTheirCode(Device device) {
        Node input = new Input();

        // The second differs from the first only in which objects are the same.
        for (Node tree : List.of(doubled(10, input), doubled(10, doubled(9, input)))) {
            assertAgrees(device, tree::of);
        }
        assertThat(irOf(doubled(40, input)::of).lines().count()).isLessThan(4000);
    }

    @Test
    void aDeepTreeMayShareALargeSubtree() {
        Node shared = doubled(8, new Input());
        Node node = shared;
        for (int level = 0; level < (Breadth.isThorough() ? 1000 : 110); level++) {
            node = new Sum(shared, node);
        }

        try (Device device = Sugarcube.open("cpu")) {
            assertAgrees(device, node::of);
        }
    }

    private static final class Station {
        Station next = this;
        int fare;

        int ride(int stops) {
            return stops <= 0 ? 0 : fare - 2 * next.ride(stops - 1);
        }
    }

    @OnEveryDevice
    void aRecursionFollowsACycle(Device device) {
        Station first = new Station();
        first.next = new Station();
        first.next.next = first;
        first.fare = 3;
        assertAgrees(device, first::ride);

        first.next.next = first.next;
        first.next.fare = 7;
        assertAgrees(device, first::ride);
    }
}
