import dev.sugarcube.Comptime;
import dev.sugarcube.Kernel1D;

/** Records, sealed types, switch expressions and type patterns. */
public class Since17 {
    private sealed interface Term permits Literal, Sum {}

    private record Literal(int value) implements Term {
        Literal {
            value &= 1023;
        }
    }

    private record Sum(Literal left, long right) implements Term {}

    private record Power(@Comptime int exponent) {
        int of(int base) {
            return exponent == 0 ? 1 : base * new Power(exponent - 1).of(base);
        }
    }

    private enum Parity {
        EVEN,
        ODD
    }

    public static Kernel1D records(int[] in, int[] out) {
        var cube = new Power(3);
        return i -> {
            Term term = new Literal(in[i]);
            for (int k = 0; k < i % 4; k++) {
                term = term instanceof Literal literal && literal.value() > 9 ? new Sum(literal, k) : new Literal(k + i);
            }
            out[i] = term.hashCode() + (term.equals(new Literal(i + 1)) ? 1000 : cube.of(i));
        };
    }

    public static Kernel1D switchExpressions(int[] in, int[] out) {
        return i -> {
            int x = switch (in[i] % 2 == 0 ? Parity.EVEN : Parity.ODD) {
                case EVEN -> 7 + switch (in[i] % 3) {
                    case 0, 1 -> 5;
                    default -> -in[i];
                };
                case ODD -> {
                    for (int k = 0; k < 4; k++) {
                        if (k * k > in[i]) {
                            yield k;
                        }
                    }
                    yield 99;
                }
            };
            out[i] = x;
        };
    }
}
