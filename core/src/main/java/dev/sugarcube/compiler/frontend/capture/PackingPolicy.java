package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.compiler.frontend.classfile.Jvmti;
import dev.sugarcube.compiler.frontend.pack.Link;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.compiler.frontend.value.TableId;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decides which captured objects are packed into columns. The kernel is specialized on all others, which makes faster code
 * but serves only data of one shape, and little of it. Each decision restarts the evaluation.
 */
public final class PackingPolicy {
    /** A longer array of references is always packed. */
    static final int MAX_SPECIALIZED_LENGTH = 64;

    /** Where each item picks its own element, more would make larger and slower code than a load does. */
    private static final int MAX_CHOICES = 8;

    private static final int MAX_INDEX_DEPTH = 6;

    /** For short arrays within short arrays, together. Deeper ones are those of a tree. */
    private static final int MAX_NESTED_ELEMENTS = 256;

    private static final int MAX_COUNTED_NESTING = 2;

    /** The lists whose own code takes a lock, or that nothing can change. */
    private static final Pattern ALWAYS_COPIED = Pattern.compile(
            "java\\.util\\.(concurrent\\.|Vector|Stack|Collections\\$Synchronized|ImmutableCollections).*");

    private final Captures captures;
    private final DeviceViews views;
    private final SpeculationLog speculations;
    private final PackingLog log;
    private final Set<CapturePath> measured = new HashSet<>();
    private final Set<CapturePath> counted = new HashSet<>();
    private int nestedElements;

    PackingPolicy(Captures captures, DeviceViews views, SpeculationLog speculations) {
        this.views = views;
        this.captures = captures;
        this.speculations = speculations;
        this.log = speculations.packing;
    }

    /** Whether all that the kernel reads of the object comes from columns. */
    public boolean isPacked(Captured object) {
        if (log.required.isEmpty() && log.preferred.isEmpty() && log.interned.isEmpty()) {
            return false;
        }
        Object origin = captures.originAt(object.path());
        return log.required.contains(origin)
                || log.preferred.contains(origin)
                || (object.type().isArray() && isAliased(object.type()));
    }

    /** Whether all the kernel's objects of a class, or of the rows of such arrays, lie in one table. */
    public boolean isAliased(Class<?> type) {
        return log.interned.contains(new TableId.Interned(type, null))
                || (Matrix.isNested(type) && isAliased(type.getComponentType()));
    }

    /** Whether a captured list is read through a copy of its elements, and not by its own code. */
    public boolean copies(Captured list) {
        Object object = captures.objectOf(list);
        if (views.isKept(object) && views.elementsOf((List<?>) object) == null) {
            return false;
        }
        return !log.writesReferences
                || ALWAYS_COPIED.matcher(list.type().getName()).matches()
                || !Jvmti.isAvailable();
    }

    /** Is told of each access to an array of references that is no matrix, and not yet packed. */
    public void indexed(Captured array, Value index) {
        Object[] elements = (Object[]) captures.objectOf(array);
        if (elements.length > MAX_SPECIALIZED_LENGTH) {
            require(array);
        }
        if (index.definition() instanceof Position
                || (elements.length > MAX_CHOICES && dependsOnItem(index, 0) && DataShape.isFlat(elements))
                || isHashTable(array.path())
                || (log.changed.contains(captures.originAt(array.path())) && DataShape.isFlat(elements))) {
            prefer(array.path());
        }
        List<CapturePath> outer = arraysRound(array.path());
        if (!outer.isEmpty() && outer.size() <= MAX_COUNTED_NESTING && counted.add(array.path())) {
            nestedElements += elements.length;
            if (nestedElements > MAX_NESTED_ELEMENTS) {
                preferAnyway(outer.getLast());
            }
        }
    }

    /** The arrays that a path passes through, the outermost last. */
    private List<CapturePath> arraysRound(CapturePath inner) {
        List<CapturePath> arrays = new ArrayList<>();
        for (CapturePath path = inner; path != null; path = captures.ownerOf(path)) {
            if (path instanceof CapturePath.OfArray(var array, var _)) {
                arrays.add(array);
            }
        }
        return arrays;
    }

    private static boolean dependsOnItem(Value value, int depth) {
        Expr definition = value.definition();
        return definition != null
                && depth < MAX_INDEX_DEPTH
                && (definition instanceof Position
                        || !definition.isPure()
                        || definition.operands().stream().anyMatch(operand -> dependsOnItem(operand, depth + 1)));
    }

    private static boolean isHashTable(CapturePath path) {
        return path instanceof CapturePath.OfField(var _, var field)
                && Libraries.isJdk(field.getDeclaringClass().getName())
                && (Map.class.isAssignableFrom(field.getDeclaringClass())
                        || Set.class.isAssignableFrom(field.getDeclaringClass()));
    }

