package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Device;
import dev.sugarcube.testing.EdgeValues;
import dev.sugarcube.testing.OnEveryDevice;
import java.util.stream.IntStream;

class BranchTest {
    private final int[] inputs = IntStream.rangeClosed(-6, 20).toArray();

    @OnEveryDevice
    void shortCircuitsSkipSideEffects(Device device) {
        int[] xs = {-1, 0, 3, 9};
        int[] out = new int[4];

        device.forEach(4, i -> {
            int x = xs[i];
            int t = 0;
            int r = (x > 2 && ++t < x - 3) || (x < 0 && (t += 5) > 0) ? 10 : 20;
            out[i] = r + t;
        });

        assertThat(out).containsExactly(15, 20, 21, 11);
    }

    @OnEveryDevice
    void aGuardKeepsWhatItGuardsFromFaulting(Device device) {
        int[] table = {5, 0, 7};

        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    int x = inputs[i];
                    boolean found = x >= 0 && x < table.length && table[x] != 0 && 35 / table[x] > 5;
                    out[i] = (found ? 1000 : 0) + (x == 0 ? -1 : 100 / x) + (x < 0 || x > 2 ? 0 : table[x]);
                },
                inputs);
    }

    @OnEveryDevice
    void aLadderAndASwitchHaveManyArms(Device device) {
        int[] xs = {-3, 0, 11, 15, 16};
        int[] byLadder = new int[5];
        int[] bySwitch = new int[5];

        device.forEach(5, i -> {
            byLadder[i] = squareByLadder(xs[i]);
            bySwitch[i] = squareBySwitch(xs[i]);
        });

        assertThat(byLadder).containsExactly(-1, 1, 122, 226, -1);
        assertThat(bySwitch).containsExactly(-1, 1, 122, 226, -1);
    }

    private static int squareByLadder(int x) {
        int result;
        if (x == 0) {
            result = 1;
        } else if (x == 1) {
            result = 2;
        } else if (x == 2) {
            result = 5;
        } else if (x == 3) {
            result = 10;
        } else if (x == 4) {
            result = 17;
        } else if (x == 5) {
            result = 26;
        } else if (x == 6) {
            result = 37;
        } else if (x == 7) {
            result = 50;
        } else if (x == 8) {
            result = 65;
        } else if (x == 9) {
            result = 82;
        } else if (x == 10) {
            result = 101;
        } else if (x == 11) {
            result = 122;
        } else if (x == 12) {
            result = 145;
        } else if (x == 13) {
            result = 170;
        } else if (x == 14) {
            result = 197;
        } else if (x == 15) {
            result = 226;
        } else {
            result = -1;
        }
        return result;
    }

    private static int squareBySwitch(int x) {
        return switch (x) {
            case 0 -> 1;
            case 1 -> 2;
            case 2 -> 5;
            case 3 -> 10;
            case 4 -> 17;
            case 5 -> 26;
            case 6 -> 37;
            case 7 -> 50;
            case 8 -> 65;
            case 9 -> 82;
            case 10 -> 101;
            case 11 -> 122;
            case 12 -> 145;
            case 13 -> 170;
            case 14 -> 197;
            case 15 -> 226;
            default -> -1;
        };
    }

    @OnEveryDevice
    @SuppressWarnings({"fallthrough", "FallThrough"})
    void aSwitchFallsThroughEvenFromADefaultInTheMiddle(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    int trace = 0;
                    switch (inputs[i]) {
                        case 4:
                            trace += 1;
                        case 0, 1:
                            trace += 10;
                            break;
                        case 2:
                            trace += 100;
                        default:
                            trace += 1000;
                            if (inputs[i] > 10) {
                                break;
                            }
                        case -1:
                            trace += 10_000;
                    }
                    out[i] = trace;
                },
                inputs);
    }

    @OnEveryDevice
    void aSparseSwitchReachesExtremeLabels(Device device) {
        int[] xs = EdgeValues.ints();

        assertSameAsJava(
                device,
                new int[xs.length],
                out -> i -> out[i] = switch (xs[i]) {
                    case Integer.MIN_VALUE -> 1;
                    case -65536, 65536 -> 2;
                    case 0 -> 3;
                    case Integer.MAX_VALUE -> 4;
                    default ->
                        switch ((char) xs[i]) {
                            case 0xffff -> 5;
                            case '@' -> 6;
                            default -> 7;
                        };
                },
                xs);
    }

    @OnEveryDevice
    void aSwitchInALoopCanBreakContinueAndReturn(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    out[i] = -1;
                    int trace = 0;
                    scan:
                    for (int k = 0; k < 6; k++) {
                        switch ((inputs[i] + k * k) % 9) {
                            case 0 -> {
                                continue;
                            }
                            case 1 -> {
                                break scan;
                            }
                            case 2 -> {
                                return;
                            }
                            case 3 -> trace += 7;
                            default -> trace++;
                        }
                        trace *= 3;
                    }
                    out[i] = trace;
                },
                inputs);
    }

    @OnEveryDevice
    void operandsWaitWhileASwitchExpressionLoops(Device device) {
        assertSameAsJava(
                device,
                new long[inputs.length],
                out -> i -> {
                    int x = inputs[i];
                    out[i] += 1000L * x
                            + switch (x & 3) {
                                case 0 -> {
                                    for (int k = 0; k < 5; k++) {
                                        if (k * 4 == x) {
                                            yield k;
                                        }
                                    }
                                    yield -1;
                                }
                                case 1 -> x > 8 ? 20 : 30;
                                default -> 40;
                            };
                },
                inputs);
    }

    @OnEveryDevice
    @SuppressWarnings("LabelledBreakTarget")
    void aLabelledBlockCanBeLeftEarly(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    int x = inputs[i];
                    adjust:
                    {
                        if (x > 0) {
                            x *= 3;
                            if (x % 2 == 0) {
                                break adjust;
                            }
                        }
                        x -= 100;
                    }
                    out[i] = x;
                },
                inputs);
    }

    @OnEveryDevice
    void operandsAreEvaluatedFromLeftToRight(Device device) {
        assertSameAsJava(
                device,
                new int[3 * inputs.length],
                out -> i -> {
                    int x = inputs[i];
                    int at = 3 * i;
                    out[at++] = x++ * 100 + (x > 3 ? x-- : --x) * 10 + x;
                    out[at++] = at;
                    x += (x = 5) * 2;
                    out[at] = x;
                },
                inputs);
    }
}
