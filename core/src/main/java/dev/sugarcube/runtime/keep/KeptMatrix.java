package dev.sugarcube.runtime.keep;

import dev.sugarcube.compiler.frontend.capture.Matrix;
import dev.sugarcube.compiler.ir.Element;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lets kernels take a rectangular array of arrays as one buffer, and each row as a slice of that, until a row is replaced. */
final class KeptMatrix implements Kept.Dependent {
    private final Kept matrix;
    private final ColumnCopy copy;
    private boolean isClosed;

    private KeptMatrix(Kept matrix, ColumnCopy copy) {
        this.matrix = matrix;
        this.copy = copy;
        copy.users++;
    }

    /** Does nothing if another matrix has some of the rows in another order. The host and the twins agree. */
    static void place(Kept matrix, KeptData data, long maxBytes) {
        if (matrix.view != null || !Matrix.fitsOneArray(matrix.host) || Matrix.repeatsRow(matrix.host)) {
            return;
        }
        List<Kept> arrays = new ArrayList<>();
        List<Kept> rows = new ArrayList<>();
        collect(matrix, data, arrays, rows);
        int width = rows.isEmpty() ? 0 : Array.getLength(rows.getFirst().host);
        Element element = Element.of(Matrix.elementOf(matrix.host.getClass()));
        if ((long) width * rows.size() * element.bytes() > maxBytes) {
            return;
        }
        if (rows.stream().noneMatch(KeptMatrix::isPlaced)) {
            ColumnCopy copy = data.copyOf(element, List.of(Part.Elements.of(rows)));
            for (int i = 0; i < rows.size(); i++) {
                rows.get(i).view = new KeptView(copy, 0, (long) i * width, width);
            }
            matrix.view = copy.whole(0);
        } else {
            matrix.view = viewOver(rows, width);
        }
        if (matrix.view != null) {
            Kept.addDependent(arrays, new KeptMatrix(matrix, (ColumnCopy) matrix.view.copy));
        }
    }

    private static void collect(Kept array, KeptData data, List<Kept> arrays, List<Kept> rows) {
        arrays.add(array);
        if (array.host instanceof Object[] inner) {
            for (Object row : inner) {
                collect(data.get(row), data, arrays, rows);
            }
        } else {
            rows.add(array);
        }
    }

    private static boolean isPlaced(Kept row) {
        boolean[] found = {false};
        row.forEachDependent(dependent -> found[0] |= dependent instanceof KeptMatrix);
        return found[0];
    }

    /** Null unless they lie side by side. */
    private static @Nullable KeptView viewOver(List<Kept> rows, int width) {
        KeptView first = rows.getFirst().view;
        for (int i = 0; first != null && i < rows.size(); i++) {
            KeptView view = rows.get(i).view;
            if (view == null || view.copy != first.copy || view.offset() != first.offset() + (long) i * width) {
                return null;
            }
        }
        return first == null ? null : new KeptView(first.copy, 0, first.offset(), (long) width * rows.size());
    }

    @Override
    public boolean isClosed() {
        return isClosed;
    }

    @Override
    public void invalidate(boolean inReferences) {
        if (inReferences) {
            close();
        }
    }

    @Override
    public void close() {
        isClosed = true;
        matrix.view = null;
        copy.release();
    }
}
