package dev.sugarcube;

import dev.sugarcube.compiler.LoweredKernel;
import dev.sugarcube.compiler.PassRunner;
import dev.sugarcube.compiler.Specializer;
import dev.sugarcube.compiler.Targets;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.frontend.Programs;
import dev.sugarcube.compiler.frontend.Translator;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.ir.print.Printer;
import dev.sugarcube.routines.values.Volume;
import java.util.EnumMap;
import java.util.Map;

/**
 * What a kernel compiles to, with the Java line of each part. Making one needs no device and runs nothing. Immutable.
 *
 * {@snippet :
 * KernelCode code = KernelCode.of(n, i -> c[i] = a[i] + b[i]);
 * System.out.println(code.ir());
 * System.out.println(code.text(KernelCode.Language.WGSL));
 * }
 *
 * <p>The factories take the arguments of a launch, since its sizes and captured values decide which checks are needed.
 * They refuse what that launch would, with a {@link KernelCompileException}. The code is for a device with every
 * feature; the {@code dump} setting gives that of a particular one. It is for people and tools to read, and changes
 * between releases.
 */
public final class KernelCode {
    /** A language that kernels are compiled to. Later releases may add more. */
    public enum Language {
        /** For the {@code vulkan} driver. */
        SPIRV,
        /** For the {@code wgpu} driver. */
        WGSL,
        /** A class file, for the {@code cpu} device. */
        JVM,
        /** For the {@code cuda} driver, on an H100. */
        PTX
    }

    private final Variant variant;

    /** What a kernel with tiles becomes for the languages that have matrix units. */
    private final Map<Language, Variant> withUnits = new EnumMap<>(Language.class);

    private KernelCode(Object kernel, Shape shape, Extent extent) {
        this.variant = variantOf(kernel, shape, extent);
    }

    private static Variant variantOf(Object kernel, Shape shape, Extent extent) {
        int least = Math.min(extent.width(), extent.height());
        if (least < 1) {
            throw new IllegalArgumentException(
                    "A launch with no items has no code: give sizes of at least 1, not " + least);
        }
        Programs.Bound<Specializer> bound = new Programs<>(DeviceArray::viewOf, Specializer::new).bind(kernel, shape);
        long[] scalars = bound.arguments().scalars();
        extent.writeTo(scalars);
        return bound.program()
                .select(scalars, true)
                .under(bound.program().conflicts().judge(bound.arguments(), false));
    }

    /** The code for {@link Launcher#forEach(int, Kernel1D)}. */
    public static KernelCode of(int count, Kernel1D kernel) {
        return new KernelCode(kernel, Shape.LINE, Extent.of(count, 1));
    }

    /** The code for {@link Launcher#forEach(int, int, Kernel2D)}. */
    public static KernelCode of(int width, int height, Kernel2D kernel) {
        return new KernelCode(kernel, Shape.PLANE, Extent.of(width, height));
    }

    /** The code for {@link Launcher#forEach(int, int, int, Kernel3D)}. */
    public static KernelCode of(int width, int height, int depth, Kernel3D kernel) {
        return of(width, Math.multiplyExact(height, depth), new Volume(kernel, height));
    }

    /** The code for {@link Launcher#launch}, with subgroups of 32. */
    public static KernelCode of(Grid grid, GridKernel kernel) {
        KernelCode code = new KernelCode(kernel, grid.shape(Shape.MAX_SUBGROUP_SIZE, MatrixUnits.NONE), grid.extent());
        if (code.variant.kernel().localArrays().stream().anyMatch(LocalArray::isOfTile)) {
            Map.of(Language.PTX, MatrixUnits.WARPGROUP, Language.SPIRV, Targets.COOPERATIVE_MATRICES)
                    .forEach((language, units) -> code.withUnits.put(
                            language, variantOf(kernel, grid.shape(Shape.MAX_SUBGROUP_SIZE, units), grid.extent())));
        }
        return code;
    }

    /** What one item does once calls are inlined, objects have dissolved and the checks that are proved are gone. */
    public String ir() {
        return Printer.printWithLines(variant.kernel());
    }

    /**
     * Compiles the kernel to a SPIR-V module, WGSL or PTX in UTF-8 or a class file.
     *
     * @throws KernelCompileException if the kernel is past a limit of the language
     */
    public byte[] bytes(Language language) {
        Target target = targetOf(language);
        try {
            Variant chosen = withUnits.getOrDefault(language, variant);
            LoweredKernel lowered = PassRunner.PLAIN.lower(target, chosen.kernel(), chosen.effects(), false);
            return PassRunner.PLAIN.compile(target, lowered.kernel(), lowered.signature(), Targets.ARITHMETIC, true);
        } catch (StackOverflowError _) {
            throw Translator.tooDeep(variant.kernel().site());
        }
    }

    /** Like {@link #bytes}, as text. */
    public String text(Language language) {
        return targetOf(language).toText(bytes(language));
    }

    /** The same as {@link #ir()}. */
    @Override
    public String toString() {
        return ir();
    }

    private static Target targetOf(Language language) {
        return switch (language) {
            case SPIRV -> Targets.SPIRV;
            case WGSL -> Targets.WGSL;
            case PTX -> Targets.PTX;
            case JVM -> Targets.JVM;
        };
    }
}
