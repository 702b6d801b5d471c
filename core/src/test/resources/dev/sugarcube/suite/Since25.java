import dev.sugarcube.Kernel1D;

/** Unnamed patterns, and statements before a call of the superclass's constructor. */
public class Since25 {
    private static class Base {
        final int doubled;

        Base(int value) {
            doubled = 2 * value + extra();
        }

        int extra() {
            return 0;
        }
    }

    private static final class Early extends Base {
        private final int own;

        Early(int value) {
            int clamped = value < 0 ? 0 : value;
            own = clamped + 1;
            super(clamped);
        }

        @Override
        int extra() {
            return own;
        }
    }

    private record Two(Object left, int right) {}

    public static Kernel1D earlyFields(int[] in, int[] out) {
        return i -> out[i] = new Early(in[i]).doubled;
    }

    public static Kernel1D unnamedPatterns(int[] in, int[] out) {
        return i -> {
            Object any = i % 3 == 0 ? new Base(i) : i % 3 == 1 ? new Two(in[i] < 0 ? 1L : (Object) 'c', i) : i;
            out[i] = switch (any) {
                case Base _, Integer _ when in[i] > 0 -> 1;
                case Two(Long _, int right) -> right;
                case Two(_, _) -> 3;
                default -> 4;
            };
        };
    }
}
