package dev.sugarcube.driver.cuda;

import dev.sugarcube.compiler.emit.ptx.PtxEntry;
import dev.sugarcube.compiler.ir.abi.TensorMap;
import dev.sugarcube.driver.Command.Dispatch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Encodes a dispatch's tensor maps, in memory that the next one overwrites. */
final class TensorMaps {
    /** As many as the parameters of a kernel can hold. */
    static final int MAX_COUNT = 256;

    private static final int RANK = 3;

    private static final int MAX_RANK = 5;

    private final Cuda cuda;
    private final MemorySegment maps;
    private final MemorySegment sizes;
    private final MemorySegment strides;
    private final MemorySegment box;
    private final MemorySegment steps;
    private final MemorySegment unfoldedStrides;
    private final MemorySegment unfoldedSteps;
    private final MemorySegment origins;
    private final MemorySegment uppers;

    TensorMaps(Cuda cuda, Arena arena) {
        this.cuda = cuda;
        this.maps = arena.allocate((long) MAX_COUNT * PtxEntry.TENSOR_MAP_BYTES, PtxEntry.TENSOR_MAP_BYTES);
        this.sizes = arena.allocate(ValueLayout.JAVA_LONG, MAX_RANK);
        this.strides = arena.allocateFrom(ValueLayout.JAVA_LONG, 0, TensorMap.PLANE_BYTES);
        this.box = arena.allocateFrom(ValueLayout.JAVA_INT, 0, 0, 1);
        this.steps = arena.allocateFrom(ValueLayout.JAVA_INT, 1, 1, 1);
        this.unfoldedStrides = arena.allocate(ValueLayout.JAVA_LONG, MAX_RANK);
        this.unfoldedSteps = arena.allocateFrom(ValueLayout.JAVA_INT, 1, 1, 1, 1, 1);
        this.origins = arena.allocate(ValueLayout.JAVA_INT, MAX_RANK);
        this.uppers = arena.allocate(ValueLayout.JAVA_INT, MAX_RANK);
    }

    long addressOf(int index) {
        return maps.address() + (long) index * PtxEntry.TENSOR_MAP_BYTES;
    }

    void encode(int index, TensorMap map, Dispatch dispatch) {
        long[] scalars = dispatch.scalars();
        int bytes = map.format().bytes();
        sizes.setAtIndex(ValueLayout.JAVA_LONG, 0, TensorMap.valueOf(map.width(), scalars));
        long address = Memory.addressOf(dispatch.span(map.buffer())) + TensorMap.valueOf(map.offset(), scalars) * bytes;
        if (!map.spatialAxes().isEmpty()) {
            encodeUnfolded(index, map, address, scalars);
            return;
        }
        sizes.setAtIndex(ValueLayout.JAVA_LONG, 1, TensorMap.valueOf(map.lines(), scalars));
        sizes.setAtIndex(ValueLayout.JAVA_LONG, 2, TensorMap.valueOf(map.planes(), scalars));
        strides.setAtIndex(ValueLayout.JAVA_LONG, 0, TensorMap.valueOf(map.lineStride(), scalars) * bytes);
        box.setAtIndex(ValueLayout.JAVA_INT, 0, map.boxWidth());
        box.setAtIndex(ValueLayout.JAVA_INT, 1, map.boxLines());
        cuda.call(
                Api.TENSOR_MAP_ENCODE_TILED,
                addressOf(index),
                typeOf(map).value(),
                RANK,
                address,
                sizes.address(),
                strides.address(),
                box.address(),
                steps.address(),
                Code.TENSOR_MAP_INTERLEAVE_NONE.value(),
                swizzleOf(map.boxWidth() * bytes).value(),
                Code.TENSOR_MAP_L2_PROMOTION_L2_128B.value(),
                Code.TENSOR_MAP_FLOAT_OOB_FILL_NONE.value());
    }

    private void encodeUnfolded(int index, TensorMap map, long address, long[] scalars) {
        int bytes = map.format().bytes();
        int rank = map.spatialAxes().size();
        for (int i = 0; i < rank; i++) {
            TensorMap.SpatialAxis axis = map.spatialAxes().get(i);
            sizes.setAtIndex(ValueLayout.JAVA_LONG, i + 1, TensorMap.valueOf(axis.size(), scalars));
            unfoldedStrides.setAtIndex(ValueLayout.JAVA_LONG, i, TensorMap.valueOf(axis.stride(), scalars) * bytes);
            origins.setAtIndex(ValueLayout.JAVA_INT, i, (int) TensorMap.valueOf(axis.origin(), scalars));
            uppers.setAtIndex(ValueLayout.JAVA_INT, i, (int) TensorMap.valueOf(axis.upper(), scalars));
            unfoldedSteps.setAtIndex(ValueLayout.JAVA_INT, i + 1, (int) TensorMap.valueOf(axis.step(), scalars));
        }
        sizes.setAtIndex(ValueLayout.JAVA_LONG, rank + 1, TensorMap.valueOf(map.lines(), scalars));
        unfoldedStrides.setAtIndex(ValueLayout.JAVA_LONG, rank, TensorMap.valueOf(map.lineStride(), scalars) * bytes);
        unfoldedSteps.setAtIndex(ValueLayout.JAVA_INT, rank + 1, 1);
        cuda.call(
                Api.TENSOR_MAP_ENCODE_IM2COL,
                addressOf(index),
                typeOf(map).value(),
                rank + 2,
                address,
                sizes.address(),
                unfoldedStrides.address(),
                origins.address(),
                uppers.address(),
                map.boxWidth(),
                map.boxLines(),
                unfoldedSteps.address(),
                Code.TENSOR_MAP_INTERLEAVE_NONE.value(),
                swizzleOf(map.boxWidth() * bytes).value(),
                Code.TENSOR_MAP_L2_PROMOTION_L2_128B.value(),
                Code.TENSOR_MAP_FLOAT_OOB_FILL_NONE.value());
    }

    private static Code typeOf(TensorMap map) {
        return switch (map.format()) {
            case E4M3, E5M2, BYTE -> Code.TENSOR_MAP_DATA_TYPE_UINT8;
            case HALF, BFLOAT16 -> Code.TENSOR_MAP_DATA_TYPE_UINT16;
            // The engine then rounds, where the matrix units would truncate.
            case TF32 -> Code.TENSOR_MAP_DATA_TYPE_TFLOAT32;
            case FLOAT, INT -> Code.TENSOR_MAP_DATA_TYPE_UINT32;
            case DOUBLE -> Code.TENSOR_MAP_DATA_TYPE_UINT64;
        };
    }

    private static Code swizzleOf(int bytes) {
        return switch (bytes) {
            case 16 -> Code.TENSOR_MAP_SWIZZLE_NONE;
            case 32 -> Code.TENSOR_MAP_SWIZZLE_32B;
            case 64 -> Code.TENSOR_MAP_SWIZZLE_64B;
            default -> Code.TENSOR_MAP_SWIZZLE_128B;
        };
    }
}
