package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.IntArray;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCode;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.io.Serializable;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Handlers run where, and with the state that, they do in plain Java. */
@SoftwareGpus("wgpu")
class TryTest {
    private static final int[] INPUTS = IntStream.range(-4, 20).toArray();

    private interface Code extends IntUnaryOperator, Serializable {}

    private static void assertLikeJava(Device device, Code code) {
        int[] inputs = INPUTS;
        assertSameAsJava(device, new int[inputs.length], out -> i -> out[i] = code.applyAsInt(inputs[i]), inputs);
    }

    private static final class Rejected extends Exception {
        private static final long serialVersionUID = 1;
        final int value;
        int hops;

        Rejected(int value) {
            super(String.format("%04d is rejected", value));
            this.value = value;
        }
    }

    private static int accept(int x) throws Rejected {
        for (int k = 3; k < 6; k++) {
            if (x % k == 0) {
                throw new Rejected(x * k);
            }
        }
        return 100 / (x - 1);
    }

    @OnEveryDevice
    @SuppressWarnings({"CatchingUnchecked", "NullAway"})
    void theJvmsOwnExceptionsAreCaught(Device device) {
        int[] table = {5, 6, 7};
        assertLikeJava(device, x -> {
            int step = 0;
            try {
                step += 60 / x;
                Object thing = x % 5 == 0 ? "text" : x % 7 == 0 ? null : (Object) x;
                step += (Integer) thing;
                step += table[x - 1];
                Object[] strings = new String[1];
                strings[0] = x == 2 ? thing : null;
                return step + (x == 3 ? new int[-1].length : 0);
            } catch (ArithmeticException | NegativeArraySizeException e) {
                return step + (e instanceof ArithmeticException ? 1000 : 2000);
            } catch (ClassCastException _) {
                return step + 3000;
            } catch (NullPointerException _) {
                return step + 4000;
            } catch (ArrayIndexOutOfBoundsException _) {
                return step + 5000;
            } catch (RuntimeException e) {
                return step + (e instanceof ArrayStoreException ? 6000 : 7000);
            }
        });
    }

    @OnEveryDevice
    void anExceptionCrossesCallsAndLoopsWithItsFields(Device device) {
        assertLikeJava(device, x -> {
            int sum = 0;
            @Nullable Rejected last = null;
            for (int k = 0; k < (x & 3); k++) {
                try {
                    try {
                        sum += accept(x + k);
                    } catch (Rejected e) {
                        e.hops += k + 1;
                        last = e;
                        throw e;
                    } finally {
                        sum *= 3;
                    }
                } catch (Rejected e) {
                    sum += e.value * e.hops;
                } catch (ArithmeticException _) {
                    break;
                }
            }
            return sum + (last == null ? 0 : last.value);
        });
    }

    @OnEveryDevice
    void aWrappedExceptionKeepsItsCause(Device device) {
        assertLikeJava(device, x -> {
            try {
                try {
                    return accept(x) + Math.multiplyExact(x, 200_000_000);
                } catch (Rejected | ArithmeticException e) {
                    throw x > 9 ? new IllegalStateException(e) : new IllegalArgumentException().initCause(e);
                }
            } catch (Throwable e) {
                return (e.getCause() instanceof Rejected cause ? cause.value : -1) + (e.getMessage() == null ? 500 : 0);
            }
        });
    }

    @SuppressWarnings("ArrayRecordComponent")
    private record Resource(int[] log, int id, boolean fails) implements AutoCloseable {
        @Override
        public void close() {
            log[0] = log[0] * 10 + id;
            if (fails) {
                throw new IllegalStateException("cannot close " + id);
            }
        }
    }

    @OnEveryDevice
    void resourcesAreClosedInReverseAndTheirExceptionsSuppressed(Device device) {
        assertLikeJava(device, x -> {
            int[] log = {0};
            try (var first = new Resource(log, 1, x % 2 == 0);
                    var second = new Resource(log, 2, x % 3 == 0)) {
                log[0] = first.id() + second.id() + 4 / (x % 5);
            } catch (RuntimeException e) {
                return log[0] * 100 + e.getSuppressed().length * 10 + (e instanceof ArithmeticException ? 1 : 2);
            }
            return log[0];
        });
    }

