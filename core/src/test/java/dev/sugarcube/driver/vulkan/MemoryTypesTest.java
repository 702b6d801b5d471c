package dev.sugarcube.driver.vulkan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.driver.AdapterKind;
import dev.sugarcube.driver.Storage.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The choice of heaps, on layouts that vendors' drivers report. */
class MemoryTypesTest {
    private static final long MIB = 1 << 20;
    private static final int ANY = -1;
    private static final int LOCAL = 0x1;
    private static final int MAPPABLE = 0x6;
    private static final int CACHED = 0x8;
    private static final int LAZY = 0x10;
    private static final int PROTECTED = 0x20;
    private static final int AMD_UNCACHED = 0xC0;

    /** AMD's heaps, with or without a GPU of its own: local, the host's, and a window of the local for the host. */
    private static MemoryTypes amd(AdapterKind kind, long localMib, long hostMib) {
        return device(kind, new long[] {localMib, hostMib, 256}, new int[][] {
            {0, LOCAL},
            {1, MAPPABLE},
            {2, LOCAL | MAPPABLE},
            {1, MAPPABLE | CACHED},
            {0, LOCAL | AMD_UNCACHED},
            {1, MAPPABLE | CACHED | AMD_UNCACHED}
        });
    }

    private static MemoryTypes laptop() {
        return amd(AdapterKind.INTEGRATED, 256, 3584);
    }

    private static MemoryTypes device(AdapterKind kind, long[] heapsMib, int[][] heapAndFlags) {
        return new MemoryTypes(
                kind,
                IntStream.range(0, heapAndFlags.length)
                        .mapToObj(i -> new MemoryTypes.Type(
                                i, heapAndFlags[i][1], heapAndFlags[i][0], heapsMib[heapAndFlags[i][0]] * MIB))
                        .toList());
    }

    private static List<Integer> order(MemoryTypes types, Kind kind, int allowed) {
        return types.choose(kind, allowed).stream().map(MemoryTypes.Type::index).toList();
    }

    @Test
    void anIntegratedGpuCountsEveryHeapAndTakesItsLocalOnesFirst() {
        assertThat(laptop().deviceBytes()).isEqualTo(4096 * MIB);
        assertThat(laptop().largestHeapBytes()).isEqualTo(3584 * MIB);
        assertThat(order(laptop(), Kind.DEVICE, ANY)).containsExactly(0, 2, 1);
        assertThat(order(laptop(), Kind.DOWNLOAD, ANY)).containsExactly(3, 2);
    }

    @Test
    void aDiscreteGpuKeepsArraysInItsLargestLocalHeap() {
        MemoryTypes radeon = amd(AdapterKind.DISCRETE, 7936, 8176);
        MemoryTypes geforce = device(AdapterKind.DISCRETE, new long[] {7987, 15360, 214}, new int[][] {
            {1, 0}, {0, LOCAL}, {1, MAPPABLE}, {1, MAPPABLE | CACHED}, {2, LOCAL | MAPPABLE}
        });
        assertThat(radeon.deviceBytes()).isEqualTo(7936 * MIB);
        assertThat(order(radeon, Kind.DEVICE, ANY)).containsExactly(0);
        assertThat(geforce.deviceBytes()).isEqualTo(7987 * MIB);
        assertThat(order(geforce, Kind.DEVICE, ANY)).containsExactly(1);
        assertThat(order(geforce, Kind.UPLOAD, ANY)).containsExactly(3, 4);
    }

    @Test
    void aHeapCountsOnceAndTypesThatNeedAFeatureNotAtAll() {
        MemoryTypes unified = device(AdapterKind.INTEGRATED, new long[] {5461, 256}, new int[][] {
            {0, LOCAL | LAZY}, {1, LOCAL | PROTECTED}, {0, LOCAL}, {0, LOCAL | MAPPABLE | CACHED}
        });
        assertThat(unified.deviceBytes()).isEqualTo(5461 * MIB);
        assertThat(order(unified, Kind.DEVICE, ANY)).containsExactly(2);
        assertThat(order(laptop(), Kind.DEVICE, 0b11_1010)).containsExactly(1);
    }

    @Test
    void allocationsGoOnToTheNextHeapAndComeBackWhenThereIsRoom() {
        Heaps heaps = new Heaps(laptop(), 4096);
        List<Heaps.Memory> taken = new ArrayList<>();
        for (long mib : new long[] {1024, 200, 200, 200}) {
            taken.add(heaps.allocate(Kind.DEVICE, ANY, mib * MIB, type -> type));
        }
        assertThat(taken).map(Heaps.Memory::handle).containsExactly(1L, 0L, 2L, 1L);
        heaps.freed(taken.get(1));
        assertThat(heaps.allocate(Kind.DEVICE, ANY, 200 * MIB, type -> type).heap())
                .isZero();
    }

    @Test
    void aHeapThatOthersHaveFilledIsPassedOver() {
        Heaps heaps = new Heaps(laptop(), 4096);
        assertThat(heaps.allocate(Kind.DEVICE, ANY, MIB, type -> type == 1 ? type : full())
                        .heap())
                .isOne();
        assertThatThrownBy(() -> heaps.allocate(Kind.DEVICE, ANY, MIB, _ -> full()))
                .hasMessage("full");
        assertThatThrownBy(() -> heaps.allocate(Kind.DEVICE, ANY, 4000 * MIB, type -> type))
                .isInstanceOf(DeviceMemoryException.class)
                .hasMessageContaining("no heap that large");
    }

    private static long full() {
        throw new DeviceMemoryException("full");
    }

    @Test
    void theDriversCountOfAllocationsIsNeverPassed() {
        Heaps heaps = new Heaps(laptop(), 2);
        Heaps.Memory first = heaps.allocate(Kind.DEVICE, ANY, MIB, type -> type);
        heaps.allocate(Kind.UPLOAD, ANY, MIB, type -> type);
        assertThatThrownBy(() -> heaps.allocate(Kind.DEVICE, ANY, MIB, type -> type))
                .isInstanceOf(DeviceMemoryException.class)
                .hasMessageContaining("only 2 allocations");
        heaps.freed(first);
        assertThat(heaps.allocate(Kind.DEVICE, ANY, MIB, type -> type)).isEqualTo(first);
    }
}
