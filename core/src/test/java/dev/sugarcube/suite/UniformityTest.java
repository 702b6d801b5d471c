package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.Diagnostics.nextLine;
import static dev.sugarcube.testing.PlainGroups.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Reduction;
import dev.sugarcube.testing.NeverHangs;
import dev.sugarcube.testing.OnEveryDevice;
import java.io.Serializable;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Which barriers and subgroup operations are refused, and that those after items have parted and met again are not. */
@NeverHangs
class UniformityTest {
    private static final Grid GRID = Grid.of(3, 80);

    private final int[] data = new SplittableRandom(1).ints(240, 0, 9).toArray();
    private final int[] written = new int[240];
    private int rounds = 3;

    private static void assertParts(GridKernel kernel, String... parts) {
        assertRefused(() -> KernelCode.of(GRID, kernel), parts);
    }

    /** Needs every item of the group. */
    private static int mirror(Item item, int value) {
        int[] all = item.sharedInts(item.groupSize());
        all[item.localIndex()] = value;
        item.barrier();
        return all[all.length - 1 - item.localIndex()];
    }

    @OnEveryDevice
    void theRefusalNamesTheBarrierAndTheCondition(Device device) {
        int line = Integer.parseInt(nextLine().replaceAll("\\D", ""));
        GridKernel kernel = item -> {
            if (item.globalIndex() >= rounds) {
                return;
            }
            item.barrier();
        };
        String message = assertRefused(() -> device.launch(GRID, kernel));
        assertThat(message.replaceAll("lambda\\$[\\w$]+", "lambda"))
                .endsWith("""
                        UniformityTest.lambda(UniformityTest.java:%d)
                        Fix: let every item make the call, and guard only the loads and stores round it. If the items do \
                        agree on a value, as on one from a shared array, pass it through item.broadcast.""".formatted(line + 4))
                .startsWith("Only part of a group may reach this barrier: the condition at UniformityTest.java:"
                        + (line + 1) + " can differ between its items\n");
    }

    @Test
    void loopsThatItemsLeaveAtDifferentTimesAreRefused() {
        assertParts(
                item -> {
                    for (int i = item.localIndex(); i < 100; i += item.groupSize()) {
                        item.barrier();
                    }
                },
                "this barrier");
        assertParts(
                item -> {
                    for (int i = 0; i < rounds; i++) {
                        item.barrier();
                        if (data[item.localIndex()] == i) {
                            break;
                        }
                    }
                },
                "this barrier");
        assertParts(
                item -> {
                    for (int i = 0; i < rounds; i++) {
                        if (data[item.localIndex()] == i) {
                            continue;
                        }
                        item.barrier();
                    }
                },
                "this barrier");
    }

    private static GridKernel meetingIf(Predicate<Item> test) {
        return new Guarded(test);
    }

    private record Guarded(Predicate<Item> test) implements GridKernel {
        @Override
        public void run(Item item) {
            if (test.test(item)) {
                item.barrier();
            }
        }
    }

    private interface Condition extends Predicate<Item>, Serializable {}

    @Test
    void whatDiffersBetweenItemsIsFollowedThroughValuesControlAndMemory() {
        List<Condition> differing = List.of(
                item -> item.subgroup().index() == 0,
                item -> item.subgroup().any(item.localIndex() == 0),
                item -> item.sharedInts(1)[0] == 0,
                item -> Atomics.get(written, 0) == 0,
                item -> (item.localIndex() < 5 ? rounds : 2) == 2,
                item -> {
                    int steps = 0;
                    while (steps < data[item.localIndex()]) {
                        steps++;
                    }
                    return steps > 2;
                },
                item -> {
                    int[] own = new int[4];
                    own[item.localIndex() & 3] = 1;
                    return own[0] == 1;
                },
                item -> {
                    written[item.globalIndex()] = 1;
                    return written[0] == 1;
                });
        differing.forEach(test -> assertParts(meetingIf(test), "Only part of a group may reach this barrier"));
    }

