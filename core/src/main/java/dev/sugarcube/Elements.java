package dev.sugarcube;

/** Reads and writes an element of any {@link DeviceArray}, converting as casts do. In a kernel only one case remains. */
final class Elements {
    private Elements() {}

    static int getInt(DeviceArray array, int index) {
        return switch (array) {
            case ByteArray bytes -> bytes.get(index);
            case ShortArray shorts -> shorts.get(index);
            case IntArray ints -> ints.get(index);
            case LongArray longs -> (int) longs.get(index);
            case DoubleArray doubles -> (int) doubles.get(index);
            case FloatArray _, HalfArray _, BFloat16Array _, Float8Array _ -> (int) getFloat(array, index);
        };
    }

    static long getLong(DeviceArray array, int index) {
        return switch (array) {
            case LongArray longs -> longs.get(index);
            case DoubleArray doubles -> (long) doubles.get(index);
            case ByteArray _, ShortArray _, IntArray _ -> getInt(array, index);
            case FloatArray _, HalfArray _, BFloat16Array _, Float8Array _ -> (long) getFloat(array, index);
        };
    }

    static float getFloat(DeviceArray array, int index) {
        return switch (array) {
            case FloatArray floats -> floats.get(index);
            case HalfArray halves -> halves.get(index);
            case BFloat16Array rough -> rough.get(index);
            case Float8Array small -> small.get(index);
            case DoubleArray doubles -> (float) doubles.get(index);
            case LongArray longs -> (float) longs.get(index);
            case ByteArray _, ShortArray _, IntArray _ -> (float) getInt(array, index);
        };
    }

    static double getDouble(DeviceArray array, int index) {
        return switch (array) {
            case DoubleArray doubles -> doubles.get(index);
            case LongArray longs -> (double) longs.get(index);
            case ByteArray _, ShortArray _, IntArray _ -> getInt(array, index);
            case FloatArray _, HalfArray _, BFloat16Array _, Float8Array _ -> getFloat(array, index);
        };
    }

    static void setInt(DeviceArray array, int index, int value) {
        switch (array) {
            case ByteArray bytes -> bytes.set(index, (byte) value);
            case ShortArray shorts -> shorts.set(index, (short) value);
            case IntArray ints -> ints.set(index, value);
            case LongArray longs -> longs.set(index, value);
            case DoubleArray doubles -> doubles.set(index, value);
            case FloatArray _, HalfArray _, BFloat16Array _, Float8Array _ -> setFloat(array, index, (float) value);
        }
    }

    static void setLong(DeviceArray array, int index, long value) {
        switch (array) {
            case LongArray longs -> longs.set(index, value);
            case DoubleArray doubles -> doubles.set(index, (double) value);
            case ByteArray _, ShortArray _, IntArray _ -> setInt(array, index, (int) value);
            case FloatArray _, HalfArray _, BFloat16Array _, Float8Array _ -> setFloat(array, index, (float) value);
        }
    }

    static void setFloat(DeviceArray array, int index, float value) {
        switch (array) {
            case FloatArray floats -> floats.set(index, value);
            case HalfArray halves -> halves.set(index, value);
            case BFloat16Array rough -> rough.set(index, value);
            case Float8Array small -> small.set(index, value);
            case DoubleArray doubles -> doubles.set(index, value);
            case LongArray longs -> longs.set(index, (long) value);
            case ByteArray _, ShortArray _, IntArray _ -> setInt(array, index, (int) value);
        }
    }

    static void setDouble(DeviceArray array, int index, double value) {
        switch (array) {
            case DoubleArray doubles -> doubles.set(index, value);
            case LongArray longs -> longs.set(index, (long) value);
            case ByteArray _, ShortArray _, IntArray _ -> setInt(array, index, (int) value);
            case FloatArray _, HalfArray _, BFloat16Array _, Float8Array _ -> setFloat(array, index, (float) value);
        }
    }
}
