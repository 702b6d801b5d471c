package dev.sugarcube.compiler.emit.wgsl;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.verify.Verifier;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.GpuLowering;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.arithmetic.FastMath;
import dev.sugarcube.compiler.lower.arithmetic.HideFloats;
import dev.sugarcube.compiler.lower.arithmetic.SplitLongs;
import dev.sugarcube.compiler.lower.control.DeadCode;
import dev.sugarcube.compiler.lower.memory.AddStarts;
import dev.sugarcube.compiler.lower.memory.PackNarrowElements;
import dev.sugarcube.compiler.lower.memory.RereadAtomically;
import dev.sugarcube.compiler.lower.quirks.Nesting;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * WGSL with naga's 64-bit types. Each buffer is bound as the whole storage that it lies in, in the signature's order,
 * and a {@link ConstantsBlock} comes last.
 *
 * @param hasVectors whether a buffer may be declared as vectors, which takes that a store to one component leaves the
 *     others alone
 * @param barriersPublish whether plain loads are known to see what was stored before a barrier. WGSL promises that, but
 *     naga's SPIR-V does not ask for it, and AMD's GPUs give a group two caches.
 */
public record WgslTarget(Set<Feature> features, boolean hasVectors, boolean barriersPublish, Nesting nesting)
        implements Target {
    @Override
    public String extension() {
        return "wgsl";
    }

    @Override
    public boolean isText() {
        return true;
    }

    @Override
    public boolean isGrid() {
        return true;
    }

    @Override
    public boolean hasWideAccess(Element element) {
        return element.bytes() < Integer.BYTES || (element.bytes() == Integer.BYTES && hasVectors);
    }

    @Override
    public List<Integer> wideLanes(Element element) {
        return element.bytes() == Short.BYTES ? List.of(4, 2) : hasWideAccess(element) ? List.of(4) : List.of();
    }

    @Override
    public byte[] compile(Kernel kernel, Signature signature, Arithmetic arithmetic, boolean withLines) {
        Kernel placed = new AddStarts(new Builder(), _ -> true)
                .rewrite(GpuLowering.toInstructions(kernel, features, arithmetic));
        boolean hasLongs = features.contains(Feature.LONG);
        Kernel packed = PackNarrowElements.apply(hasLongs ? placed : SplitLongs.apply(placed));
        Kernel structured = GpuLowering.toStructured(barriersPublish ? packed : RereadAtomically.apply(packed), nesting)
                .kernel();
        Kernel hidden = arithmetic.fastMath() && FastMath.coversAll(kernel)
                ? structured
                : HideFloats.apply(structured, ConstantsBlock.OPERAND_ZERO, ConstantsBlock.OTHER_OPERAND_ZERO);
        Kernel lowered = DeadCode.remove(ReplaceBadConstants.apply(hidden));
        return WgslEmitter.emit(Verifier.verify(lowered), hasLongs ? signature : inInts(signature), withLines)
                .getBytes(StandardCharsets.UTF_8);
    }

    /** The same bytes as the {@link ConstantsBlock} of the original, in which the longs come first. */
    private static Signature inInts(Signature signature) {
        List<Scalar> scalars = signature.scalars().stream()
                .sorted(Comparator.comparingInt(scalar -> -scalar.type().bits()))
                .flatMap(scalar -> SplitLongs.partsOf(scalar).stream())
                .toList();
        List<Buffer> buffers =
                signature.buffers().stream().map(SplitLongs::wordsOf).toList();
        return new Signature(signature.name(), scalars, buffers, signature.groupSize(), signature.isGrouped());
    }
}
