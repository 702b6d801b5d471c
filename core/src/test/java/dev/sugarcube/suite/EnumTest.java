package dev.sugarcube.suite;

import static dev.sugarcube.testing.PlainJava.assertSameAsJava;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import java.time.DayOfWeek;

class EnumTest {
    private final int[] inputs = {0, 1, 2, 3, 4, 5};

    private enum Operation {
        ADD(1),
        DOUBLE(2),
        SQUARE(3) {
            @Override
            int apply(int x) {
                return x * x;
            }
        };

        final int weight;

        Operation(int weight) {
            this.weight = weight;
        }

        int apply(int x) {
            return weight * x + 1;
        }

        Operation next() {
            return switch (this) {
                case ADD -> DOUBLE;
                case DOUBLE -> SQUARE;
                case SQUARE -> ADD;
            };
        }
    }

    @OnEveryDevice
    void aCapturedConstantIsCurrent(Device device) {
        for (Operation operation : Operation.values()) {
            assertSameAsJava(
                    device,
                    new int[inputs.length],
                    out -> i -> out[i] = operation.apply(inputs[i]) + (operation == Operation.ADD ? 100 : 0),
                    inputs);
        }
    }

    @OnEveryDevice
    void aStateMachineGoesRoundALoop(Device device) {
        assertSameAsJava(
                device,
                new int[inputs.length],
                out -> i -> {
                    Operation operation = Operation.ADD;
                    for (int k = 0; k <= inputs[i]; k++) {
                        out[i] = operation.apply(out[i]);
                        operation = operation.next();
                    }
                },
                inputs);
    }

    @OnEveryDevice
    void aSwitchTakesAnEnumOfTheJdk(Device device) {
        for (DayOfWeek captured : DayOfWeek.values()) {
            assertSameAsJava(
                    device,
                    new int[inputs.length],
                    out -> i -> out[i] = switch (inputs[i] > 2 ? captured : DayOfWeek.FRIDAY) {
                        case SATURDAY, SUNDAY -> 1;
                        case FRIDAY -> 2;
                        default -> 3;
                    },
                    inputs);
        }
    }
}
