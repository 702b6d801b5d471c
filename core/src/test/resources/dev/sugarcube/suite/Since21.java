import dev.sugarcube.Kernel1D;

/** Patterns in switches, and record patterns. */
public class Since21 {
    private sealed interface Shape {}

    private record Circle(int radius) implements Shape {}

    private record Box(float width, long height) implements Shape {}

    private record Pair(Shape first, Shape second) implements Shape {}

    private enum Mark implements Shape {
        DOT,
        LINE
    }

    private static Shape shapeOf(int x) {
        return switch (x & 7) {
            case 0, 1 -> new Circle(x);
            case 2 -> new Box(x, 3);
            case 3 -> Mark.DOT;
            case 4 -> Mark.LINE;
            case 5 -> new Pair(new Circle(x), x > 9 ? new Box(2, x) : Mark.DOT);
            default -> new Box(5, x);
        };
    }

    private static int score(Shape shape) {
        return switch (shape) {
            case Circle(int radius) when radius < 0 -> -radius;
            case Circle(int radius) -> 3 * radius;
            case Box(float width, long height) when width == 5 -> (int) (height << 4);
            case Box(float width, long height) -> (int) width;
            case Pair(Circle(var radius), Box box) -> (int) (radius * box.height());
            case Pair pair -> 77;
            case Mark.DOT -> 5;
            case Mark.LINE -> 6;
        };
    }

    public static Kernel1D sealedCases(int[] in, int[] out) {
        return i -> out[i] = score(shapeOf(in[i]));
    }

    public static Kernel1D carriedRoundALoop(int[] in, int[] out) {
        return i -> {
            Shape shape = shapeOf(in[i]);
            for (int k = 0; k < i % 4; k++) {
                switch (shape) {
                    case Circle circle when circle.radius() % 3 == 0 -> shape = Mark.LINE;
                    case Circle circle -> shape = new Box(circle.radius(), k);
                    case Mark mark when i > 20 -> {
                        continue;
                    }
                    default -> shape = new Circle(k + i);
                }
                out[i]++;
            }
            out[i] += shape instanceof Box(float width, long height) ? (int) (width + height) : score(shape);
        };
    }

    public static Kernel1D nullsAndConstants(int[] in, int[] out) {
        return i -> {
            Integer boxed = i % 5 == 0 ? null : in[i];
            Mark mark = i % 7 == 0 ? null : Mark.values()[i & 1];
            int first = switch (boxed) {
                case null -> -1;
                case 1, 2 -> 7;
                case Integer large when large > 20 -> 8;
                default -> 9;
            };
            int second = switch (mark) {
                case null -> 1;
                case DOT -> 2;
                case Mark other when in[i] > 4 -> 3;
                case Mark other -> 4;
            };
            out[i] = 10 * first + second;
        };
    }
}
