package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.compiler.frontend.pack.Column;
import dev.sugarcube.compiler.frontend.pack.PackedLayout;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import java.util.HashMap;
import java.util.Map;

/**
 * Gives columns their buffers. The first have one each, and later ones share, since a device may bind few. Those that are
 * written never share with those that are only read, whose every load would then need a proof about races.
 */
final class ColumnBuffers {
    private static final int MAX_OWN = 17;
    private static final int MAX_OWN_IF_WRITTEN = 22;

    private enum Use {
        READ,
        WRITTEN,
        GUARDED
    }

    private record Pool(Use use, Element element) {}

    private final Captures captures;
    private final PackingLog log;
    private final PackedLayout layout;
    private final Map<Pool, Buffer> pools = new HashMap<>();
    private final Map<Column, Object> keys = new HashMap<>();

    ColumnBuffers(Captures captures, PackingLog log, PackedLayout layout) {
        this.captures = captures;
        this.log = log;
        this.layout = layout;
    }

    /**
     * @param key names the column in every evaluation
     * @param isGuarded see {@link PackedLayout#guarded}
     */
    Column add(Object key, Element element, String name, boolean isGuarded) {
        Use use = isGuarded ? Use.GUARDED : log.writtenColumns.contains(key) ? Use.WRITTEN : Use.READ;
        Buffer shared = pools.get(new Pool(use, element));
        Buffer buffer = shared != null ? shared : captures.arrays.reserve(element);
        if (layout.buffers().size() >= (use == Use.WRITTEN ? MAX_OWN_IF_WRITTEN : MAX_OWN)) {
            pools.put(new Pool(use, element), buffer);
        }
        if (isGuarded) {
            layout.guarded.add(buffer);
        }
        Column column = layout.add(new Column(buffer, shared == null ? null : captures.launchNumber(), name));
        keys.put(column, key);
        return column;
    }

    /** Restarts the evaluation if the finished code writes a column that was taken for one that it only reads. */
    void settle() {
        boolean isMixed = false;
        for (var entry : keys.entrySet()) {
            Buffer buffer = entry.getKey().buffer;
            if (entry.getKey().isWritten && log.writtenColumns.add(entry.getValue())) {
                isMixed |= buffer.equals(pools.get(new Pool(Use.READ, buffer.element())));
            }
        }
        if (isMixed) {
            throw new SpeculationLog.Restart();
        }
    }
}
