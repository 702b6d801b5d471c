package dev.sugarcube.spark;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** How many elements a column has in a row. */
sealed interface Shape extends Serializable {
    record Scalar() implements Shape {}

    record Fixed(int length) implements Shape {}

    /** As many as the array in one of the row's fields. */
    record Like(int field) implements Shape {}

    default int lengthIn(UnsafeRow row) {
        return switch (this) {
            case Scalar() -> 1;
            case Fixed(int length) -> length;
            case Like(int field) -> row.getArray(field).numElements();
        };
    }
}
