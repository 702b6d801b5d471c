package dev.sugarcube.compiler.frontend.pack;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.frontend.value.LinkId;
import dev.sugarcube.compiler.frontend.value.TableId;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Follows a layout's links from the captured objects, and gives each object a row. It works a column at a time and never
 * recurses, so a chain may have any length. It can go on after the layout has grown.
 */
public final class ObjectGraph {
    /** A longer array that several objects share is packed once. A shorter one costs less to copy than to look up. */
    private static final int MAX_COPIED_LENGTH = 32;

    /** The objects of a table. A private table has those of its link, of whatever class, and ignores the others. */
    static final class Rows {
        final ObjectList list;
        final IdentityIndex index = new IdentityIndex();
        private final ObjectList holders = new ObjectList();
        int[] starts = {};
        int[] lengths = {};
        int measured;
        int elements;

        /** The start of each array in the index. */
        private int[] sharedStarts = {};

        Rows(@Nullable ObjectList slots) {
            this.list = slots == null ? index.numbered : slots;
        }
    }

    static final class Slots {
        final ObjectList list = new ObjectList();
        int[] tags = {};
        int[] rows = {};
        private int ownerRows;
        private int tagged;
        private @Nullable TableId lastTable;
        private @Nullable IdentityIndex lastIndex;
    }

    final PackedLayout layout;
    final Holders holders;
    final Scratch scratch;

    /** Whether anything that it has read was kept. */
    boolean hasKeptData;

    private final Function<CapturePath, @Nullable Object> captured;
    private final List<Rows> rows = new ArrayList<>();
    private final List<Slots> slots = new ArrayList<>();
    private final Map<Link, Set<Class<?>>> unknown = new ConcurrentHashMap<>();

    public ObjectGraph(PackedLayout layout, Function<CapturePath, @Nullable Object> captured, Holders holders) {
        this.holders = holders;
        this.layout = layout;
        this.scratch = layout.scratch.take();
        this.captured = captured;
    }

    Slots slotsOf(Link link) {
        while (slots.size() <= link.index) {
            slots.add(new Slots());
        }
        return slots.get(link.index);
    }

    Rows rowsOf(Table table) {
        while (rows.size() <= table.index) {
            LinkId link = switch (layout.tables.get(rows.size()).id) {
                case TableId.Private(var _, var id) -> id;
                case TableId.Made(var _, var id) -> id;
                case TableId.Interned _ -> null;
            };
            rows.add(new Rows(link == null ? null : slotsOf(requireNonNull(layout.find(link))).list));
        }
        return rows.get(table.index);
    }

    Object toRead(Object object, boolean references) {
        Object holder = holders.toRead(object, references);
        hasKeptData |= holder != object;
        return holder;
    }

    /** For each of a table's rows from one on, the object in which a field lies. */
    @Nullable
    Object[] holdersOf(Table table, Field field, int from, boolean writes) {
        ObjectList list = rowsOf(table).list;
        if (!holders.keepsAnything() || Modifier.isFinal(field.getModifiers())) {
            return list.objects;
        }
        Rows own = rowsOf(table);
        own.holders.reserve(list.size);
        boolean references = !field.getType().isPrimitive();
        for (int row = from; row < list.size; row++) {
            Object object = list.objects[row];
            if (object != null && object.getClass() == table.type()) {
                own.holders.objects[row] = writes ? holders.toWrite(object, references) : toRead(object, references);
            }
        }
        return own.holders.objects;
    }

    /** The classes that a link leads to, which must not have its targets yet. */
    public Set<Class<?>> survey(Link link) {
        fill(link);
        Set<Class<?>> found = new HashSet<>();
        ObjectList list = slotsOf(link).list;
        Class<?> last = null;
        for (int i = 0; i < list.size; i++) {
            Object object = list.objects[i];
            if (object != null && object.getClass() != last) {
                last = object.getClass();
                found.add(Link.classOf(object));
            }
        }
        return found;
    }

    /** Any one object of a table. */
    public @Nullable Object sample(Table table) {
        ObjectList list = rowsOf(table).list;
        for (int i = 0; i < list.size; i++) {
            Object object = list.objects[i];
            if (object != null && object.getClass() == table.type()) {
                return object;
            }
        }
        return null;
    }

    /** Goes on until all is reached, or until links lead to classes that the layout lacks, and returns those. */
    public Map<Link, Set<Class<?>>> complete() {
        for (boolean grew = true; grew && unknown.isEmpty(); ) {
            grew = false;
            for (int i = 0; i < layout.links.size(); i++) {
                Link link = layout.links.get(i);
                fill(link);
                grew |= tag(link);
            }
        }
        layout.tables.forEach(this::measure);
        return unknown;
    }

    boolean isInlined(Link link) {
        return link.isInlined && !holders.keepsAnything();
    }

    boolean isLeaf(Link link) {
        return link.isLeaf && !holders.keepsAnything();
    }

    /** If not, the loops that read the numbers find the link's tags, or the kernel does. */
    boolean hasTags(Link link) {
        return hasObjects(link) && !isLeaf(link);
    }

    /** If not, the link has only a size here. */
    private boolean hasObjects(Link link) {
        return !isInlined(link) && !(link.id.owner() instanceof TableId.Made);
    }

