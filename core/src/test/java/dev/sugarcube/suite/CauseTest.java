package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertFaultsLikeJava;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.testing.OnEveryDevice;
import java.math.BigDecimal;
import java.text.MessageFormat;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicIntegerArray;

/** A fault's cause is the exception that plain Java throws, however that is built. */
class CauseTest {
    private static int failures;

    /** Only the last of the four items may throw. */
    private static Throwable causeOf(Device device, Kernel1D kernel) {
        Throwable fault = catchThrowable(() -> {
            device.forEach(4, kernel);
            device.sync();
        });
        assertThat(fault).isInstanceOf(KernelFaultException.class);
        return requireNonNull(fault.getCause());
    }

    private static Throwable assertSameCause(Device device, Kernel1D kernel) {
        Throwable cause = causeOf(device, kernel);
        assertThat(show(cause)).isEqualTo(show(catchThrowable(() -> kernel.run(3))));
        return cause;
    }

    private static String show(Throwable thrown) {
        StringBuilder text = new StringBuilder(thrown.toString());
        for (Throwable suppressed : thrown.getSuppressed()) {
            text.append(", suppressing ").append(show(suppressed));
        }
        return text + (thrown.getCause() == null ? "" : ", caused by " + show(thrown.getCause()));
    }

    @OnEveryDevice
    @SuppressWarnings({"NullAway", "DereferenceWithNullBranch"})
    void theJvmsOwnExceptions(Device device) {
        int[] three = new int[3];
        int[] out = new int[4];
        var counters = new AtomicIntegerArray(3);

        Throwable index = assertSameCause(device, i -> out[i] = three[i]);
        assertThat(index.getStackTrace()[0].getFileName()).isEqualTo("CauseTest.java");
        assertSameCause(device, i -> out[i] = 6 % (i - 3));
        assertSameCause(device, i -> out[i] = i == 3 ? new int[-2].length : 0);
        assertSameCause(device, counters::incrementAndGet);
        assertSameCause(device, i -> System.arraycopy(three, i, new int[2], 0, 1));
        assertSameCause(device, i -> System.arraycopy(three, 0, new int[9], 2 - i, 1));
        assertThat(causeOf(device, i -> out[i] = (i == 3 ? null : three).length))
                .isExactlyInstanceOf(NullPointerException.class);
        assertThat(causeOf(device, i -> out[i] = (Integer) (i == 3 ? "text" : (Object) i)))
                .isExactlyInstanceOf(ClassCastException.class)
                .hasMessageStartingWith("class java.lang.String cannot be cast to class java.lang.Integer");
    }

    private record Point(float x, long y) {}

    /** As those of numeric libraries do, it keeps its arguments in a collection and formats them when asked. */
    private static final class Lazy extends IllegalArgumentException {
        private static final long serialVersionUID = 1;
        private final transient Map<String, Object[]> context = new TreeMap<>();

        Lazy(String pattern, Object... arguments) {
            context.put(pattern + BigDecimal.TEN.pow(2), arguments);
        }

        void describe(String pattern, Object... arguments) {
            context.put(pattern, arguments);
        }

        Map<String, Object[]> context() {
            return context;
        }

        @Override
        public String getMessage() {
            var entry = context.entrySet().iterator().next();
            return MessageFormat.format(entry.getKey(), entry.getValue());
        }
    }

    private static RuntimeException tooLarge(double value) {
        return new ArithmeticException(BigDecimal.valueOf(value).toPlainString() + " is too large");
    }

    private static String inHex(int value) {
        return new BigDecimal(value).toBigInteger().toString(16);
    }

    @OnEveryDevice
    void messagesThatNeedTheJvmAreMadeOnTheHost(Device device) {
        assertSameCause(device, i -> {
            if (i == 3) {
                throw new IllegalArgumentException("At " + new Point(i, -i) + " and " + inHex(i * 85)
                        + (i > 1 ? Thread.State.NEW : Thread.State.BLOCKED).name()
                        + String.format(Locale.ROOT, ": %05.1f %s %c", i / 2.0, i > 1 ? "many" : "few", 'a' + i));
            }
        });
        assertSameCause(device, i -> {
            if (i == 3) {
                throw new Lazy("{0} is not in [{1}, {2}] of ", i * 1000L, 0, 0.5f);
            }
        });
        assertSameCause(device, i -> {
            var _ = (i == 3 ? Optional.empty() : Optional.of(i)).orElseThrow(() -> tooLarge(i * 1e9));
        });
    }

