package dev.sugarcube.compiler.emit.spirv;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Atomics;
import dev.sugarcube.Device;
import dev.sugarcube.Grid;
import dev.sugarcube.GridKernel;
import dev.sugarcube.IntArray;
import dev.sugarcube.LongArray;
import dev.sugarcube.testing.ChildJvm;
import dev.sugarcube.testing.ProcessResult;
import dev.sugarcube.testing.Radv;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * On AMD's GPUs the halves of a group have a cache each, which a load goes past only if it is marked {@code glc}. This
 * is run by {@code ./sugarcube test-vendors}.
 */
@Tag("device")
class AmdMachineCodeCheck {
    private static final int GROUP = 256;
    private static final String MARK = "Kernel: ";

    @ParameterizedTest
    @ValueSource(strings = {"vulkan", "vulkan without the memory model", "wgpu"})
    void loadsGoPastTheCacheWhereOthersMayHaveWritten(String route) {
        // The shim gives no true value of a semaphore, which the validation layer would report.
        ProcessResult result = ChildJvm.of(Launches.class)
                .property("sugarcube.strict", "false")
                .environment("RADV_DEBUG", "cs,asm")
                .run(route);

        assertThat(result.status()).as(result.output()).isZero();
        for (String kernel : List.of("ints", "longs", "after an atomic", "atomic")) {
            assertThat(loadsAfterBarrier(result.output(), kernel))
                    .as(kernel)
                    .isNotEmpty()
                    .allMatch(load -> load.contains(" glc"));
        }
        assertThat(loadsAfterBarrier(result.output(), "no hazard"))
                .isNotEmpty()
                .noneMatch(load -> load.contains(" glc"));
    }

    private static List<String> loadsAfterBarrier(String output, String kernel) {
        return output.lines()
                .dropWhile(line -> !line.equals(MARK + kernel))
                .skip(1)
                .takeWhile(line -> !line.startsWith(MARK))
                .dropWhile(line -> !line.contains("s_barrier"))
                .takeWhile(line -> !line.contains("s_endpgm"))
                .filter(line -> line.matches("\\s*(global|buffer)_load.*"))
                .toList();
    }

    static final class Launches {
        private Launches() {}

        public static void main(String[] args) {
            boolean hidesModel = args[0].contains("without");
            try (Device device = Radv.open(
                    args[0].split(" ", 2)[0],
                    target -> hidesModel && target instanceof SpirvTarget own
                            ? new SpirvTarget(
                                    own.features(),
                                    own.floatModes(),
                                    own.pushConstantBytes(),
                                    own.subgroups(),
                                    false,
                                    own.quirks())
                            : target)) {
                kernels(device.ints(GROUP), device.longs(GROUP), device.ints(GROUP))
                        .forEach((name, kernel) -> {
                            System.err.println(MARK + name);
                            device.launch(Grid.of(1, GROUP), kernel);
                            device.sync();
                        });
            }
        }

        private static Map<String, GridKernel> kernels(IntArray ints, LongArray longs, IntArray out) {
            Map<String, GridKernel> kernels = new LinkedHashMap<>();
            kernels.put("ints", item -> {
                int own = item.localIndex();
                ints.set(own, ints.get(own) + 1);
                item.barrier();
                out.set(own, ints.get(GROUP - 1 - own));
            });
            kernels.put("longs", item -> {
                int own = item.localIndex();
                longs.set(own, longs.get(own) + 1);
                item.barrier();
                out.set(own, Long.hashCode(longs.get(GROUP - 1 - own)));
            });
            kernels.put("after an atomic", item -> {
                Atomics.add(ints, item.localIndex() / 2, 1);
                item.barrier();
                out.set(item.localIndex(), ints.get(GROUP - 1 - item.localIndex()));
            });
            // This is how a scan's groups read each other's totals.
            kernels.put("atomic", item -> {
                Atomics.exchange(ints, item.localIndex(), 1);
                item.barrier();
                out.set(item.localIndex(), Atomics.get(ints, GROUP - 1 - item.localIndex()));
            });
            kernels.put("no hazard", item -> {
                int[] shared = item.sharedInts(GROUP);
                shared[item.localIndex()] = ints.get(item.localIndex());
                longs.set(item.localIndex(), 1);
                item.barrier();
                out.set(item.localIndex(), ints.get(shared[GROUP - 1 - item.localIndex()] & (GROUP - 1)));
            });
            return kernels;
        }
    }
}
