package dev.sugarcube.runtime.keep;

import dev.sugarcube.compiler.frontend.capture.Matrix;
import dev.sugarcube.compiler.frontend.pack.Holders;
import dev.sugarcube.compiler.frontend.pack.PackedData;
import dev.sugarcube.compiler.frontend.pack.PackedLayout;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Element;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Packs kept objects once for each layout, for as long as their references stay the same. Layouts that have one field of the
 * same objects share its column on the device.
 */
final class KeptPackings {
    /** Besides those of graphs. A loop over ever new roots would otherwise fill the device. */
    private static final int CAPACITY = 64;

    private record Key(PackedLayout layout, List<Kept> roots, List<Identity> others) {}

    /** What one layout has made of some kept objects. */
    final class Packing implements Kept.Dependent {
        boolean isInGraph;

        private final Key key;
        private final List<ColumnCopy> copies = new ArrayList<>();

        /** Null if the data does not fit the layout. */
        private @Nullable PackedData data;

        private boolean isClosed;

        private Packing(Key key) {
            this.key = key;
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
            byKey.remove(key);
            copies.forEach(ColumnCopy::release);
        }
    }

    /** Leads a packer to the twins, and notes whose they are. */
    private final class Reads implements Holders {
        final List<Kept> kept = new ArrayList<>();
        boolean hasUnkeptReferences;

        @Override
        public boolean keepsAnything() {
            return true;
        }

        @Override
        public Object toRead(Object object, boolean references) {
            Kept found = data.find(object);
            if (found != null && references) {
                kept.add(found);
            }
            hasUnkeptReferences |= found == null && references && data.listOf(object) == null;
            return data.toRead(object, references);
        }

        @Override
        public Object toWrite(Object object, boolean references) {
            return data.toWrite(object, references);
        }

        @Override
        public MemorySegment memoryOf(Object object, @Nullable ValueLayout written) {
            return data.memoryOf(object, written);
        }
    }

    private final KeptData data;
    private final Map<Key, Packing> byKey = new LinkedHashMap<>(16, 0.75f, true);

    KeptPackings(KeptData data) {
        this.data = data;
    }

    /** Like {@link PackedData#of}. Data that is only partly kept, or whose references the kernel assigns, is packed anew. */
    @Nullable
    PackedData pack(PackedLayout layout, @Nullable Object[] captured, long[] scalars) {
        Key key = keyOf(layout, captured);
        Packing packing = key == null ? null : byKey.get(key);
        if (packing == null) {
            Reads reads = new Reads();
            PackedData fresh = PackedData.of(layout, captured, scalars, reads);
            // Failures are remembered too, since each launch tries the versions that come before its own.
            packing = key == null || reads.hasUnkeptReferences || (fresh != null && layout.assignsReferences())
                    ? null
                    : remember(key, fresh, reads.kept);
            if (packing == null) {
                return fresh;
            }
        }
        data.noteUse(packing);
        if (packing.data != null) {
            packing.data.setStarts(scalars);
        }
        return packing.data;
    }

    /** Null unless all roots are kept. */
    private @Nullable Key keyOf(PackedLayout layout, @Nullable Object[] captured) {
        List<Kept> roots = new ArrayList<>();
        for (Object root : layout.roots(captured)) {
            Kept kept = data.find(root);
            kept = kept != null ? kept : data.listOf(root);
            if (kept == null) {
                return null;
            }
            roots.add(kept);
        }
        List<Identity> others = new ArrayList<>();
        for (PackedLayout.Unpacked other : layout.unpacked) {
            Object object = captured[other.position()];
            boolean needsIdentity = object != null && layout.needsIdentityOf(object.getClass());
            // A device array is never a row, so a launch that writes a new one each time still finds its packing.
            boolean mayBeRow = object != null
                    && (Contents.of(object) == Contents.NONE
                            ? needsIdentity
                            : (needsIdentity || other.isMatrix() || other.isWritten())
                                    && Matrix.hasKeptPart(object, data));
            others.add(new Identity(mayBeRow ? object : null));
        }
        return new Key(layout, roots, others);
    }

    private @Nullable Packing remember(Key key, @Nullable PackedData fresh, List<Kept> read) {
        Map<Buffer, List<Part>> parts = new HashMap<>();
        Map<Buffer, List<PackedData.Source>> sources = fresh == null ? Map.of() : fresh.sources();
        for (var entry : sources.entrySet()) {
            for (PackedData.Source source : entry.getValue()) {
                Part part = partOf(source);
                if (part == null) {
                    return null;
                }
                parts.computeIfAbsent(entry.getKey(), _ -> new ArrayList<>()).add(part);
            }
        }
        Packing packing = new Packing(key);
        Map<Buffer, Object> views = new HashMap<>();
        parts.forEach((buffer, own) -> {
            Element element = buffer.element();
            ColumnCopy copy = data.copyOf(element, own);
            copy.users++;
            packing.copies.add(copy);
            views.put(buffer, copy.whole(0));
        });
        packing.data = fresh == null ? null : fresh.lyingIn(views);
        Kept.addDependent(read, packing);
        Kept.addDependent(key.roots, packing);
        byKey.put(key, packing);
        List<Packing> spare =
                byKey.values().stream().filter(other -> !other.isInGraph).toList();
        if (spare.size() > CAPACITY) {
            spare.getFirst().close();
        }
        return packing;
    }

    /** Null if it comes from an object that can change and is not kept. */
    private @Nullable Part partOf(PackedData.Source source) {
        Object sample =
                source.owners().stream().filter(Objects::nonNull).findFirst().orElse(null);
        if (sample == null) {
            return new Part.Constant(source.values());
        }
        List<@Nullable Kept> rows = new ArrayList<>(source.owners().size());
        for (Object owner : source.owners()) {
            rows.add(owner == null ? null : data.find(owner));
            if (owner != null && rows.getLast() == null) {
                return null;
            }
        }
        if (source.layout() != null) {
            return new Part.Memory(
                    Objects.requireNonNull(rows.getFirst()), source.layout(), Array.getLength(source.values()));
        }
        return source.field() != null
                ? new Part.OfField(rows, ((FieldContents) Contents.of(sample)).slotOf(source.field()))
                : Part.Elements.of(rows.stream().map(Objects::requireNonNull).toList());
    }
}
