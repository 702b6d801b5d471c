package dev.sugarcube.spark;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import java.util.Locale;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** A type of number that both Spark and devices have. */
enum Element {
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE;

    static Element of(DataType type, String column) {
        for (Element element : values()) {
            if (type.equals(element.type())) {
                return element;
            }
        }
        throw new IllegalArgumentException("The column \"" + column + "\" has values of type " + type.simpleString()
                + ", which a device cannot hold.\n"
                + "Fix: use or cast to tinyint, smallint, int, bigint, float or double, or an array of one of those.");
    }

    DataType type() {
        return switch (this) {
            case BYTE -> DataTypes.ByteType;
            case SHORT -> DataTypes.ShortType;
            case INT -> DataTypes.IntegerType;
            case LONG -> DataTypes.LongType;
            case FLOAT -> DataTypes.FloatType;
            case DOUBLE -> DataTypes.DoubleType;
        };
    }

    /** The name of the method of {@link Batch} that gives these. */
    String plural() {
        return name().toLowerCase(Locale.ROOT) + "s";
    }

    DeviceArray zerosOn(Device device, int length) {
        return switch (this) {
            case BYTE -> device.bytes(length);
            case SHORT -> device.shorts(length);
            case INT -> device.ints(length);
            case LONG -> device.longs(length);
            case FLOAT -> device.floats(length);
            case DOUBLE -> device.doubles(length);
        };
    }
}
