package dev.sugarcube.compiler.ir.matrix;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * A device's cooperative matrices. Each is a fragment of a tile or of an accumulator, which one of its subgroups holds.
 *
 * @param rows of a fragment of sums, and likewise the columns
 * @param lanes in a subgroup of the device, which may be wider than a kernel's
 * @param depths how many terms a product adds, for each format of factors
 * @param converts whether sums can become a left factor in registers
 * @param holdsTiles whether shared memory is so small that loaded tiles should lie in registers
 */
public record Fragments(
        int rows,
        int columns,
        int lanes,
        Map<MatrixFormat, Integer> depths,
        boolean converts,
        boolean holdsTiles,
        FragmentLayouts layouts) {
    public Fragments {
        depths = Collections.unmodifiableMap(new TreeMap<>(depths));
    }

    public int depthOf(MatrixFormat factors) {
        return requireNonNull(depths.get(factors));
    }

    /** How many sums of a fragment each lane holds. */
    public int length() {
        return rows * columns / lanes;
    }

    /** Whether the accumulators of a group of some size can be made of fragments. */
    public boolean suit(int groupSize) {
        return groupSize % lanes == 0 && layouts.of(MatrixFormat.FLOAT).isPresent();
    }

    /** That of all accumulators, so that ints can become floats in place. */
    public FragmentLayout layout() {
        return layouts.of(MatrixFormat.FLOAT).orElseThrow();
    }

    /** Whether there is a product of such factors whose sums have that layout. */
    public boolean multiply(MatrixFormat factors) {
        return depths.containsKey(factors) && layouts.of(factors.sums()).equals(layouts.of(MatrixFormat.FLOAT));
    }

    /** Whether one fragment of sums can become one left factor of a format. */
    public boolean convertTo(MatrixFormat factors) {
        return converts && factors.isNarrow() && depthOf(factors) == columns;
    }

    public Fragments withoutConversions() {
        return new Fragments(rows, columns, lanes, depths, false, holdsTiles, layouts);
    }

    public Fragments assuming(FragmentLayout layout) {
        return new Fragments(rows, columns, lanes, depths, converts, holdsTiles, FragmentLayouts.all(layout));
    }
}
