package dev.sugarcube.compiler.emit;

import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.Pass;
import dev.sugarcube.compiler.lower.PassList;
import dev.sugarcube.compiler.lower.Passes;
import dev.sugarcube.compiler.lower.quirks.Quirks;
import java.util.List;
import java.util.Set;

/** The part of the code stage that SPIR-V and WGSL share, which ends with structured code. */
public final class ShaderPasses {
    private ShaderPasses() {}

    /** Takes the passes that give a kernel the target's own types and memory accesses, and puts them in their place. */
    public static List<Pass> toStructuredCode(Set<Feature> features, Quirks quirks, List<Pass> forTypesAndMemory) {
        return PassList.concat(
                List.of(
                        Passes.DEAD_CODE,
                        Passes.requireFeatures(features),
                        Passes.OUTLINE_METHODS,
                        Passes.lowerAtomics(features),
                        Passes.MERGE_EXITS),
                quirks.at(Quirks.Point.BEFORE_MATH),
                List.of(
                        Passes.GUARD_SUBNORMALS,
                        Passes.inlineMath(features),
                        Passes.UNROLL_DIVISIONS,
                        Passes.FUSE_DIVISIONS,
                        Passes.CONVERT_HALVES,
                        Passes.EXPAND_BYTE_DOTS.onlyIf((_, _) -> !features.contains(Feature.NATIVE_BYTE_DOTS)),
                        Passes.JAVA_SEMANTICS),
                quirks.at(Quirks.Point.AFTER_MATH),
                forTypesAndMemory,
                quirks.at(Quirks.Point.BEFORE_LEAVING_SSA),
                List.of(
                        Passes.LEAVE_SSA,
                        Passes.shareCallees(quirks.maxGrowth()),
                        Passes.cutChains(quirks.checksInPiece()),
                        Passes.STRUCTURE_EXITS),
                quirks.at(Quirks.Point.AFTER_STRUCTURING));
    }
}
