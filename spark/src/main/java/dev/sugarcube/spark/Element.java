package dev.sugarcube.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceArray;
import java.lang.foreign.MemorySegment;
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

    MemorySegment zerosOnHeap(int length) {
        return switch (this) {
            case BYTE -> MemorySegment.ofArray(new byte[length]);
            case SHORT -> MemorySegment.ofArray(new short[length]);
            case INT -> MemorySegment.ofArray(new int[length]);
            case LONG -> MemorySegment.ofArray(new long[length]);
            case FLOAT -> MemorySegment.ofArray(new float[length]);
            case DOUBLE -> MemorySegment.ofArray(new double[length]);
        };
    }

    void set(MemorySegment values, long index, Object box) {
        switch (this) {
            case BYTE -> values.set(JAVA_BYTE, index, (byte) box);
            case SHORT -> values.setAtIndex(JAVA_SHORT, index, (short) box);
            case INT -> values.setAtIndex(JAVA_INT, index, (int) box);
            case LONG -> values.setAtIndex(JAVA_LONG, index, (long) box);
            case FLOAT -> values.setAtIndex(JAVA_FLOAT, index, (float) box);
            case DOUBLE -> values.setAtIndex(JAVA_DOUBLE, index, (double) box);
        }
    }

    Object box(MemorySegment values, long index) {
        return switch (this) {
            case BYTE -> values.get(JAVA_BYTE, index);
            case SHORT -> values.getAtIndex(JAVA_SHORT, index);
            case INT -> values.getAtIndex(JAVA_INT, index);
            case LONG -> values.getAtIndex(JAVA_LONG, index);
            case FLOAT -> values.getAtIndex(JAVA_FLOAT, index);
            case DOUBLE -> values.getAtIndex(JAVA_DOUBLE, index);
        };
    }

    /** A copy of a range as a primitive array. */
    Object array(MemorySegment values, long from, long length) {
        return switch (this) {
            case BYTE -> values.asSlice(from, length).toArray(JAVA_BYTE);
            case SHORT ->
                values.asSlice(from * Short.BYTES, length * Short.BYTES).toArray(JAVA_SHORT);
            case INT ->
                values.asSlice(from * Integer.BYTES, length * Integer.BYTES).toArray(JAVA_INT);
            case LONG -> values.asSlice(from * Long.BYTES, length * Long.BYTES).toArray(JAVA_LONG);
            case FLOAT ->
                values.asSlice(from * Float.BYTES, length * Float.BYTES).toArray(JAVA_FLOAT);
            case DOUBLE ->
                values.asSlice(from * Double.BYTES, length * Double.BYTES).toArray(JAVA_DOUBLE);
        };
    }
}
