package dev.sugarcube.compiler.frontend;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Comptime;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Specialized;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.testing.CapturedLog;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

@Specialized
class ProgramsTest {
    private static final int VERSIONS = 128;

    private final int[] out = new int[1];
    private int compilations;

    /** Each plan that is tried as far as the output's length asks for its view. */
    private int looks;

    private final DeviceViews views = _ -> {
        looks++;
        return null;
    };

    private interface Node {
        int at(int x);
    }

    private record Leaf(int value) implements Node {
        @Override
        public int at(int x) {
            return x + value;
        }
    }

    private record Twice(Node operand) implements Node {
        @Override
        public int at(int x) {
            return 2 * operand.at(x);
        }
    }

    private record Negated(Node operand) implements Node {
        @Override
        public int at(int x) {
            return -operand.at(x);
        }
    }

    private static Kernel1D ofTree(int[] out, int number) {
        Node tree = new Leaf(number);
        for (int rest = number + 1; rest > 1; rest /= 2) {
            tree = rest % 2 == 0 ? new Twice(tree) : new Negated(tree);
        }
        Node root = tree;
        return i -> out[i] = root.at(i);
    }

    private static Kernel1D ofConstant(int[] out, @Comptime int value) {
        return i -> {
            out[i] = 0;
            out[i] += value;
        };
    }

    private static Kernel1D ofTable(int[] out, @Comptime int[] table) {
        return i -> out[i] = table[i & 1];
    }

    private Programs<Integer> programs(long maxBytes) {
        return new Programs<>(views, _ -> compilations++, maxBytes);
    }

    @Test
    void manyVersionsAreCompiledOnceAndFoundWithoutASearch() {
        for (IntFunction<Kernel1D> kernel : List.<IntFunction<Kernel1D>>of(
                number -> ofTree(out, number),
                number -> ofConstant(out, number),
                number -> ofTable(out, new int[] {number / 8, number % 8}))) {
            Programs<Integer> programs = programs(Long.MAX_VALUE);
            compilations = 0;
            for (int number = 0; number < VERSIONS; number++) {
                programs.bind(kernel.apply(number), Shape.LINE);
            }
            for (int number = 0; number < VERSIONS; number++) {
                looks = 0;
                assertThat(programs.bind(kernel.apply(number), Shape.LINE).program())
                        .isEqualTo(number);
                assertThat(looks).isLessThan(8);
            }
        }
    }

    private sealed interface Piece {
        int size();
    }

    private record Rod(int size) implements Piece {}

    private record Gap(int size) implements Piece {}

    /** The more there are, the more classes they have, and then a null. */
    private static Piece[] pieces(int count) {
        Piece[] pieces = new Piece[count];
        Arrays.setAll(pieces, i -> i == 90 ? null : i < 5 ? new Rod(i) : new Gap(i));
        return pieces;
    }

    private int compilationsOverSizes(Function<Piece[], Kernel1D> kernel) {
        Programs<Integer> programs = programs(Long.MAX_VALUE);
        compilations = 0;
        for (int size : new int[] {3, 0, 4, 1, 20, 100_000, 64, 65}) {
            programs.bind(kernel.apply(pieces(size)), Shape.LINE);
        }
        return compilations;
    }

    @Test
    void packedDataOfAnySizeTakesOneVersion() {
        assertThat(compilationsOverSizes(pieces -> i -> pieces[i] = new Rod(pieces[i].size() + 1)))
                .isOne();
    }

    @Test
    void aVersionForMoreClassesTakesThePlaceOfOneForFewer() {
        Programs<Integer> programs = programs(Long.MAX_VALUE);
        int[] sums = out;
        Function<Node[], Kernel1D> kernel = nodes -> i -> sums[i] = nodes[i] instanceof Leaf leaf ? leaf.value : 0;
        Node leaf = new Leaf(1);

        programs.bind(kernel.apply(new Node[] {leaf}), Shape.LINE);
        programs.bind(kernel.apply(new Node[] {new Twice(leaf)}), Shape.LINE);

        assertThat(programs.bind(kernel.apply(new Node[] {leaf}), Shape.LINE).program())
                .isOne();
    }

    @Test
    void manyShortArraysArePackedTogether() {
        Programs<Integer> programs = programs(Long.MAX_VALUE);
        int[] sums = out;
        for (int size : new int[] {50, 40}) {
            Node[][] grid = new Node[size][size];
            Arrays.stream(grid).forEach(row -> Arrays.setAll(row, k -> new Twice(new Leaf(k))));
            Kernel1D kernel = i -> sums[i] = grid[i / 50][i % 50].at(i);

            assertThat(programs.bind(kernel, Shape.LINE).program()).isZero();
        }
    }

    @Test
    void aShortArrayIsSpecializedOnUntilItsLengthChanges() {
        int[] sums = out;
        assertThat(compilationsOverSizes(pieces -> i -> {
                    for (Piece piece : pieces) {
                        sums[i] += piece.size();
                    }
                }))
                .isEqualTo(2);
    }

    @Test
    void whenMemoryIsShortTheLeastUsedGoAndASpecializedKernelWarns() {
        Programs<Integer> programs = programs(0);
        try (CapturedLog log = CapturedLog.start()) {
            for (int value = 0; value < 90; value++) {
                programs.bind(ofConstant(out, value), Shape.LINE);
                assertThat(programs.bind(ofConstant(out, 0), Shape.LINE).program())
                        .isZero();
            }

            assertThat(programs.bind(ofConstant(out, 1), Shape.LINE).program()).isEqualTo(90);
            assertThat(log.containing("has been compiled"))
                    .singleElement()
                    .asString()
                    .contains("81 times");
        }
    }
}
