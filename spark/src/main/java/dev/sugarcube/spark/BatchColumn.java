package dev.sugarcube.spark;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.bitset.BitSetMethods;

/**
 * A column that is read or added.
 *
 * @param field its place in the rows of the result
 */
record BatchColumn(String name, int field, Element element, Shape shape) implements Serializable {
    boolean isArray() {
        return !(shape instanceof Shape.Scalar);
    }

    DataType type() {
        return isArray() ? DataTypes.createArrayType(element.type(), false) : element.type();
    }

    boolean hasNullIn(UnsafeRow row) {
        return row.isNullAt(field) || (isArray() && hasNull(row.getArray(field)));
    }

    /** An array starts with a word for its length, and then has a bit for each element that says whether it is null. */
    private static boolean hasNull(UnsafeArrayData array) {
        int words = Math.ceilDiv(array.numElements(), Long.SIZE);
        return BitSetMethods.anySet(array.getBaseObject(), array.getBaseOffset() + Long.BYTES, words);
    }
}
