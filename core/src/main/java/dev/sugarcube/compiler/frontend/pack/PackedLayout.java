package dev.sugarcube.compiler.frontend.pack;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.frontend.value.LinkId;
import dev.sugarcube.compiler.frontend.value.TableId;
import dev.sugarcube.compiler.ir.Buffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How one kernel's captured data lies in columns. It grows while that kernel is compiled, and never changes afterwards. */
public final class PackedLayout {
    /**
     * A captured object that the kernel uses as it is, and that must therefore have no row which is used in conflict.
     *
     * @param isMatrix whether its rows count too
     */
    public record Unpacked(int position, boolean isWritten, boolean isMatrix) {}

    final List<Table> tables = new ArrayList<>();
    final List<Link> links = new ArrayList<>();

    /** The columns of each buffer, in order. */
    final Map<Buffer, List<Column>> buffers = new LinkedHashMap<>();

    /**
     * The buffers of the objects that the kernel stores. Each access there comes with one to the slot's tag, so a race shows
     * on that.
     */
    public final Set<Buffer> guarded = new HashSet<>();

    /**
     * The buffers whose tests pass through a choice of classes. That may hide a claim, so items that meet there
     * race unless their store is found to be one.
     */
    public final Set<Buffer> withoutFlags = new HashSet<>();

    public final List<Segment> segments = new ArrayList<>();
    public final List<Unpacked> unpacked = new ArrayList<>();

    /** Where a launch's objects have those that the links name. */
    public final Map<CapturePath, Integer> positions = new HashMap<>();

    /** Whether a root is static or {@code @Comptime}, so that a graph would have to notice its changes. */
    public boolean hasConstants;

    private final Map<TableId, Table> tablesById = new HashMap<>();
    private final Map<LinkId, Link> linksById = new HashMap<>();

    final Scratch.Shelf scratch = new Scratch.Shelf();
    private final Map<Object, FieldLoop> loops = new ConcurrentHashMap<>();

    /** Is called once it is complete. */
    public void finish() {
        for (Link link : links) {
            link.isInlined = canInline(link);
            link.isLeaf = link.owner != null
                    && !(link.owner.id instanceof TableId.Made)
                    && tablesOf(link).allMatch(this::isLeaf);
        }
    }

    /** Those that the host's references lead to. */
    private Stream<Table> tablesOf(Link link) {
        return link.targets.subList(0, link.firstStored).stream()
                .filter(Link.Row.class::isInstance)
                .map(target -> table(((Link.Row) target).table()));
    }

    private boolean isLeaf(Table table) {
        return table.id instanceof TableId.Private
                && !table.type().isArray()
                && linksOf(table).stream().allMatch(this::canInline);
    }

    /** Whether nothing needs the objects that a link leads to once their numbers are read. */
    private boolean canInline(Link link) {
        return link.id instanceof LinkId.OfField(var owner, var _)
                && !(owner instanceof TableId.Made)
                && link.stored().isEmpty()
                && tablesOf(link)
                        .allMatch(table -> isLeaf(table)
                                && !needsIdentityOf(table.type())
                                && links.stream().noneMatch(other -> other.storedRows.containsKey(table.id)));
    }

    List<Link> linksOf(Table table) {
        return links.stream().filter(link -> link.owner == table).toList();
    }

    FieldLoop loop(Object key, Consumer<LoopCode> body) {
        return loops.computeIfAbsent(key, _ -> FieldLoop.of(body));
    }

    /** Whether it has all the tables of another, and provides for all its classes. */
    public boolean includes(PackedLayout other) {
        return tablesById.keySet().containsAll(other.tablesById.keySet())
                && other.links.stream().allMatch(link -> {
                    Link own = linksById.get(link.id);
                    return own != null && own.firstTags.keySet().containsAll(link.firstTags.keySet());
                });
    }

    public boolean isEmpty() {
        return links.isEmpty() && segments.isEmpty();
    }

    public @Nullable Table find(TableId id) {
        return tablesById.get(id);
    }

    public @Nullable Link find(LinkId id) {
        return linksById.get(id);
    }

    Table table(TableId id) {
        return requireNonNull(tablesById.get(id));
    }

    public List<Table> tables() {
        return tables;
    }

    public List<Link> links() {
        return links;
    }

    public Table add(TableId id, String origin) {
        return tablesById.computeIfAbsent(id, _ -> {
            tables.add(new Table(tables.size(), id, origin));
            return tables.getLast();
        });
    }

    public Link add(LinkId id, @Nullable Table owner, String name) {
        links.add(new Link(links.size(), id, owner, name));
        linksById.put(id, links.getLast());
        return links.getLast();
    }

    public Column add(Column column) {
        buffers.computeIfAbsent(column.buffer, _ -> new ArrayList<>()).add(column);
        return column;
    }

    /** Takes a launch's captured objects. */
    public List<Object> roots(@Nullable Object[] captured) {
        List<Object> roots = new ArrayList<>();
        for (Link link : links) {
            if (link.id instanceof LinkId.Root(var path)) {
                roots.add(requireNonNull(captured[requireNonNull(positions.get(path))]));
            }
        }
        roots.addAll(segmentsIn(captured));
        return roots;
    }

    /** The segments and buffers among the roots. */
    public List<Object> segmentsIn(@Nullable Object[] captured) {
        return segments.isEmpty()
                ? List.of()
                : segments.stream().map(segment -> segment.object(captured)).toList();
    }

    public boolean assignsReferences() {
        return links.stream().anyMatch(link -> !link.stored().isEmpty());
    }

    public boolean needsIdentityOf(Class<?> type) {
        for (Table table : tables) {
            if (table.needsIdentity && table.type() == type) {
                return true;
            }
        }
        return false;
    }

    public Set<Buffer> buffers() {
        return buffers.keySet();
    }

    /** Null for a buffer that holds no column. */
    public @Nullable String describe(Buffer buffer) {
        List<Column> columns = buffers.get(buffer);
        return columns == null
                ? null
                : columns.stream()
                        .filter(column -> column.isWritten || columns.size() == 1)
                        .map(column -> column.name)
                        .distinct()
                        .collect(Collectors.joining(" or "));
    }

    /** Whether the kernel only reads, and only what is in fields. Such data counts as captured numbers do. */
    public boolean isSnapshot() {
        return !hasConstants
                && segments.isEmpty()
                && tables.stream().allMatch(table -> table.elements == null)
                && buffers.values().stream().flatMap(List::stream).noneMatch(column -> column.isWritten);
    }
}
