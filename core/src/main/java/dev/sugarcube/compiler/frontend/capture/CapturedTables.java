package dev.sugarcube.compiler.frontend.capture;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.classfile.JdkFields;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.pack.Aliases;
import dev.sugarcube.compiler.frontend.pack.Column;
import dev.sugarcube.compiler.frontend.pack.Link;
import dev.sugarcube.compiler.frontend.pack.ObjectGraph;
import dev.sugarcube.compiler.frontend.pack.PackedLayout;
import dev.sugarcube.compiler.frontend.pack.Segment;
import dev.sugarcube.compiler.frontend.pack.Table;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.frontend.value.LinkId;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.TableId;
import dev.sugarcube.compiler.ir.Element;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Builds a kernel's {@link PackedLayout} as the evaluation meets its fields, and looks at the data for their classes. */
public final class CapturedTables {
    /** Arrays and collections may nest this deep before they count as a recursive structure. */
    private static final int MAX_NESTED_CONTAINERS = 3;

    private final Captures captures;
    private final SpeculationLog speculations;
    private final PackingLog log;
    private final PackedLayout layout = new PackedLayout();
    private final ObjectGraph graph;
    private final ColumnBuffers columns;
    private final Set<Link> loaded = new HashSet<>();
    private final Set<Link> assigned = new HashSet<>();

    /** The captured objects that have rows. */
    private final Set<CapturePath> roots = new HashSet<>();

    CapturedTables(Captures captures, DeviceViews views, SpeculationLog speculations) {
        this.captures = captures;
        this.speculations = speculations;
        this.log = speculations.packing;
        this.columns = new ColumnBuffers(captures, log, layout);
        this.graph = new ObjectGraph(layout, captures::objectAt, views);
    }

    /** The link whose one slot holds a captured object. */
    public Link rootOf(Captured object) {
        roots.add(object.path());
        return link(new LinkId.Root(captures.firstReferenceTo(object).path()));
    }

    public Table table(TableId id) {
        if (layout.find(id) == null && id instanceof TableId.Private(var _, var link)) {
            link(link);
        }
        Table table = layout.find(id);
        if (table != null) {
            return table;
        }
        return layout.add(
                id, id instanceof TableId.Made(var _, var link) ? originOf(link(link).id) : "the captured data");
    }

    public Link link(LinkId id) {
        Link known = layout.find(id);
        if (known != null) {
            return known;
        }
        TableId ownerId = id.owner();
        Table owner = ownerId == null ? null : table(ownerId);
        if (id instanceof LinkId.OfField(var _, var field)) {
            open(requireNonNull(owner), field);
        } else if (id instanceof LinkId.Root(var path)) {
            captures.at(path);
            roots.add(path);
        }
        // Making the owner may have made this too.
        known = layout.find(id);
        return known != null ? known : create(id, owner);
    }

    private Link create(LinkId id, @Nullable Table owner) {
        noteUse(id);
        Link link = layout.add(
                id,
                owner,
                id instanceof LinkId.OfField(var _, var field)
                        ? nameOf(requireNonNull(owner), field)
                        : owner == null || ObjectGraph.isWholeRoot(owner) ? originOf(id) : nameOfElements(owner));
        if (owner != null) {
            link.tags = column(owner.id, id, Element.INT, link.name);
        }
        if (!(id.owner() instanceof TableId.Made)) {
            addClasses(link);
            link.firstStored = link.targets.size();
            Map<Link, Set<Class<?>>> unknown = graph.complete();
            unknown.forEach((other, classes) -> seenIn(other.id).addAll(classes));
            if (!unknown.isEmpty()) {
                throw new SpeculationLog.Restart();
            }
        }
        for (Link.Target target : List.copyOf(log.stores.getOrDefault(id, Set.of()))) {
            addStored(link, target);
        }
        return link;
    }

    private void noteUse(LinkId link) {
        CapturePath root = rootPathOf(link);
        log.lastUsed = root == null ? null : captures.originAt(root);
    }

    private Set<Class<?>> seenIn(LinkId link) {
        return log.classes.computeIfAbsent(link, _ -> new HashSet<>());
    }

