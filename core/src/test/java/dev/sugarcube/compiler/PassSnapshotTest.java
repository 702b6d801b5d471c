package dev.sugarcube.compiler;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.Atomics;
import dev.sugarcube.ByteMath;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.Unroll;
import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.emit.ptx.PtxTarget;
import dev.sugarcube.compiler.emit.spirv.SpirvTarget;
import dev.sugarcube.compiler.emit.wgsl.WgslTarget;
import dev.sugarcube.compiler.frontend.Programs;
import dev.sugarcube.compiler.ir.Access;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.ir.print.Printer;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.Pass;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.PassList;
import dev.sugarcube.compiler.lower.Passes;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.arithmetic.FastMath;
import dev.sugarcube.compiler.lower.calls.OutlineMethods;
import dev.sugarcube.compiler.lower.control.RemoveChecks;
import dev.sugarcube.compiler.lower.groups.GridMapping;
import dev.sugarcube.compiler.lower.memory.RunPart;
import dev.sugarcube.compiler.lower.memory.StoreLog;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import dev.sugarcube.compiler.lower.updates.AtomicUpdates;
import dev.sugarcube.compiler.lower.updates.GroupCombiner;
import dev.sugarcube.compiler.lower.watch.WatchAccesses;
import dev.sugarcube.compiler.lower.watch.WatchPlan;
import dev.sugarcube.compiler.sharing.AccessKind;
import dev.sugarcube.compiler.sharing.SharedAccess;
import dev.sugarcube.compiler.sharing.Verdict;
import dev.sugarcube.compiler.sharing.updates.Updates;
import dev.sugarcube.driver.Vendor;
import dev.sugarcube.testing.Snapshots;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each pass alone, on a small kernel: the IR before and after it, or its refusal. */
class PassSnapshotTest {
    private static final Arithmetic FLUSHES =
            new Arithmetic(true, true, true, true, true, false, true, true, false, false);

    private static final List<Target> TARGETS = List.of(
            new SpirvTarget(
                    EnumSet.noneOf(Feature.class),
                    List.of(),
                    128,
                    new SpirvTarget.Subgroups(true, false, 32, 32 << 10, 1024),
                    true,
                    Stream.of(Vendor.values())
                            .map(vendor -> vendor.quirks(""))
                            .reduce(Quirks.LAVAPIPE.plus(Quirks.MOLTEN_VK), Quirks::plus)),
            new WgslTarget(EnumSet.allOf(Feature.class), true, false, Quirks.NONE),
            new PtxTarget(PtxTarget.OLDEST_ARCHITECTURE, PtxTarget.OLDEST_DRIVER),
            Targets.JVM);

    private static final Shape GROUP = new Shape(1, 32, 1, 1, 32, Shape.Counts.LINE, MatrixUnits.NONE);
    private static final Buffer OUT = new Buffer(1, Element.INT);

    /** Those that make a variant, which no target lists. */
    private static final List<Pass> VARIANT_PASSES = List.of(
            Pass.of("WatchAccesses", kernel -> WatchAccesses.apply(watchOfAll(kernel))),
            Pass.of("AtomicUpdates", kernel -> AtomicUpdates.apply(kernel, allAtomic(kernel))),
            Pass.of("RemoveChecks", kernel -> RemoveChecks.apply(kernel, _ -> true)),
            Pass.of("FastMath", FastMath::apply),
            Pass.of("RunPart", kernel -> RunPart.apply(kernel, kernel.buffers())),
            Pass.of("StoreLog", kernel -> StoreLog.apply(kernel, Map.of(OUT, new Buffer(2, Element.INT)))));

    /** Those that a target applies only to kernels too large to read. */
    private static final List<Pass> EAGER_PASSES = List.of(
            Pass.of("OutlineMethods", kernel -> OutlineMethods.apply(kernel, 0)),
            Passes.shareCallees(0),
            Passes.cutChains(1));