    @OnEveryDevice
    @SuppressWarnings({"finally", "Finally"})
    void aLoopMayEndOnlyByAnExceptionWhichFinallyDrops(Device device) {
        int[] table = {5, 6, 7, 8, 9};
        assertLikeJava(device, x -> {
            int sum = 0;
            try {
                for (int k = x; ; k++) {
                    sum += table[k];
                }
            } finally {
                return sum + 1;
            }
        });
    }

    record Ratio(int value) {
        @Override
        public int value() {
            return 12 / value;
        }
    }

    @OnEveryDevice
    void aRecordPatternWrapsWhatAnAccessorThrows(Device device) {
        assertLikeJava(device, x -> {
            try {
                return (Object) new Ratio(x) instanceof Ratio(int value) ? value : -1;
            } catch (ArithmeticException _) {
                return -2;
            } catch (MatchException _) {
                return -3;
            }
        });
    }

    @OnEveryDevice
    void aCheckThatOneLaunchProvesIsCaughtInTheNextEvenUnchecked(Device device) {
        try (IntArray table = device.ints(new int[] {5, 6, 7})) {
            int[] out = new int[5];
            Kernel1D kernel = i -> {
                try {
                    out[i] = table.get(i);
                } catch (IndexOutOfBoundsException _) {
                    out[i] = -i;
                }
            };

            device.forEach(3, kernel);
            assertThat(out).containsExactly(5, 6, 7, 0, 0);
            device.forEach(4, kernel);
            assertThat(out).containsExactly(5, 6, 7, -3, 0);
            device.unchecked().forEach(5, kernel);
            assertThat(out).containsExactly(5, 6, 7, -3, -4);
        }
    }

    @Test
    void aTryWhoseChecksAreProvedLeavesNoTrace() {
        float[] in = new float[64];
        float[] out = new float[8];
        Kernel1D plain = i -> {
            float sum = 0;
            for (int k = 0; k < 8; k++) {
                sum += in[i * 8 + k];
            }
            out[i] = sum;
        };
        Kernel1D guarded = i -> {
            float sum = 0;
            for (int k = 0; k < 8; k++) {
                try {
                    sum += in[i * 8 + k];
                } catch (IndexOutOfBoundsException _) {
                    sum = Float.NaN;
                }
            }
            try {
                out[i] = sum;
            } finally {
                sum = 0;
            }
        };

        assertThat(codeOf(guarded)).isEqualTo(codeOf(plain));
    }

    private static List<String> codeOf(Kernel1D kernel) {
        return KernelCode.of(8, kernel)
                .text(KernelCode.Language.WGSL)
                .lines()
                .filter(line -> !line.strip().startsWith("//"))
                .toList();
    }

    @OnEveryDevice
    void sharedUpdatesInATryAndItsHandlersLoseNothing(Device device) {
        int[] keys = IntStream.range(0, 20_000).map(i -> i * 7 % 11 - 1).toArray();
        int[] weights = IntStream.range(0, 15_000).map(i -> i % 13).toArray();
        assertSameAsJava(
                device,
                new int[keys.length],
                counts -> i -> {
                    try {
                        counts[keys[i]]++;
                        counts[20 + keys[i]] += weights[i];
                        counts[40 + keys[i]] = counts[40 + keys[i]] + 60 / keys[i];
                    } catch (ArrayIndexOutOfBoundsException | ArithmeticException _) {
                        counts[60]++;
                    } finally {
                        counts[61] += 2;
                    }
                },
                keys);
    }

    @OnEveryDevice
    void itemsMeetAgainAfterAHandler(Device device) {
        int[] table = {5, 6, 7};
        int[] out = new int[64];

        device.launch(Grid.of(1, 64), item -> {
            int[] shared = item.sharedInts(64);
            int own = item.localIndex();
            try {
                shared[own] = table[own];
            } catch (IndexOutOfBoundsException _) {
                shared[own] = -own;
            }
            item.barrier();
            out[own] = shared[63 - own];
        });

        assertThat(out).startsWith(-63, -62).endsWith(-3, 7, 6, 5);
    }

    @OnEveryDevice
    void aBarrierThatAnExceptionCouldSkipIsRefused(Device device) {
        int[] table = new int[3];

        assertThatThrownBy(() -> device.launch(Grid.of(1, 64), item -> {
                    try {
                        table[item.localIndex()] = 1;
                        item.barrier();
                    } catch (IndexOutOfBoundsException _) {
                        // The item goes on.
                    }
                }))
                .isInstanceOf(KernelCompileException.class)
                .hasMessageContaining("an exception that is caught");
    }
}
