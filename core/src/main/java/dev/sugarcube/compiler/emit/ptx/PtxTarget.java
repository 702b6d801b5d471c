package dev.sugarcube.compiler.emit.ptx;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.Pass;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.PassList;
import dev.sugarcube.compiler.lower.Passes;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.arithmetic.DivideByConstants;
import dev.sugarcube.compiler.lower.arithmetic.InlineMath;
import dev.sugarcube.compiler.lower.arithmetic.JavaSemantics;
import dev.sugarcube.compiler.lower.memory.HoistDisplacements;
import dev.sugarcube.compiler.lower.memory.ScalarizeArrays;
import dev.sugarcube.compiler.lower.memory.WidenAccesses;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import dev.sugarcube.compiler.lower.updates.GroupCombiner;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * PTX for NVIDIA's GPUs. A newer GPU than Hopper takes Hopper's portable instructions.
 *
 * @param architecture as in 90 for sm_90; at least {@link #OLDEST_ARCHITECTURE}
 * @param driverVersion as in 12010 for CUDA 12.1; at least {@link #OLDEST_DRIVER}
 */
public record PtxTarget(int architecture, int driverVersion) implements Target {
    public static final int OLDEST_ARCHITECTURE = 70;

    /** The first with PTX 8.0. */
    public static final int OLDEST_DRIVER = 12_000;

    /** The first with PTX 8.1, which takes more than 4 KiB of arguments. */
    public static final int LARGE_ARGUMENTS_DRIVER = 12_010;

    /** The first with PTX 8.4, in which {@code mma.sync} takes fp8. */
    private static final int FLOAT8_DRIVER = 12_040;

    private static final int LEAST_SHARED_BYTES = 48 << 10;

    private static final Set<Feature> FEATURES = Collections.unmodifiableSet(EnumSet.allOf(Feature.class));

    private static final List<Pass> LAUNCH = PassList.concat(
            List.of(Pass.of("HoistDisplacements", HoistDisplacements::apply)
                    .onlyIf((kernel, _) -> kernel.hasTileSteps())),
            Passes.launchOnGpu(WidenAccesses.ofBuffers(PtxTarget::wideLanes)));

    private static final List<Pass> CODE = PassList.concat(
            List.of(
                    Passes.DEAD_CODE,
                    Passes.OUTLINE_METHODS,
                    Passes.lowerAtomics(atomic -> atomic.type().isInteger() || atomic.op() == AtomicOp.ADD, true),
                    Passes.MERGE_EXITS),
            Quirks.NVIDIA_PTX.at(Quirks.Point.BEFORE_MATH),
            List.of(
                    Passes.inlineMath(new InlineMath.Means(true, true)),
                    Passes.UNROLL_DIVISIONS,
                    Pass.of("DivideByConstants", DivideByConstants::apply),
                    Pass.of("JavaSemantics", kernel -> JavaSemantics.apply(kernel, PtxTarget::isExact))),
            Quirks.NVIDIA_PTX.at(Quirks.Point.AFTER_MATH),
            List.of(
                    Pass.of("OrderBatches", OrderBatches::apply),
                    Pass.of("InsertWaits", InsertWaits::apply),
                    Pass.of("ReleaseEarly", ReleaseEarly::apply)),
            Quirks.NVIDIA_PTX.at(Quirks.Point.BEFORE_LEAVING_SSA),
            List.of(Passes.LEAVE_SSA, Pass.of("ScalarizeArrays", ScalarizeArrays::apply)));

    /** The one difference comes last, so that a dump for all architectures runs the rest once. */
    private static final List<Pass> CODE_BEFORE_AMPERE =
            PassList.concat(CODE, List.of(Pass.of("ExpandFloatMinMax", PtxTarget::expandFloatMinMax)));

    @Override
    public String extension() {
        return "ptx";
    }

    @Override
    public boolean isText() {
        return true;
    }

    @Override
    public Set<Feature> features() {
        return FEATURES;
    }

    @Override
    public boolean isGrid() {
        return true;
    }

    @Override
    public boolean hasLongIndices() {
        return true;
    }

    @Override
    public boolean hasWideAccess(Element element) {
        return true;
    }

    @Override
    public GroupCombiner.Means meansToCombine() {
        return new GroupCombiner.Means(Shape.MAX_SUBGROUP_SIZE, true, LEAST_SHARED_BYTES, 0);
    }

    private static List<Integer> wideLanes(Element element) {
        return IntStream.iterate(PtxMemory.WIDEST_BYTES / element.bytes(), lanes -> lanes > 1, lanes -> lanes / 2)
                .boxed()
                .toList();
    }

    @Override
    public Optional<Arithmetic> promisedArithmetic() {
        return Optional.of(Arithmetic.EXACT);
    }

    @Override
    public PassList passes() {
        return new PassList(LAUNCH, architecture >= 80 ? CODE : CODE_BEFORE_AMPERE);
    }

    @Override
    public byte[] emit(VerifiedKernel kernel, Signature signature, PassContext context, boolean withLines) {
        return PtxEmitter.emit(kernel, signature, this, withLines).getBytes(StandardCharsets.US_ASCII);
    }

    /** Before sm_80, these instructions cannot be asked to return a NaN. */
    private static boolean isFloatMinMax(Expr expr) {
        return expr instanceof Binary(var op, var _, var _)
                && (op == BinaryOp.MIN || op == BinaryOp.MAX)
                && expr.type() == Type.F32;
    }

    private static Kernel expandFloatMinMax(Kernel kernel) {
        return kernel.computes(PtxTarget::isFloatMinMax)
                ? JavaSemantics.apply(kernel, expr -> !isFloatMinMax(expr))
                : kernel;
    }

    /** Whether the instruction for an expression gives Java's answer, where other languages' do not. */
    private static boolean isExact(Expr expr) {
        return switch (expr) {
            case Binary(var op, var _, var _) when op == BinaryOp.MIN || op == BinaryOp.MAX -> expr.type() == Type.F32;
            case Binary binary -> binary.type().isFloat();
            // The other casts to integers make the least integer of a NaN.
            case Convert(var type, var operand) -> type == Type.I32 && operand.type() == Type.F32;
            // The assembler takes a float's magnitude to be at least zero, though it may be a NaN.
            case Unary(var op, var _) -> op != UnaryOp.ABS || expr.type() != Type.F32;
            case Select _ -> true;
            default -> false;
        };
    }

    @Override
    public boolean drives(MatrixUnits.Kind units) {
        return units == matrixUnits().kind() || (units == MatrixUnits.Kind.WARP && architecture >= 80);
    }

    public MatrixUnits matrixUnits() {
        MatrixUnits units =
                architecture == 90 ? MatrixUnits.WARPGROUP : architecture >= 80 ? MatrixUnits.WARP : MatrixUnits.NONE;
        return architecture >= 89 && driverVersion >= FLOAT8_DRIVER ? units : units.withoutFloat8();
    }

    String version(boolean multipliesFloat8) {
        if (multipliesFloat8) {
            return "8.4";
        }
        return driverVersion >= LARGE_ARGUMENTS_DRIVER ? "8.1" : "8.0";
    }

    /** The {@code a} unlocks what only Hopper has. */
    String name(boolean multipliesFloat8) {
        if (architecture >= 90) {
            return architecture == 90 ? "sm_90a" : "sm_90";
        }
        return multipliesFloat8 ? "sm_89" : architecture >= 80 ? "sm_80" : "sm_70";
    }

    /** The blocks that a multiprocessor surely runs at once. The assembler ignores a bound above that, with a warning. */
    int maxResidents(int threads) {
        int capacity = architecture == 75 ? 1024 : architecture % 10 == 0 && architecture <= 100 ? 2048 : 1536;
        return Math.clamp(capacity / (Math.ceilDiv(threads, 32) * 32), 1, 16);
    }

    public int maxArgumentBytes() {
        return driverVersion >= LARGE_ARGUMENTS_DRIVER ? 32_764 : 4096;
    }
}