    private static Map<String, Supplier<Kernel>> examples(int[] a, float[] x, long[] longs, byte[] bytes) {
        Supplier<Kernel> copy = item(i -> a[i] = a[i + 1]);
        Supplier<Kernel> shares = group(item -> {
            int[] shared = item.sharedInts(32);
            shared[item.localIndex()] = 1;
            item.barrier();
            a[item.localIndex()] = shared[0];
        });
        Supplier<Kernel> rereads = group(item -> {
            a[item.localIndex()] = 1;
            item.barrier();
            a[item.localIndex() + 32] = a[0];
        });
        Supplier<Kernel> sum = item(i -> {
            for (int k = 0; k < i; k++) {
                a[i] += k;
            }
        });
        return Map.ofEntries(
                entry("AddStarts", copy),
                entry("AddStartsIfAny", copy),
                entry("AtomicUpdates", item(i -> a[a[i] & 3]++)),
                entry("BranchOnUnsignedOrder", item(i -> a[i] = Integer.compareUnsigned(a[i], i))),
                entry("CarryLongSums", item(i -> Atomics.add(longs, 0, i))),
                entry(
                        "ContainFaults",
                        after(
                                () -> checked(GROUP, (GridKernel) item -> {
                                    a[a[0]] = 1;
                                    item.barrier();
                                }),
                                Passes.LEAVE_SSA,
                                Passes.STRUCTURE_EXITS)),
                entry("ConvertHalves", item(i -> x[i] = Float.float16ToFloat((short) i))),
                entry("ExpandByteDots", item(i -> a[i] = ByteMath.dotMixed(a[i], i, 7))),
                entry(
                        "CutChains",
                        built(ir -> ir.block(done -> {
                            for (int k = 0; k < 5; k++) {
                                ir.when(ir.compare(Relation.EQUAL, Scalar.WIDTH, Constant.of(k)), () -> ir.leave(done));
                            }
                            ir.store(OUT, Constant.of(0), Constant.of(1));
                        }))),
                entry("DeadCode", built(ir -> {
                    ir.load(OUT, Constant.of(1));
                    ir.store(OUT, Constant.of(0), Constant.of(2));
                })),
                entry("DivideByConstants", item(i -> a[i] /= 7)),
                entry("ExpandFloatMinMax", item(i -> x[i] = Math.max(x[i], 2))),
                entry("FastMath", item(i -> x[i] = x[i] * 3 + 1)),
                entry("FuseDivisions", item(i -> x[i] = (float) Math.sqrt(x[i]))),
                entry("GridMapping", copy),
                entry("GridSlices", built(ir -> ir.store(OUT, ir.position(Coordinate.GROUP_X), Constant.of(1)))),
                entry("GroupScratch", rereads),
                entry("GuardSubnormals", item(i -> a[i] = (int) Math.signum(Math.fma(x[i], x[i], 1)))),
                entry("HideExits", built(ir -> {
                    Label loop = new Label();
                    ir.add(new Stmt.Loop(loop, List.of(), List.of(), ir.region(() -> {
                        for (int k = 0; k < 9; k++) {
                            ir.when(
                                    ir.compare(Relation.EQUAL, Scalar.WIDTH, Constant.of(k)),
                                    () -> ir.add(new Stmt.Break(loop, List.of())));
                        }
                        ir.store(OUT, Constant.of(0), Constant.of(1));
                    })));
                })),
                entry("HideFloats", item(i -> x[i] = x[i] * x[i] + 1)),
                entry("HideLengths", () -> checked(Shape.LINE, (Kernel1D) i -> a[i] = a[a[i]])),
                entry("HideLowBits", item(i -> a[i] = (byte) longs[i] & 1)),
                entry("HideNegations", item(i -> a[i] = Math.max(-a[i], 1))),
                entry("HideShifts", item(i -> a[i] = i + (a[i] >> 24))),
                entry("HoistDisplacements", built(ir -> {
                    var column = ir.load(OUT, Constant.of(0));
                    var index = ir.binary(BinaryOp.ADD, ir.load(OUT, Constant.of(1)), ir.plus(column, 8));
                    ir.add(new Stmt.TileStep(TileOp.END_BATCH, List.of(), List.of(), List.of(), Site.GENERATED));
                    ir.store(OUT, column, ir.load(OUT, index));
                })),
                entry("IfConversion", group(item -> {
                    item.barrier();
                    int own = item.localIndex();
                    a[own] = own > 3 && own < 9 ? own + 1 : own * 5;
                })),
                entry("InlineMath", item(i -> x[i] = x[i] % 3)),
                entry("InsertWaits", built(ir -> {
                    List<Memory> sums = List.of(LocalArray.ofTile(Type.F32, 4, false));
                    step(ir, TileOp.MULTIPLY_IN_WARPGROUP, sums);
                    step(ir, TileOp.END_BATCH, List.of());
                    step(ir, TileOp.END_BATCH, List.of());
                    step(ir, TileOp.SETTLE, sums);
                })),
                entry("OrderBatches", built(ir -> {
                    for (int adds = 1; adds >= 0; adds--) {
                        step(ir, TileOp.BEGIN_BATCH, List.of());
                        List<Memory> sums = List.of(LocalArray.ofTile(Type.F32, 4, false));
                        step(ir, TileOp.MULTIPLY_IN_WARPGROUP, sums, 0, 0, 0, 0, 0, adds);
                        step(ir, TileOp.END_BATCH, List.of());
                    }
                })),
                entry("ReleaseEarly", built(ir -> {
                    Memory stages = LocalArray.ofTile(Type.I32, 256, true);
                    step(ir, TileOp.COPY_TENSOR, List.of(stages, LocalArray.ofTile(Type.I32, 4, true), OUT));
                    for (int use = 0; use < 2; use++) {
                        step(ir, TileOp.MULTIPLY_IN_WARPGROUP, List.of(LocalArray.ofTile(Type.F32, 4, false), stages));
                        step(ir, TileOp.AWAIT_BATCHES, List.of(stages), 0);
                    }
                })),
                entry("JavaSemantics", item(i -> a[i] = a[i] << i)),
                entry("LeaveSsa", sum),
                entry("LimitMaskDepth", built(ir -> nest(ir, 71))),
                entry("LimitNesting", built(ir -> nest(ir, 127))),
                entry("LoopOverItems", after(rereads, Passes.LEAVE_SSA, Passes.STRUCTURE_EXITS)),
                entry("LowerAtomics", item(_ -> Atomics.add(x, 0, 1f))),
                entry(
                        "LowerExchanges",
                        group(item -> a[item.localIndex()] = item.subgroup().shuffle(item.localIndex(), 3))),
                entry("MergeExits", item(i -> {
                    int k = a[i];
                    while (k < 100 && k != i) {
                        k += 3;
                    }
                    a[i] = k;
                })),
                entry("OutlineMethods", item(i -> a[i] = churn(churn(a[i], 3), 5))),
                entry("PackNarrowElements", item(i -> a[i] = bytes[i])),
                entry("Reconverge", group(item -> {
                    item.barrier();
                    int own = item.localIndex();
                    for (int k = 0; k < own; k++) {
                        if (a[k] == own) {
                            a[32 + own] = k;
                            continue;
                        }
                        a[own]++;
                    }
                })),
                entry("RelaxBarriers", shares),
                entry("RemoveChecks", () -> checked(Shape.LINE, (Kernel1D) i -> a[i] = 100 / a[i])),
                entry(
                        "ReplaceBadConstants",
                        built(ir -> ir.store(OUT, Constant.of(0), ir.binary(BinaryOp.DIVIDE, Scalar.WIDTH, 0)))),
                entry("ReportFaults", () -> checked(Shape.LINE, (Kernel1D) i -> a[i] = 100 / a[i])),
                entry("RequireFeatures", item(i -> bytes[i] = 1)),
                entry("RereadAtomically", rereads),
                entry("RoundProducts", item(i -> x[i] *= 3)),
                entry("RunPart", item(i -> a[i] = (int) x[i + 1] + i)),
                entry("ScalarizeArrays", built(ir -> {
                    LocalArray own = new LocalArray(Type.I32, 2);
                    ir.store(own, Constant.of(1), Scalar.WIDTH);
                    ir.store(OUT, Constant.of(0), ir.load(own, Constant.of(1)));
                })),
                entry("ShareBindings", item(i -> x[i] = longs[i])),
                entry("ShareCallees", built(ir -> {
                    Temp at = new Temp(Type.I32);
                    var put = new Subroutine("put", List.of(at), ir.region(() -> ir.store(OUT, at, at)), List.of(at));
                    ir.call(put, List.copyOf(ir.call(put, List.of(Scalar.WIDTH))));
                })),
                entry("SplitLongs", item(i -> longs[i] += 5)),
                entry("StoreLog", copy),
                entry("StructureExits", after(sum, Passes.LEAVE_SSA)),
                entry("ThreadCombiner", item(i -> Atomics.add(a, i / 8, i))),
                entry("UnrollDivisions", item(i -> {
                    float total = 0;
                    for (int k = 0; k < i; k++) {
                        total += 1 / x[k];
                    }
                    x[i + 32] = total;
                })),
                entry("VaryLoads", copy),
                entry(
                        "WatchAccesses",
                        built(ir -> ir.store(OUT, ir.position(Coordinate.COLUMN), ir.load(OUT, Scalar.HEIGHT)))),
                entry("WidenAccesses", item(i -> a[i] = (int) (x[2 * i] + x[2 * i + 1]))),
                entry("ZeroSharedArrays", shares));
    }

