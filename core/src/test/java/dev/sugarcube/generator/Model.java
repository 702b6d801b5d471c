package dev.sugarcube.generator;

import java.util.List;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The classes that random kernels make objects of. None leads back to itself, so no loop can grow a chain of them. */
public final class Model {
    /** Objects of the host, which meet the kernel's own in the same variables. */
    public static final Point ORIGIN = new Point(0, 1);

    @SuppressWarnings("MutablePublicArray") // Kernels only read it.
    public static final Point[] CORNERS = {new Point(-3, 4), new Point(5, 1L << 40)};

    public static final List<Shape> SHAPES = List.of(new Dot(4), new Segment(ORIGIN, new Point(2, 2)));

    private Model() {}

    public record Point(int x, long y) {
        public Point plus(Point other) {
            return new Point(x + other.x, y - other.y);
        }

        public Point nearer(Point other) {
            return Math.abs(x) <= Math.abs(other.x) ? this : other;
        }
    }

    public static class Cell {
        public int count;
        public byte flags;
        public Point at;
        public @Nullable Integer limit;

        public Cell(int count, Point at) {
            this.count = count;
            this.at = at;
        }

        public int add(int amount) {
            count += limit == null ? amount : Math.min(amount, limit);
            return count;
        }

        public final Cell swap(Cell other) {
            Point own = at;
            at = other.at;
            other.at = own;
            return count < other.count ? other : this;
        }
    }

    public static final class CountingCell extends Cell {
        private final int[] calls = new int[2];

        public CountingCell(int count, Point at) {
            super(count, at);
        }

        @Override
        public int add(int amount) {
            return super.add(amount) + ++calls[amount & 1];
        }
    }

    public sealed interface Shape {
        int size();
    }

    public record Dot(int size) implements Shape {}

    public record Segment(Point from, Point to) implements Shape {
        @Override
        public int size() {
            return to.x - from.x;
        }
    }

    public record Owner(Cell cell) implements Shape {
        @Override
        public int size() {
            return cell.count++;
        }
    }

    public enum Mark implements Shape {
        CROSS,
        RING,
        STAR {
            @Override
            public int size() {
                return 50;
            }
        };

        @Override
        public int size() {
            return compareTo(RING) < 0 ? 3 : 4;
        }
    }

    public static int digest(Point point) {
        return 7 * point.x + Long.hashCode(point.y);
    }

    public static int digest(Cell cell) {
        return 11 * cell.count + cell.flags + digest(cell.at);
    }

    public static int twice(IntUnaryOperator operator, int operand) {
        return operator.applyAsInt(operator.applyAsInt(operand));
    }

    public static <T> T pick(boolean first, T one, T other) {
        return first ? one : other;
    }
}