    private void addClasses(Link link) {
        Set<Class<?>> classes = new HashSet<>(graph.survey(link));
        classes.addAll(seenIn(link.id));
        if (log.guessesClasses && link.owner != null) {
            log.hasGuessed |= classes.addAll(log.earlierClasses.getOrDefault(link.id, Set.of()));
            log.hasGuessed |= classes.addAll(PackableTypes.likely(declaredTypeOf(link.id), classes.isEmpty()));
        }
        CapturePath root = rootPathOf(link.id);
        boolean isRecursive = classes.stream()
                .anyMatch(type -> recurs(link.id, type) || log.interned.contains(new TableId.Interned(type, root)));
        for (Class<?> type :
                classes.stream().sorted(Comparator.comparing(Class::getName)).toList()) {
            PackableTypes.require(type, link.name);
            link.firstTags.put(type, link.targets.size());
            List<?> constants = Link.constantsOf(type);
            if (constants != null) {
                constants.forEach(constant -> link.targets.add(new Link.Host(new CapturePath.Named(constant))));
                continue;
            }
            TableId id = log.interned.contains(new TableId.Interned(type, null))
                    ? new TableId.Interned(type, null)
                    : isRecursive ? intern(new TableId.Interned(type, root)) : new TableId.Private(type, link.id);
            layout.add(id, originOf(link.id));
            link.targets.add(new Link.Row(id));
            if (id instanceof TableId.Interned && link.rows == null) {
                link.rows = column(null, link.id, Element.INT, link.name);
            }
        }
    }

    /** Starts again if objects that belong in the table have been given another. */
    private TableId intern(TableId.Interned id) {
        if (log.interned.add(id) && layout.tables().stream().anyMatch(table -> table.type() == id.type())) {
            speculations.forgetTables();
            throw new SpeculationLog.Restart();
        }
        return id;
    }

    private static Class<?> declaredTypeOf(LinkId link) {
        return link instanceof LinkId.OfField(var _, var field)
                ? field.getType()
                : requireNonNull(link.owner()).type().getComponentType();
    }

    /** Whether the way to a link has passed objects of the class so often that it may go on for ever. */
    private static boolean recurs(LinkId link, Class<?> type) {
        int passed = 0;
        for (TableId table = link.owner(); table != null; ) {
            passed += table.type() == type ? 1 : 0;
            table = table instanceof TableId.Private(var _, var outer) ? outer.owner() : null;
        }
        boolean isContainer = type.isArray() || Collection.class.isAssignableFrom(type);
        return passed >= (isContainer ? MAX_NESTED_CONTAINERS : 1);
    }

    /** Null beyond a table that serves all roots. */
    private static @Nullable CapturePath rootPathOf(LinkId link) {
        return switch (link.owner()) {
            case null -> ((LinkId.Root) link).path();
            case TableId.Private(var _, var outer) -> rootPathOf(outer);
            case TableId.Made(var _, var outer) -> rootPathOf(outer);
            case TableId.Interned(var _, var root) -> root;
        };
    }

    private String originOf(LinkId link) {
        TableId owner = link.owner();
        return owner != null ? table(owner).origin : captures.describeRoot(((LinkId.Root) link).path());
    }

    private static String nameOf(Table owner, Field field) {
        return "field " + field.getDeclaringClass().getSimpleName() + "." + CapturePath.nameOf(field) + " in "
                + owner.origin;
    }

    private String nameOfElements(Table arrays) {
        return ObjectGraph.isWholeRoot(arrays) ? arrays.origin : "the arrays of " + holderOf(arrays);
    }

    /** What holds the objects of a table, as a message names it. */
    public String holderOf(Table table) {
        return table.id instanceof TableId.Private(var _, var link) ? link(link).name : table.origin;
    }

    private void open(Table table, Field field) {
        noteUse(new LinkId.OfField(table.id, field));
        try {
            if (!JdkFields.has(field)) {
                Linker.open(field);
            }
        } catch (Refusal closed) {
            throw PackableTypes.closed(table.type(), holderOf(table), closed);
        }
    }

    /** Takes what tells it from the other columns of its table. */
    private Column column(@Nullable TableId table, Object part, Element element, String name) {
        return columns.add(Arrays.asList(table, part), element, name, table instanceof TableId.Made);
    }

    /** That of a primitive field. */
    public Column field(Table table, Field field) {
        open(table, field);
        return table.fields.computeIfAbsent(
                field, _ -> column(table.id, field, Element.of(field.getType()), nameOf(table, field)));
    }

    /** See {@link PackedLayout#withoutFlags}. */
    public void forbidFlags(Column column) {
        layout.withoutFlags.add(column.buffer);
    }

    public Column starts(Table arrays) {
        arrays.starts = arrays.starts != null
                ? arrays.starts
                : column(arrays.id, "starts", Element.INT, nameOfElements(arrays));
        return arrays.starts;
    }