    private static Verdict allAtomic(Kernel kernel) {
        return new Verdict(
                Updates.of(kernel).stream()
                        .map(update -> new SharedAccess(
                                update.store(),
                                update.memory(),
                                update.index(),
                                AccessKind.valueOf(update.op().name()),
                                update,
                                null,
                                update.store().site()))
                        .collect(Collectors.toSet()),
                Set.of());
    }

    private static WatchPlan watchOfAll(Kernel kernel) {
        List<SharedAccess> accesses = new ArrayList<>();
        for (Stmt stmt : kernel.body()) {
            Access access = Access.of(stmt);
            if (access != null) {
                AccessKind kind = access.writes() ? AccessKind.STORE : AccessKind.READ;
                accesses.add(new SharedAccess(stmt, OUT, access.index(), kind, null, null, Site.GENERATED));
            }
        }
        return new WatchPlan(kernel, accesses, new Verdict(Set.of(), Set.of(OUT)), Scalar.FIRST_CAPTURED);
    }

    static Stream<String> names() {
        return passes().map(Pass::name).distinct();
    }

    private static Stream<Pass> passes() {
        return Stream.concat(
                PassList.concat(VARIANT_PASSES, EAGER_PASSES).stream(),
                TARGETS.stream()
                        .map(Target::passes)
                        .flatMap(list -> PassList.concat(list.launch(), list.code()).stream()));
    }

