package dev.sugarcube.runtime.keep;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.capture.DeviceView;
import dev.sugarcube.compiler.frontend.capture.DeviceViews;
import dev.sugarcube.compiler.frontend.capture.Matrix;
import dev.sugarcube.compiler.frontend.pack.PackedData;
import dev.sugarcube.compiler.frontend.pack.PackedLayout;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.runtime.array.DeviceArrays;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that one device keeps, as its kernels see it. Everything in this package is guarded by its lock, which precedes the
 * device's. Only the views take it themselves, since a compiler calls them without.
 */
final class KeptData implements DeviceViews {
    final ReentrantLock lock = new ReentrantLock();

    /** Whether a look-up has found anything since this was cleared. */
    boolean wasFound;

    /** Is told of all that look-ups find. */
    @Nullable
    Consumer<Kept> watcher;

    /** Is told what the launch of a capturing stream takes from the host. */
    @Nullable
    KeptGraph capturing;

    final IdentityHashMap<Object, Kept> listsByElements = new IdentityHashMap<>();

    private final DeviceArrays device;
    private final DeviceViews deviceArrays;
    private final IdentityHashMap<Object, Kept> byHost = new IdentityHashMap<>();
    private final Map<List<Part>, ColumnCopy> copies = new HashMap<>();
    private final Overlaps overlaps = new Overlaps(byHost);
    private final KeptPackings packings = new KeptPackings(this);

    KeptData(DeviceArrays device, DeviceViews deviceArrays) {
        this.device = device;
        this.deviceArrays = deviceArrays;
    }

    <T extends @Nullable Object> T locked(Supplier<T> action) {
        if (lock.isHeldByCurrentThread()) {
            return action.get();
        }
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }

    @Nullable
    Kept find(Object host) {
        Kept kept = byHost.get(host);
        wasFound |= kept != null;
        if (watcher != null && kept != null) {
            watcher.accept(kept);
        }
        return kept;
    }

    Kept get(Object host) {
        return requireNonNull(byHost.get(host));
    }

    /** The kept list whose elements an array or a view has. */
    @Nullable
    Kept listOf(Object elements) {
        return listsByElements.get(elements);
    }

    void hold(Kept kept) {
        byHost.put(kept.host, kept);
        overlaps.add(kept);
        kept.scopes++;
    }

    void release(Kept kept) {
        if (--kept.scopes == 0) {
            byHost.remove(kept.host);
            overlaps.remove(kept);
            kept.forEachDependent(Kept.Dependent::close);
        }
    }

    /** Null unless the array or the list is kept. */
    @Nullable
    List<?> keptElements(Object container) {
        Kept kept = find(container);
        if (kept == null) {
            return null;
        } else if (container instanceof Object[]) {
            kept.forEachCopy(DeviceCopy::flushOrThrow);
            kept.asList = kept.asList != null ? kept.asList : new KeptList(kept, this);
        } else if (kept.asList != null) {
            kept.asList.flush();
        }
        if (kept.asList == null) {
            throw new SugarcubeException(
                    "The host cannot tell what kernels have in a kept "
                            + container.getClass().getSimpleName()
                            + " that they have changed, or that is not the JDK's.\nFix: sync the keep scope first, or use an array.");
        }
        return kept.asList.view;
    }

    /** The copy with these parts, which is made if there is none. */
    ColumnCopy copyOf(Element element, List<Part> parts) {
        // A matrix without rows would have the parts of any other.
        if (parts.getFirst().length() == 0) {
            return new ColumnCopy(device, element, parts, _ -> {});
        }
        return copies.computeIfAbsent(parts, _ -> new ColumnCopy(device, element, parts, _ -> copies.remove(parts)));
    }

    void noteUse(KeptPackings.Packing packing) {
        wasFound = true;
        if (capturing != null) {
            capturing.uses(packing);
        }
    }

    @Override
    public boolean keepsAnything() {
        return true;
    }

    @Override
    public boolean isKept(Object object) {
        return locked(() -> find(object) != null);
    }

    @Override
    public @Nullable DeviceView of(Object object) {
        if (!object.getClass().isArray()) {
            return object instanceof KeptView column ? column : deviceArrays.of(object);
        }
        return locked(() -> {
            overlaps.requireFresh(object);
            Kept kept = find(object);
            if (kept != null && !(object instanceof Object[]) && (kept.view == null || kept.view.copy.isClosed())) {
                ColumnCopy copy = copyOf(
                        Element.of(Matrix.elementOf(object.getClass())), List.of(Part.Elements.of(List.of(kept))));
                copy.users++;
                kept.view = copy.whole(0);
            }
            return kept == null ? null : kept.view;
        });
    }

    @Override
    public @Nullable KeptView columnOf(Object records, int column) {
        return locked(() -> {
            Kept kept = find(records);
            if (kept == null) {
                return null;
            }
            kept.records = kept.records != null ? kept.records : RecordCopy.of(device, kept);
            return kept.records != null && kept.records.fits() ? kept.records.views.get(column) : null;
        });
    }

    @Override
    public Object[] elementsOf(Object[] array) {
        return locked(() -> {
            Object[] elements = (Object[]) toRead(array, true);
            if (capturing != null && elements != array) {
                capturing.reads(get(array), null);
            }
            return elements;
        });
    }

    @Override
    public Object @Nullable [] elementsOf(List<?> list) {
        return locked(() -> {
            Kept origin = listOf(list);
            if (origin != null && origin.asList != null) {
                return origin.asList.elements;
            }
            Kept kept = find(list);
            if (kept == null || !Reachable.isJdkList(list)) {
                return kept == null ? list.toArray() : null;
            } else if (kept.asList != null) {
                kept.asList.flush();
            }
            if (capturing != null) {
                capturing.reads(kept, null);
            }
            return kept.asList == null ? null : kept.asList.elements;
        });
    }

    @Override
    public Object holderOf(Field field, Object owner) {
        if (FieldContents.isFinal(field)) {
            return owner;
        }
        return locked(() -> {
            Kept kept = find(owner);
            if (kept != null && capturing != null) {
                capturing.reads(kept, field);
            }
            return kept == null ? owner : kept.twinWith(field);
        });
    }

    @Override
    public Object toRead(Object object, boolean references) {
        return locked(() -> {
            overlaps.requireFresh(object);
            Kept kept = find(object);
            if (kept == null) {
                return object;
            }
            // The device has no references but those of an array of records.
            if (!references || object instanceof Object[]) {
                kept.forEachCopy(DeviceCopy::flushOrThrow);
            }
            return kept.twin();
        });
    }

    @Override
    public Object toWrite(Object object, boolean references) {
        return locked(() -> {
            Kept kept = find(object);
            if (kept == null) {
                return object;
            }
            kept.forEachCopy(DeviceCopy::flushOrThrow);
            kept.invalidate(references);
            return kept.twinToWrite();
        });
    }

    @Override
    public MemorySegment memoryOf(Object object, @Nullable ValueLayout written) {
        return locked(() -> written != null && toWrite(object, false) != object
                ? MemoryContents.toWrite(get(object), written)
                : MemoryContents.memoryOf(toRead(object, false)));
    }

    @Override
    public @Nullable PackedData pack(PackedLayout layout, @Nullable Object[] captured, long[] scalars) {
        return locked(() -> {
            if (watcher != null) {
                // A packing that is remembered would look up none of its objects.
                return PackedData.of(layout, captured, scalars, this);
            }
            layout.segmentsIn(captured).forEach(overlaps::requireFresh);
            return packings.pack(layout, captured, scalars);
        });
    }
}
