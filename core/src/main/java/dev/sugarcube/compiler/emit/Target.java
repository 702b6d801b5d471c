package dev.sugarcube.compiler.emit;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.PassContext;
import dev.sugarcube.compiler.lower.PassList;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.compiler.lower.updates.GroupCombiner;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Set;

/** A language that kernels are compiled to, with the options of one device. Its {@code toString} lists those options. */
public interface Target {
    /** The ending of a file of this code, without the dot. */
    String extension();

    /** Whether the code is UTF-8 text. */
    default boolean isText() {
        return false;
    }

    Set<Feature> features();

    /** Whether code runs as a grid of groups; if not, it takes its items' columns and rows from the driver. */
    boolean isGrid();

    /** Whether the code may hold {@link Stmt.LoadWide} and {@link Stmt.StoreWide} of the element. */
    boolean hasWideAccess(Element element);

    /** What a GPU's code may use to combine updates. */
    default GroupCombiner.Means meansToCombine() {
        return GroupCombiner.Means.LEAST;
    }

    /** Whether a buffer may have more elements than an int counts. */
    default boolean hasLongIndices() {
        return false;
    }

    /** Whether a buffer is bound as the whole storage that it lies in, so that those of one allocation can share a binding. */
    default boolean bindsStorages() {
        return false;
    }

    /** What the language's specification promises of its instructions. Where it does not say, the device is measured. */
    default Optional<Arithmetic> promisedArithmetic() {
        return Optional.empty();
    }

    /** Whether the code may hold the {@link Stmt.TileStep}s of such units. */
    default boolean drives(MatrixUnits.Kind units) {
        return false;
    }

    /** All that turns one item's code into what {@link #emit} takes. */
    PassList passes();

    /**
     * Prints a kernel that has been through the passes.
     *
     * @param context that of the code stage
     * @param withLines whether to mark each part's Java line, if the language has a way to
     */
    byte[] emit(VerifiedKernel kernel, Signature signature, PassContext context, boolean withLines);

    /** Compiled code, for people to read. */
    default String toText(byte[] code) {
        return new String(code, StandardCharsets.UTF_8);
    }
}
