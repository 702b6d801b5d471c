package dev.sugarcube.spark;

import java.io.Serializable;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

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
}
