package dev.sugarcube.spark;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.unsafe.Platform;

/** A column with a number in each row. */
final class ScalarValues extends Values {
    ScalarValues(BatchColumn column) {
        super(column);
    }

    @Override
    boolean read(int row, UnsafeRow source) {
        if (source.isNullAt(field)) {
            return false;
        }
        Object base = buffer.base(bytesOf(row + 1));
        long to = HostBuffer.START + bytesOf(row);
        switch (width) {
            case Byte.BYTES -> Platform.putByte(base, to, source.getByte(field));
            case Short.BYTES -> Platform.putShort(base, to, source.getShort(field));
            case Integer.BYTES -> Platform.putInt(base, to, source.getInt(field));
            default -> Platform.putLong(base, to, source.getLong(field));
        }
        return true;
    }

    @Override
    void write(int row, UnsafeRowWriter target, int targetField) {
        Object base = buffer.base(bytesOf(row + 1));
        long from = HostBuffer.START + bytesOf(row);
        switch (width) {
            case Byte.BYTES -> target.write(targetField, Platform.getByte(base, from));
            case Short.BYTES -> target.write(targetField, Platform.getShort(base, from));
            case Integer.BYTES -> target.write(targetField, Platform.getInt(base, from));
            default -> target.write(targetField, Platform.getLong(base, from));
        }
    }

    @Override
    int startOf(int row) {
        return row;
    }
}