    /** Is told of each store to one of the host's arrays of references. */
    public void storesReference() {
        boolean isNews = !log.writesReferences;
        log.writesReferences = true;
        if (isNews && captures.hasCopiedList()) {
            speculations.forgetTables();
            throw new SpeculationLog.Restart();
        }
    }

    /** Is told of an assignment to a field. If the object was found in an array, this packs that and does not return. */
    public void assigned(Captured owner) {
        List<CapturePath> arrays = arraysRound(owner.path());
        if (!arrays.isEmpty() && Link.constantsOf(Link.classOf(captures.objectOf(owner))) == null) {
            pack(log.required, captures.originAt(arrays.getLast()));
        }
    }

    /** Is told where a loop's variable gets a captured object that it did not have in the iterations before. */
    public void advanced(Collection<Ref> earlier, Captured next) {
        CapturePath head = headOf(earlier, next);
        if (head != null) {
            // Nothing else can follow a cycle or a long chain, whether it is static or not.
            boolean isConstant = captures.isConstant(head);
            if (!isConstant || DataShape.of(captures.objectAt(head)).isLarge()) {
                preferAnyway(head);
            }
        }
    }

    /** Is told of each new captured object. The third of its class on one path shows that the kernel walks a tree. */
    void met(Captured object) {
        Class<?> type = object.type();
        if (type.isArray() || Libraries.isJdk(type.getName())) {
            return;
        }
        int alike = 0;
        Set<Class<?>> kin = new HashSet<>(Set.of(type));
        CapturePath head = object.path();
        for (CapturePath path = head; path.owner() != null && !(path.owner() instanceof CapturePath.Far); ) {
            if (path instanceof CapturePath.OfField(var _, var field)
                    && field.getType() != Object.class
                    && path.equals(head)) {
                kin.add(field.getType());
            }
            path = path.owner();
            Object owner = captures.objectAt(path);
            alike += owner.getClass() == type ? 1 : 0;
            head = kin.stream().anyMatch(known -> known.isInstance(owner)) ? path : head;
        }
        if (alike == 2
                && measured.add(forestOf(head))
                && DataShape.of(captures.objectAt(forestOf(head))).isLargeTree()) {
            preferAnyway(forestOf(head));
        }
    }

    /** Trees in one array share their code. */
    private static CapturePath forestOf(CapturePath head) {
        return head instanceof CapturePath.OfArray(var array, var _) ? array : head;
    }

    /** Is told of each captured object that a collection of the kernel's cannot hold a copy of. A row will do instead. */
    public void collected(Captured object) {
        CapturePath head = object.path();
        for (CapturePath path = head; path != null; path = captures.ownerOf(path)) {
            head = captures.objectAt(path).getClass() == object.type() ? path : head;
        }
        if (!DataShape.isOpaque(object.type())) {
            pack(log.required, captures.originAt(head));
        }
    }

    /** The first object of the structure, if one of the earlier objects leads to the next. */
    private @Nullable CapturePath headOf(Collection<Ref> earlier, Captured next) {
        Set<CapturePath> paths = new HashSet<>();
        earlier.forEach(ref -> paths.add(ref instanceof Captured captured ? captured.path() : next.path()));
        CapturePath head = null;
        Set<Class<?>> types = new HashSet<>(Set.of(next.type()));
        for (CapturePath path = captures.ownerOf(next.path()); path != null; path = captures.ownerOf(path)) {
            Class<?> type = captures.objectAt(path).getClass();
            if (paths.contains(path) || (head != null && types.contains(type))) {
                head = path;
                types.add(type);
            }
        }
        return head == null ? null : forestOf(head);
    }

    public void require(Captured object) {
        pack(log.required, captures.originAt(object.path()));
    }

    /** The numbers of a static or {@code @Comptime} object are constants, which packing would lose. */
    private void prefer(CapturePath path) {
        if (!captures.isConstant(path)) {
            preferAnyway(path);
        }
    }

    private void preferAnyway(CapturePath path) {
        Object object = captures.originAt(path);
        if (log.hasPreferences
                && !log.declined.contains(object)
                && !captures.isComptime(path)
                && !(Matrix.isNested(object.getClass()) && Matrix.hasKeptPart(object, views))
                && !DataShape.isOpaque(object.getClass())) {
            pack(log.preferred, object);
        }
    }

    private void pack(Set<Object> packed, Object object) {
        if (packed.add(object)) {
            // Specializing on an array has made its length a constant. Those that are still needed will be asked for
            // again.
            speculations.constants.removeIf(CapturePath.Length.class::isInstance);
            speculations.forgetTables();
            throw new SpeculationLog.Restart();
        }
    }
}