    /** Gives a link the references of its owner's new rows. */
    private void fill(Link link) {
        Slots own = slotsOf(link);
        Table owner = link.owner;
        if (owner == null) {
            if (own.list.size == 0) {
                own.list.add(requireNonNull(captured.apply(((LinkId.Root) link.id).path())));
            }
            return;
        }
        ObjectList sources = rowsOf(owner).list;
        if (own.ownerRows == sources.size) {
            return;
        }
        if (!hasObjects(link)) {
            own.list.size = sources.size;
        } else if (link.id instanceof LinkId.OfField(var _, var field)) {
            own.list.reserve(sources.size);
            Gathers.ofReferences(owner.type(), field)
                    .spread(
                            own.ownerRows,
                            sources.size,
                            holdersOf(owner, field, own.ownerRows, false),
                            _ -> own.list.objects);
            own.list.size = sources.size;
        } else {
            fillElements(owner, own);
        }
        own.ownerRows = sources.size;
    }

    private void fillElements(Table owner, Slots own) {
        measure(owner);
        Rows arrays = rowsOf(owner);
        if (isWholeRoot(owner) && !movesRows()) {
            own.list.objects = (Object[]) toRead(requireNonNull(arrays.list.objects[0]), true);
        } else {
            own.list.reserve(arrays.elements);
            for (int row = own.ownerRows, next = own.list.size; row < arrays.measured; row++) {
                if (arrays.lengths[row] > 0 && arrays.starts[row] == next) {
                    System.arraycopy(
                            toRead(requireNonNull(arrays.list.objects[row]), true),
                            0,
                            own.list.objects,
                            next,
                            arrays.lengths[row]);
                    next += arrays.lengths[row];
                }
            }
        }
        own.list.size = arrays.elements;
    }

    /** Whether a table has nothing but one captured object. */
    public static boolean isWholeRoot(Table table) {
        return table.id instanceof TableId.Private(var _, LinkId.Root _);
    }

    /** Whether the kernel stores the host's objects, which must then be found as they were before the launch. */
    private boolean movesRows() {
        return layout.links.stream().anyMatch(link -> !link.storedRows.isEmpty());
    }

    /** Gives a table's new arrays their places among the elements of all. */
    private void measure(Table table) {
        Rows own = rowsOf(table);
        int size = own.list.size;
        if (!table.type().isArray() || own.measured == size) {
            return;
        }
        own.starts = ObjectList.reserve(own.starts, size);
        own.lengths = ObjectList.reserve(own.lengths, size);
        String what = "the arrays in " + table.origin;
        for (int row = own.measured; row < size; row++) {
            Object array = own.list.objects[row];
            if (array == null || array.getClass() != table.type()) {
                continue;
            }
            int length = Array.getLength(array);
            own.lengths[row] = length;
            if (length > MAX_COPIED_LENGTH && table.id instanceof TableId.Private) {
                int known = own.index.numbered.size;
                int number = own.index.add(array);
                if (number < known) {
                    own.starts[row] = own.sharedStarts[number];
                    continue;
                }
                own.sharedStarts = ObjectList.reserve(own.sharedStarts, number + 1);
                own.sharedStarts[number] = own.elements;
            }
            own.starts[row] = own.elements;
            own.elements = ObjectList.requireFit((long) own.elements + length, what);
        }
        own.measured = size;
    }

    /** Tags a link's new slots, and returns whether it had any. */
    private boolean tag(Link link) {
        Slots own = slotsOf(link);
        int from = own.tagged;
        int to = own.list.size;
        if (from == to) {
            return false;
        }
        own.tagged = to;
        if (!hasTags(link)) {
            return true;
        }
        own.tags = from == 0 ? (int[]) scratch.array(link, int.class, to) : ObjectList.reserve(own.tags, to);
        Chunks.run(from, to, (start, end) -> tag(link, own, start, end));
        if (link.rows != null) {
            own.rows = ObjectList.reserve(own.rows, to);
            for (int slot = from; slot < to; slot++) {
                Object object = own.list.objects[slot];
                if (object != null && link.targets.get(own.tags[slot]) instanceof Link.Row(TableId.Interned table)) {
                    own.rows[slot] = indexOf(own, table).add(object);
                }
            }
        }
        return true;
    }

    @SuppressWarnings("ReferenceEquality") // Only a shortcut.
    private IdentityIndex indexOf(Slots slots, TableId table) {
        if (slots.lastIndex == null || slots.lastTable != table) {
            slots.lastTable = table;
            slots.lastIndex = rowsOf(layout.table(table)).index;
        }
        return slots.lastIndex;
    }

    private void tag(Link link, Slots own, int from, int to) {
        @Nullable Object[] objects = own.list.objects;
        int[] tags = own.tags;
        Class<?> last = null;
        int lastTag = 0;
        for (int slot = from; slot < to; slot++) {
            Object object = objects[slot];
            if (object == null || object.getClass() == last) {
                tags[slot] = object == null ? 0 : lastTag;
                continue;
            }
            int tag = link.tagOf(object);
            tags[slot] = Math.max(tag, 0);
            if (tag < 0) {
                unknown.computeIfAbsent(link, _ -> ConcurrentHashMap.newKeySet())
                        .add(Link.classOf(object));
            } else if (link.targets.get(tag) instanceof Link.Row) {
                last = object.getClass();
                lastTag = tag;
            }
        }
    }
}
