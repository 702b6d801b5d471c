package dev.sugarcube.runtime.keep;

import dev.sugarcube.compiler.frontend.capture.DeviceView;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.runtime.array.ArrayView;
import org.jspecify.annotations.Nullable;

/** A range of one column of a {@link DeviceCopy}, which need not have its memory yet. */
final class KeptView implements DeviceView {
    final DeviceCopy copy;

    private final int column;
    private final long offset;
    private final long length;
    private @Nullable ArrayView array;

    KeptView(DeviceCopy copy, int column, long offset, long length) {
        this.copy = copy;
        this.column = column;
        this.offset = offset;
        this.length = length;
    }

    /** The copy has been prepared. */
    ArrayView array() {
        array = array != null ? array : copy.array(column).slice(offset, length);
        return array;
    }

    @Override
    public Element element() {
        return copy.element(column);
    }

    @Override
    public Object storage() {
        return copy.storage(column);
    }

    @Override
    public long offset() {
        return offset;
    }

    @Override
    public long length() {
        return length;
    }
}
