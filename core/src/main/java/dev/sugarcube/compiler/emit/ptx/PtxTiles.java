package dev.sugarcube.compiler.emit.ptx;

import static dev.sugarcube.compiler.emit.ptx.PtxModule.vector;

import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.abi.TensorMap;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The instructions of the matrix units and of asynchronous copies. */
final class PtxTiles {
    private static final int CHUNK_WORDS = 4;

    private final PtxModule module;
    private final PtxAddresses addresses;
    private final Function<Value, String> registers;
    private final List<TensorMap> maps;
    private final PtxRoles roles;

    /** How many batches the last wait has left running, unless one has begun since. */
    private int leftRunning;

    PtxTiles(
            PtxModule module,
            PtxAddresses addresses,
            PtxRoles roles,
            List<TensorMap> maps,
            Function<Value, String> registers) {
        this.module = module;
        this.addresses = addresses;
        this.roles = roles;
        this.maps = maps;
        this.registers = registers;
    }

    /** Otherwise each map's first copy would wait for it, one after another. */
    void prefetchMaps() {
        maps.forEach(map -> module.add("prefetch.tensormap", "[" + descriptorOf(map) + "]"));
    }

    /** Appends a step, and returns the register of its result if it has one. */
    @Nullable
    String step(TileStep step) {
        switch (step.op()) {
            case PACK -> {
                return pack(MatrixFormat.of(step.known(0)), operand(step, 1), operand(step, 2));
            }
            case ADDRESS_OF -> {
                return addresses.base(step.array(0));
            }
            case STORE_WORDS -> {
                int count = step.known(1);
                module.add(
                        "st." + PtxAddresses.space(step.memories().getFirst()) + (count == 1 ? "" : ".v" + count)
                                + ".b32",
                        address(step, 0, 0),
                        vector(step.operands().subList(2, 2 + count).stream()
                                .map(registers)
                                .toList()));
            }
            case OPEN -> {
                return roles.ringOf(step).open(step.known(0));
            }
            case ARRIVE -> roles.ringOf(step).arrive();
            case AWAIT -> roles.ringOf(step).await();
            case RELEASE -> roles.ringOf(step).release(step.known(0));
            case TAKE_TURN -> roles.takeTurn();
            case PASS_TURN -> roles.passTurn();
            case COPY_WORDS ->
                module.add(
                        "cp.async.cg.shared.global", address(step, 0, 0), address(step, 1, 1), "16", operand(step, 2));
            case COPY_TENSOR -> copyTensor(step);
            case FENCE_COPIES -> module.add("fence.proxy.async.shared::cta");
            case LOAD_SQUARES ->
                module.add(
                        "ldmatrix.sync.aligned.m8n8.x4" + (step.known(2) != 0 ? ".trans" : "") + ".shared.b16",
                        range(step, 0, step.known(0), CHUNK_WORDS),
                        address(step, 1, 1));
            case LOAD_DOUBLE ->
                module.add("ld.shared.f64", addresses.register(step.array(0), step.known(0)), address(step, 1, 1));
            case MULTIPLY_IN_WARP -> multiplyInWarp(step);
            case MULTIPLY_DOUBLE_SQUARE -> {
                String sums = range(step, 0, step.known(0), 2);
                module.add(
                        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64",
                        sums,
                        range(step, 1, step.known(1), 1),
                        range(step, 2, step.known(2), 1),
                        sums);
            }
            case BEGIN_BATCH -> module.add("wgmma.fence.sync.aligned");
            case MULTIPLY_IN_WARPGROUP -> multiplyInWarpgroup(step);
            case END_BATCH -> {
                module.add("wgmma.commit_group.sync.aligned");
                leftRunning = 0;
            }
            case AWAIT_BATCHES -> awaitBatches(step.known(0));
            case AGREE,
                    READ_TILE,
                    WRITE_TILE,
                    END_WRITE,
                    SETTLE,
                    RETIRE,
                    LOAD_WORDS,
                    CONVERT_FRAGMENT,
                    LOAD_FRAGMENT,
                    COUNT_COMPONENTS,
                    MULTIPLY_FRAGMENTS,
                    COPY_LINES,
                    MULTIPLY_BLOCKS -> throw PtxOperators.notLowered(step.op());
        }
        return null;
    }