    @Test
    void everyKindOfMeetingIsChecked() {
        assertParts(
                item -> written[0] = item.localIndex() < 3 ? item.broadcast(1, 0) : 1,
                "group may reach this broadcast");
        assertParts(
                item -> written[0] = item.localIndex() < 3 ? item.sharedInts(1)[0] : 0, "allocation of a shared array");
        String line = nextLine();
        GridKernel vote = item -> written[0] = item.subgroup().ballot(true);
        GridKernel partial = item -> {
            if (item.localIndex() < 3) {
                vote.run(item);
            }
        };
        assertParts(partial, "Only part of a subgroup may reach this subgroup operation", line, "subgroup.broadcast");
        assertParts(
                item -> written[0] = item.broadcast(1, item.subgroup().index()), "group may name different sources");
        assertParts(
                item -> written[0] = item.subgroup().broadcast(1, item.localIndex() & 1),
                "subgroup may name different sources");
    }

    @OnEveryDevice
    void groupsMayDifferFromEachOther(Device device) {
        assertSameAsJava(device, GRID, written, out -> item -> {
            int group = item.groupIndex();
            if (group == 1) {
                return;
            }
            int[] widths = {2, rounds, 1};
            int value = item.globalIndex();
            for (int i = 0; i < widths[group] + data[group] / rounds; i++) {
                value = 3 * mirror(item, value) + i;
            }
            out[item.globalIndex()] = value;
        });
    }

    @OnEveryDevice
    void itemsMeetAgainAtTheEndOfAPassOrOfAMethod(Device device) {
        assertSameAsJava(device, GRID, written, out -> item -> {
            int value = item.globalIndex();
            int left = rounds;
            while (left > 0) {
                left--;
                value += mirror(item, value);
                if (value % 3 == 0) {
                    continue;
                }
                if (value % 5 == 0) {
                    value++;
                }
            }
            out[item.globalIndex()] = value;
            if (item.groupIndex() == 0 || rounds == 99) {
                out[item.globalIndex()] += mirror(item, search(value));
            } else if (value % 2 == 0) {
                out[item.globalIndex()]++;
            }
        });
    }

    @OnEveryDevice
    void aLateWayOutDoesNotSpoilAnEarlyOne(Device device) {
        assertSameAsJava(device, GRID, written, out -> item -> {
            int value = item.globalIndex();
            if (item.groupIndex() != 0 || rounds == 99) {
                value = mirror(item, value);
                if (item.subgroup().index() == 1) {
                    out[item.globalIndex()] = item.subgroup().reduce(Reduction.SUM, value);
                } else {
                    out[item.globalIndex()] = item.subgroup().ballot(value % 3 == 0);
                }
            } else {
                out[item.globalIndex()] = -1;
            }
        });
    }

    @OnEveryDevice
    void aValueStaysUniformPastBranchesThatLeaveItAlone(Device device) {
        assertSameAsJava(device, GRID, written, out -> item -> {
            int passes = 1;
            int value = item.globalIndex();
            if (item.groupIndex() == 1) {
                passes = rounds;
            } else if (value % 2 == 0) {
                value = search(value);
            } else {
                while (value % 7 != 0 && value % 5 != 0) {
                    value++;
                }
            }
            for (int pass = 0; pass < passes; pass++) {
                value += mirror(item, value);
            }
            out[item.globalIndex()] = value;
        });
    }

    private int search(int value) {
        for (int i = 0; i < data.length; i++) {
            for (int j = 0; j < data[i]; j++) {
                if ((value + i * j) % 11 == 0) {
                    return i;
                }
            }
        }
        return -1;
    }

    @OnEveryDevice
    void checksOfEveryFormMayComeBeforeABarrier(Device device) {
        assertSameAsJava(device, GRID, written, out -> item -> {
            int value = data[item.globalIndex()];
            if (value < 0 || value > 100) {
                throw new IllegalArgumentException("outside: " + value);
            }
            value += mirror(item, value);
            assert value >= 0 && (value < 50 || value == 77);
            value += mirror(item, value);
            if (value != 1000 && value != 2000) {
                out[item.globalIndex()] = mirror(item, Math.addExact(value, 1));
                return;
            }
            reject();
        });
    }

    private static void reject() {
        throw new IllegalStateException();
    }
}