    @ParameterizedTest
    @MethodSource("names")
    void aPassDoesWhatItsSnapshotShows(String name) throws IOException {
        var examples = examples(new int[64], new float[64], new long[64], new byte[64]);
        assertThat(examples).as("a kernel for each pass").containsKey(name);
        Kernel kernel = requireNonNull(examples.get(name)).get();

        // Targets list one pass with several options and conditions.
        Optional<String> shown = passes().filter(pass -> pass.name().equals(name))
                .flatMap(pass -> effectOf(pass, kernel).stream())
                .findFirst();

        assertThat(shown)
                .as("what %s does to%n%s", name, Printer.print(kernel.body()))
                .isPresent();
        Snapshots.assertMatches(PassSnapshotTest.class, name + ".ir", shown.orElseThrow());
    }

    private static Optional<String> effectOf(Pass pass, Kernel kernel) {
        boolean isOfLaunch = TARGETS.stream()
                .flatMap(target -> target.passes().launch().stream())
                .anyMatch(other -> other.name().equals(pass.name()));
        PassContext context = isOfLaunch
                ? PassContext.forLaunch(
                        kernel, GridMapping.of(kernel, Effect.of(kernel), _ -> false, GroupCombiner.Means.LEAST), true)
                : PassContext.of(kernel, FLUSHES, Map.of(1, 1, 2, 1));
        try {
            // The routines that other passes call are too long to show.
            Function<Kernel, String> print =
                    code -> EAGER_PASSES.contains(pass) ? Printer.print(code, 1) : Printer.print(code.body());
            String before = print.apply(kernel);
            String after = print.apply(new PassRunner(true, PassRunner.Listener.NONE).run(List.of(pass), context));
            return after.equals(before) ? Optional.empty() : Optional.of("# before\n" + before + "\n# after\n" + after);
        } catch (KernelCompileException e) {
            return Optional.of(
                    "# refused\n" + e.getMessage().lines().findFirst().orElseThrow() + "\n");
        }
    }

    private static Supplier<Kernel> item(Kernel1D lambda) {
        return () -> variant(Shape.LINE, lambda, false);
    }

    private static Supplier<Kernel> group(GridKernel lambda) {
        return () -> variant(GROUP, lambda, false);
    }

    private static Kernel checked(Shape shape, Object lambda) {
        return variant(shape, lambda, true);
    }

    private static Kernel variant(Shape shape, Object lambda, boolean checked) {
        Programs.Bound<Specializer> bound = new Programs<>(_ -> null, Specializer::new).bind(lambda, shape);
        long[] scalars = bound.arguments().scalars();
        Extent.of(shape.isGrouped() ? shape.groupSize() : 1, 1).writeTo(scalars);
        return bound.program().select(scalars, checked).kernel();
    }

    private static Supplier<Kernel> after(Supplier<Kernel> kernel, Pass... first) {
        return () -> PassRunner.PLAIN.run(List.of(first), PassContext.of(kernel.get(), Arithmetic.EXACT));
    }

    private static void step(Builder ir, TileOp op, List<Memory> memories, int... operands) {
        List<Value> values =
                IntStream.of(operands).<Value>mapToObj(Constant::of).toList();
        ir.add(new Stmt.TileStep(op, List.of(), memories, values, Site.GENERATED));
    }

    private static Supplier<Kernel> built(Consumer<Builder> body) {
        return () -> {
            Builder ir = new Builder();
            return new Kernel(Site.GENERATED, Shape.LINE, false, ir.region(() -> body.accept(ir)));
        };
    }

    private static int churn(int x, int factor) {
        for (@Unroll int k = 0; k < 8; k++) {
            x = x * factor ^ 1;
        }
        return x;
    }

    private static void nest(Builder ir, int depth) {
        ir.store(OUT, Constant.of(depth), Constant.of(1));
        if (depth > 0) {
            ir.when(
                    ir.compare(Relation.EQUAL, ir.load(OUT, Constant.of(0)), Constant.of(depth)),
                    () -> nest(ir, depth - 1));
        }
    }
}
