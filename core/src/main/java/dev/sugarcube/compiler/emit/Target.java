package dev.sugarcube.compiler.emit;

import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.compiler.lower.Feature;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import java.nio.charset.StandardCharsets;
import java.util.List;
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

    /** Whether a buffer may have more elements than an int counts. */
    default boolean hasLongIndices() {
        return false;
    }

    /** The numbers of elements that are worth one wide access, the largest first. */
    default List<Integer> wideLanes(Element element) {
        return List.of();
    }

    /** What the language's specification promises of its instructions. Where it does not say, the device is measured. */
    default Optional<Arithmetic> promisedArithmetic() {
        return Optional.empty();
    }

    /** Whether the code may hold the {@link Stmt.TileStep}s of such units. */
    default boolean drives(MatrixUnits.Kind units) {
        return false;
    }

    /**
     * Lowers and emits a kernel that has no {@link Stmt.Fail} left.
     *
     * @param withLines whether to mark each part's Java line, if the language has a way to
     */
    byte[] compile(Kernel kernel, Signature signature, Arithmetic arithmetic, boolean withLines);

    /** Compiled code, for people to read. */
    default String toText(byte[] code) {
        return new String(code, StandardCharsets.UTF_8);
    }
}
