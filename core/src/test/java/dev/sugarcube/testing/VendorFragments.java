package dev.sugarcube.testing;

import dev.sugarcube.Adapters;
import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.compiler.ir.matrix.FragmentLayout;
import dev.sugarcube.compiler.ir.matrix.FragmentLayouts;
import dev.sugarcube.compiler.ir.matrix.Fragments;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.driver.Adapter;
import java.util.Map;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;

/** Layouts of 16 columns of sums, of the kinds that GPUs have. */
@SuppressWarnings({"UnusedMethod", "EffectivelyPrivate", "ImmutableEnumChecker"}) // Overrides calls them.
public enum VendorFragments {
    /** NVIDIA's: a lane has pairs of neighbours. */
    QUADS(16, 32, (lane, i) -> (lane / 4 + i / 2 % 2 * 8) * 16 + lane % 4 * 2 + i % 2 + i / 4 * 8),

    /** A lane has every other row of a column. */
    WAVE_32(16, 32, (lane, i) -> 32 * i + lane),

    WAVE_64(16, 64, (lane, i) -> 64 * i + lane),

    /** A lane has a whole column. */
    SIMD_16(8, 16, (lane, i) -> 16 * i + lane);

    public final int rows;
    public final int lanes;
    private final IntBinaryOperator place;

    VendorFragments(int rows, int lanes, IntBinaryOperator place) {
        this.rows = rows;
        this.lanes = lanes;
        this.place = place;
    }

    /** Those of each lane's components in turn. */
    public int[] places() {
        int length = rows * 16 / lanes;
        return IntStream.range(0, rows * 16)
                .map(i -> place.applyAsInt(i / length, i % length))
                .toArray();
    }

    public MatrixUnits units() {
        FragmentLayouts layouts =
                FragmentLayouts.all(FragmentLayout.fit(lanes, places()).orElseThrow());
        return MatrixUnits.of(new Fragments(rows, 16, lanes, Map.of(MatrixFormat.HALF, 16), false, false, layouts));
    }

    /** A Vulkan device that lays out its accumulators so. It cannot multiply halves. */
    public Device posedBy(DeviceInfo device) {
        return Adapters.openChanged(
                device,
                adapter -> Overrides.of(Adapter.class, adapter, new Object() {
                    public MatrixUnits matrixUnits() {
                        return units();
                    }
                }));
    }
}