    public Column lengths(Table arrays) {
        arrays.lengths = arrays.lengths != null
                ? arrays.lengths
                : column(arrays.id, "lengths", Element.INT, nameOfElements(arrays));
        return arrays.lengths;
    }

    /** Takes a table of arrays of primitives. */
    public Column elements(Table arrays) {
        if (arrays.elements == null) {
            arrays.elements = column(
                    arrays.id,
                    "elements",
                    Element.of(arrays.type().getComponentType()),
                    nameOfElements(arrays) + ", counted row after row");
        }
        return arrays.elements;
    }

    Segment segment(int position, CapturedSegments.Unit unit, String name) {
        Column column = layout.add(new Column(captures.arrays.reserve(unit.element()), null, name));
        layout.segments.add(new Segment(position, column, unit.isBigEndian()));
        return layout.segments.getLast();
    }

    public @Nullable Object sample(Table table) {
        return graph.sample(table);
    }

    /** Is told of each load, and returns whether it may find a row or an object that the kernel has stored. */
    public boolean load(Link link) {
        if (assigned.contains(link)) {
            SpeculationLog.restartIfNew(log.reread, link.id);
        }
        loaded.add(link);
        return isReread(link);
    }

    private boolean isReread(Link link) {
        return log.reread.contains(link.id) || link.id.owner() instanceof TableId.Made;
    }

    /**
     * Is told of each store. Any load provides for the stored references that are nothing but a tag, since another item may
     * see those in a race that is allowed.
     *
     * @param isInLoop whether a load that has been evaluated may come after it
     */
    public void store(Link link, Collection<Link.Target> targets, boolean isInLoop) {
        assigned.add(link);
        requireNonNull(link.tags).isWritten = true;
        forbidFlags(link.tags);
        requireNonNull(link.owner).needsIdentity = true;
        Set<Link.Target> known = log.stores.computeIfAbsent(link.id, _ -> new LinkedHashSet<>());
        boolean isNews = known.isEmpty();
        for (Link.Target target : targets) {
            isNews |= known.add(target) && (isReread(link) || !(target instanceof Link.Row));
        }
        if (loaded.contains(link) && ((isInLoop && log.reread.add(link.id)) || isNews)) {
            throw new SpeculationLog.Restart();
        }
        targets.forEach(target -> addStored(link, target));
    }

    private void addStored(Link link, Link.Target target) {
        if (!link.stored().contains(target)) {
            link.targets.add(target);
            if (target instanceof Link.Host(var path)) {
                captures.at(path);
            } else if (target instanceof Link.Row(TableId.Made made)) {
                addMade(table(made));
            } else if (target instanceof Link.Row(var table)) {
                table(table);
                link.storedRows.put(table, columns.add(List.of(link.id, table), Element.INT, link.name, true));
            }
        }
    }

    private void addMade(Table table) {
        for (Field field : Linker.instanceFields(table.type())) {
            if (field.getType().isPrimitive()) {
                field(table, field);
            } else {
                link(new LinkId.OfField(table.id, field));
            }
        }
    }

    /** The layout for the finished code, or null if nothing is packed. Restarts if the data has aliases that matter. */
    @Nullable
    PackedLayout finish(@Nullable Object[] objects) {
        if (layout.isEmpty()) {
            return null;
        }
        columns.settle();
        for (Link link : layout.links()) {
            if (link.id instanceof LinkId.Root(var path)) {
                layout.positions.put(path, captures.position(path));
                layout.hasConstants |=
                        captures.isConstant(path) && captures.packing.isPacked((Captured) captures.at(path));
            }
            for (Link.Target target : link.stored()) {
                if (target instanceof Link.Host(var path)) {
                    layout.positions.put(path, captures.position(path));
                }
            }
        }
        for (Captured object : captures.all()) {
            if (!roots.contains(object.path())) {
                layout.unpacked.add(new PackedLayout.Unpacked(
                        captures.position(object.path()),
                        captures.arrays.isWritten(object),
                        captures.arrays.isUsedAsMatrix(object)));
            }
        }
        graph.complete();
        Class<?> aliased = Aliases.find(graph, objects);
        if (aliased != null) {
            intern(new TableId.Interned(aliased, null));
        }
        String shared = Segment.findOverlap(graph, objects);
        if (shared != null) {
            throw Refusal.ownCause(
                    "A kernel cannot use " + shared + " beside another view of the same memory, if it writes either",
                    "capture only one of the two, and add the offset of the other to its indices.");
        }
        layout.finish();
        return layout;
    }
}