    @OnEveryDevice
    void aMessageShowsCapturedEnumsAndTheFieldsOfConstants(Device device) {
        int[] out = new int[4];
        for (Thread.State state : List.of(Thread.State.NEW, Thread.State.WAITING)) {
            assertSameCause(device, i -> {
                if (i == 3) {
                    throw new IllegalStateException(state + " is " + state.name() + String.format(" or %s", state));
                }
            });
        }
        assertSameCause(device, i -> out[i] = LocalDate.of(2021, 2, 26 + i).getDayOfYear());
        assertSameCause(device, i -> out[i] = LocalDate.of(2021, 10 + i, 1).getDayOfYear());
        assertSameCause(
                device, i -> out[i] = LocalDate.of(2021, 8 + i, 30 + i / 3).getDayOfYear());
    }

    @OnEveryDevice
    void anExceptionThatOnlyTheHostCanMakeIsStillCaught(Device device) {
        assertSameCause(device, i -> {
            try {
                if (i > 1) {
                    throw new Lazy("item {0} of ", i);
                }
            } catch (IllegalArgumentException e) {
                if (i == 3) {
                    throw new IllegalStateException("After: " + e.getMessage(), e);
                }
            }
        });
    }

    @OnEveryDevice
    void aHandlerMayAddToSuchAnException(Device device) {
        assertSameCause(device, i -> {
            try {
                if (i == 3) {
                    throw i * i > 5 ? new Lazy("item {0} of ", i) : new Lazy("none of ");
                }
            } catch (Lazy e) {
                e.context().clear();

                e.describe("then {0} of ", i * 2);
                e.initCause(new ArithmeticException(Integer.toHexString(i * 85)));
                throw e;
            }
        });
    }

    private static final class Coded extends RuntimeException {
        private static final long serialVersionUID = 1;
        final int length;
        int code;

        Coded(int[] data) {
            super("bad data");
            length = data.length;
        }
    }

    @OnEveryDevice
    void theCauseHasItsFieldsItsOwnCauseAndWhatItSuppressed(Device device) {
        int[] three = new int[3];

        Throwable cause = assertSameCause(device, i -> {
            try {
                three[i] = i;
            } catch (IndexOutOfBoundsException e) {
                Coded coded = new Coded(three);
                coded.code = 7 * i;
                coded.initCause(e);
                coded.addSuppressed(new AssertionError(i));
                throw coded;
            }
        });

        assertThat(((Coded) cause).code).isEqualTo(21);
        assertThat(((Coded) cause).length).isEqualTo(3);
    }

    @OnEveryDevice
    void aCheckThatPassesThroughFinallyKeepsItsException(Device device) {
        int[] three = new int[3];
        int[] out = new int[4];

        Kernel1D kernel = i -> {
            try {
                out[i] = 12 / (i + 1);
                out[i] += three[i];
                out[i] += three[out[i] & 1];
            } finally {
                out[i]++;
            }
        };

        assertSameCause(device, kernel);
        assertFaultsLikeJava(device, 4, kernel, "Index 3 out of bounds for length 3", "three");
    }

    @OnEveryDevice
    void whatElseStandsBeforeAThrowCostsOnlyTheMessage(Device device) {
        assertThat(causeOf(device, i -> {
                    if (i == 3) {
                        int digits = new BigDecimal(System.nanoTime()).precision();
                        throw new UnsupportedOperationException("At " + digits);
                    }
                }))
                .isExactlyInstanceOf(UnsupportedOperationException.class);
    }

    @OnEveryDevice
    void aWriteBeforeAThrowIsNeverDropped(Device device) {
        assertThatThrownBy(() -> device.forEach(4, i -> {
                    if (i == 3) {
                        failures++;
                        throw new IllegalStateException("Failure " + failures);
                    }
                }))
                .isInstanceOf(KernelCompileException.class)
                .hasMessageContaining("static field");
    }
}
