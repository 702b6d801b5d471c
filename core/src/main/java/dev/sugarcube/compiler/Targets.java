package dev.sugarcube.compiler;

import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.emit.jvm.JvmTarget;
import dev.sugarcube.compiler.emit.ptx.PtxTarget;
import dev.sugarcube.compiler.emit.spirv.SpirvTarget;
import dev.sugarcube.compiler.emit.wgsl.WgslTarget;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.matrix.FragmentLayout;
import dev.sugarcube.compiler.ir.matrix.FragmentLayouts;
import dev.sugarcube.compiler.ir.matrix.Fragments;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Each language as an NVIDIA GPU with every feature takes it, to show a kernel where that device is not at hand. */
public final class Targets {
    private static final Set<Feature> ALL_FEATURES = Collections.unmodifiableSet(EnumSet.allOf(Feature.class));

    public static final Target SPIRV = new SpirvTarget(
            ALL_FEATURES,
            List.of(new SpirvTarget.FloatMode(SpirvTarget.FloatMode.Kind.KEEP_SPECIAL_VALUES, Type.F32)),
            128,
            new SpirvTarget.Subgroups(true, false, 32, 32 << 10, 1024),
            true,
            Quirks.NVIDIA);
    public static final Target WGSL = new WgslTarget(ALL_FEATURES, true, false, Quirks.NVIDIA);
    public static final Target PTX = new PtxTarget(90, PtxTarget.LARGE_ARGUMENTS_DRIVER);
    public static final Target JVM = new JvmTarget();
    /** A target for each set of instructions that an NVIDIA GPU may get, by the first architecture that gets it. */
    static final Map<String, Target> PTX_BY_ARCHITECTURE = IntStream.of(PtxTarget.OLDEST_ARCHITECTURE, 80, 90, 100)
            .boxed()
            .collect(Collectors.toUnmodifiableMap(
                    number -> "sm_" + number, number -> new PtxTarget(number, PtxTarget.LARGE_ARGUMENTS_DRIVER)));

    static final List<Target> ALL = List.of(SPIRV, WGSL, PTX, JVM);

    /** What NVIDIA's GPUs are measured to do. */
    public static final Arithmetic ARITHMETIC =
            new Arithmetic(true, true, true, true, true, false, true, true, true, false);

    /** NVIDIA's, without its own extension. */
    public static final MatrixUnits COOPERATIVE_MATRICES = MatrixUnits.of(new Fragments(
            16,
            16,
            32,
            Map.of(MatrixFormat.HALF, 16, MatrixFormat.BFLOAT16, 16, MatrixFormat.BYTE, 32),
            false,
            true,
            FragmentLayouts.all(new FragmentLayout(List.of(2, 4, 16, 32, 64), List.of(1, 128, 8)))));

    private Targets() {}
}