    /** A wait for batches that were left to overlap some arithmetic must stay behind that. */
    private void awaitBatches(int running) {
        Runnable wait = () -> module.add("wgmma.wait_group.sync.aligned", Integer.toString(running));
        if (running < leftRunning) {
            module.pinned(wait);
        } else {
            wait.run();
        }
        leftRunning = running;
    }

    private String pack(MatrixFormat format, String low, String high) {
        return format.isNarrow()
                ? module.op(Type.I32, "cvt.rn." + typeOf(format) + "x2.f32", high, low)
                : module.op(Type.I32, "cvt.rna.tf32.f32", low);
    }

    private void copyTensor(TileStep step) {
        TensorMap map = TensorMap.of(step);
        int boxes = step.known(4);
        int boxBytes = map.boxWidth() * map.boxLines() * map.format().bytes();
        roles.ringOf(step).fill(boxes, boxes * boxBytes, (box, barrier, groups) -> {
            PtxBox from = PtxBox.of(module, map, box, index -> operand(step, index));
            module.add(
                    from.instruction() + (groups == null ? "" : ".multicast::cluster"),
                    addresses.of(step.array(0), step.operands().getFirst(), box * boxBytes / Integer.BYTES),
                    "[" + descriptorOf(map) + ", " + vector(from.coordinates()) + "]",
                    barrier
                            + (from.taps().isEmpty() ? "" : ", " + vector(from.taps()))
                            + (groups == null ? "" : ", " + groups));
        });
    }

    private String descriptorOf(TensorMap map) {
        return module.op(
                Type.I64, "cvta.param.u64", module.op(Type.I64, "mov.u64", PtxModule.tensorMap(maps.indexOf(map))));
    }

    private void multiplyInWarp(TileStep step) {
        MatrixFormat format = MatrixFormat.of(step.known(0));
        if (format.isFloat8()) {
            module.requireFloat8();
        }
        String sums = range(step, 0, step.known(1), 4);
        int rights = format == MatrixFormat.DOUBLE ? 4 : 2;
        module.add(
                "mma.sync.aligned.m16n8" + depthOf(format) + ".row.col"
                        + typesOf(MatrixFormat.of(step.known(4)), format) + "." + typeOf(format.sums()),
                sums,
                range(step, 1, step.known(2), 2 * rights),
                range(step, 2, step.known(3), rights),
                sums);
    }

    private void multiplyInWarpgroup(TileStep step) {
        MatrixFormat format = MatrixFormat.of(step.known(0));
        int columns = step.known(2);
        boolean isLeftShared = step.array(1).isShared();
        List<String> operands = new ArrayList<>(List.of(
                range(step, 0, step.known(1), columns / 2),
                isLeftShared ? operand(step, 3) : range(step, 1, step.known(3), 4),
                operand(step, 4),
                Integer.toString(step.known(5))));
        if (format != MatrixFormat.BYTE) {
            operands.addAll(List.of("1", "1"));
        }
        if (format.isNarrow()) {
            if (isLeftShared) {
                operands.add(Integer.toString(step.known(6)));
            }
            operands.add(Integer.toString(step.known(7)));
        }
        module.add(
                "wgmma.mma_async.sync.aligned.m64n" + columns + depthOf(format)
                        + typesOf(MatrixFormat.of(step.known(8)), format),
                operands.toArray(String[]::new));
    }

    private static String depthOf(MatrixFormat format) {
        return format == MatrixFormat.DOUBLE ? "k16" : "k" + 32 / format.bytes();
    }

    private static String typesOf(MatrixFormat left, MatrixFormat right) {
        return "." + typeOf(right.sums()) + "." + typeOf(left) + "." + typeOf(right);
    }

    private static String typeOf(MatrixFormat format) {
        return switch (format) {
            case HALF -> "f16";
            case BFLOAT16 -> "bf16";
            case TF32 -> "tf32";
            case FLOAT -> "f32";
            case E4M3 -> "e4m3";
            case E5M2 -> "e5m2";
            case BYTE -> "s8";
            case INT -> "s32";
            case DOUBLE -> "f64";
        };
    }

    private String operand(TileStep step, int operand) {
        return registers.apply(step.operands().get(operand));
    }

    private String address(TileStep step, int memory, int operand) {
        return addresses.of(step.memories().get(memory), step.operands().get(operand), 0);
    }

    private String range(TileStep step, int memory, int first, int count) {
        return vector(IntStream.range(first, first + count)
                .mapToObj(index -> addresses.register(step.array(memory), index))
                .toList());
    }
}
