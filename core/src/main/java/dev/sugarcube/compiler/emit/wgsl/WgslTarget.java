package dev.sugarcube.compiler.emit.wgsl;

import dev.sugarcube.compiler.emit.ShaderPasses;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.Pass;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.PassList;
import dev.sugarcube.compiler.lower.Passes;
import dev.sugarcube.compiler.lower.arithmetic.FastMath;
import dev.sugarcube.compiler.lower.arithmetic.HideFloats;
import dev.sugarcube.compiler.lower.arithmetic.SplitLongs;
import dev.sugarcube.compiler.lower.memory.AddStarts;
import dev.sugarcube.compiler.lower.memory.PackNarrowElements;
import dev.sugarcube.compiler.lower.memory.RereadAtomically;
import dev.sugarcube.compiler.lower.memory.ShareBindings;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import dev.sugarcube.compiler.lower.updates.GroupCombiner;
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
public record WgslTarget(Set<Feature> features, boolean hasVectors, boolean barriersPublish, Quirks quirks)
        implements Target {
    /** A function takes one of WGSL's 127 levels of braces. */
    static final int MAX_NESTING = 126;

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
    public boolean bindsStorages() {
        return true;
    }

    @Override
    public boolean hasWideAccess(Element element) {
        return element.bytes() < Integer.BYTES || (element.bytes() == Integer.BYTES && hasVectors);
    }

    @Override
    public GroupCombiner.Means meansToCombine() {
        return new GroupCombiner.Means(
                1, features.contains(Feature.LONG_ATOMICS), GroupCombiner.Means.LEAST.sharedBytes(), 0);
    }

    /** wgpu clamps each index, after which the driver cannot merge the accesses to a shared array itself. */
    private List<Integer> wideLanes(Memory memory) {
        if (memory instanceof LocalArray array && !array.isShared()) {
            return List.of();
        }
        Element element = memory.element();
        return element.bytes() == Short.BYTES ? List.of(4, 2) : hasWideAccess(element) ? List.of(4) : List.of();
    }

    @Override
    public PassList passes() {
        return new PassList(
                Passes.launchOnGpu(this::wideLanes),
                PassList.concat(
                        ShaderPasses.toStructuredCode(
                                features,
                                quirks,
                                List.of(
                                        Pass.of("AddStarts", AddStarts::apply),
                                        Passes.carryLongSums(features),
                                        Passes.splitLongs(features),
                                        Pass.of("PackNarrowElements", PackNarrowElements::apply),
                                        Pass.of("RereadAtomically", RereadAtomically::apply)
                                                .onlyIf((_, _) -> !barriersPublish),
                                        new Pass(
                                                "ShareBindings",
                                                (kernel, context) ->
                                                        ShareBindings.apply(kernel, context.sharedBindings())))),
                        List.of(
                                Passes.limitNesting(MAX_NESTING),
                                new Pass("HideFloats", WgslTarget::hideFloats),
                                Pass.of("ReplaceBadConstants", ReplaceBadConstants::apply),
                                Passes.DEAD_CODE)));
    }

    private static Kernel hideFloats(Kernel kernel, PassContext context) {
        return context.arithmetic().fastMath() && FastMath.coversAll(context.source())
                ? kernel
                : HideFloats.apply(kernel, ConstantsBlock.OPERAND_ZERO, ConstantsBlock.OTHER_OPERAND_ZERO);
    }

    @Override
    public byte[] emit(VerifiedKernel kernel, Signature signature, PassContext context, boolean withLines) {
        return WgslEmitter.emit(kernel, features.contains(Feature.LONG) ? signature : inInts(signature), withLines)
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
        return new Signature(signature.name(), scalars, buffers, signature.groupSize(), signature.isGrouped())
                .sharing(signature.sharedBindings());
    }
}
