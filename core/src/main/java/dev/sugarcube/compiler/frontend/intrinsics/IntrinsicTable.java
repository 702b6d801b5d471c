package dev.sugarcube.compiler.frontend.intrinsics;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.frontend.capture.StaticConstants;
import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.refusal.Libraries;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import dev.sugarcube.routines.jdk.JdkSubstitutes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds entries in the table that {@link Intrinsics} writes out. Only the sections that fit a class are run, once a kernel
 * meets that class, so the table's size costs nothing at start-up.
 */
public final class IntrinsicTable {
    /** What a section's class is to a call. */
    enum Role {
        /** It declares the method that runs. */
        OWNER,
        /** The receiver of a virtual call is an object of the host's, of that class. */
        CAPTURED_RECEIVER,
        /** The receiver of a virtual call is an object that the kernel made, of that class. */
        MADE_RECEIVER;

        @SuppressWarnings("ImmutableEnumChecker") // A cache.
        private final ClassValue<List<Entry>> entries = new ClassValue<>() {
            @Override
            protected List<Entry> computeValue(Class<?> type) {
                return new IntrinsicTable(Role.this, type, false).read();
            }
        };

        @Nullable
        Entry find(Class<?> type, JavaMethod method) {
            for (Entry entry : entries.get(type)) {
                if (entry.matches(method)) {
                    return entry;
                }
            }
            return null;
        }
    }

    record Section(Role role, String className) {}

    /** @param pattern see {@link #add} */
    record Entry(Section section, String pattern, Intrinsic intrinsic, boolean takesChoice) {
        boolean matches(JavaMethod method) {
            String signature = method.signature();
            int end = pattern.endsWith(")") ? signature.indexOf(')') + 1 : signature.indexOf('(');
            int star = pattern.indexOf('*');
            int tail = pattern.length() - star - 1;
            return star < 0
                    ? end == pattern.length() && signature.startsWith(pattern)
                    : end >= star + tail
                            && signature.regionMatches(0, pattern, 0, star)
                            && signature.regionMatches(end - tail, pattern, star + 1, tail);
        }
    }

    private final Role role;
    private final Class<?> type;
    private final boolean opensAll;
    private final List<Entry> entries = new ArrayList<>();
    private @Nullable Section section;

    private IntrinsicTable(Role role, Class<?> type, boolean opensAll) {
        this.role = role;
        this.type = type;
        this.opensAll = opensAll;
    }

    /** The intrinsic for a method that is about to run, or null if it is to be inlined. */
    public static @Nullable Intrinsic forMethod(JavaMethod method) {
        Entry entry = Role.OWNER.find(method.owner(), method);
        // This one has no fixed name or class: ECJ adds it to each class that switches on an enum.
        return entry != null
                ? entry.intrinsic()
                : StaticConstants.isSwitchTable(method) ? JdkIntrinsics::switchTable : null;
    }

    /** The intrinsic that takes a virtual call on this receiver before any method is selected, if there is one. */
    public static @Nullable Intrinsic forReceiver(Ref receiver, JavaMethod resolved) {
        Role role = receiver instanceof Captured ? Role.CAPTURED_RECEIVER : Role.MADE_RECEIVER;
        Entry entry = role.find(receiver.type(), resolved);
        return entry == null ? null : entry.intrinsic();
    }

    /** Whether the method has an intrinsic that must be evaluated for each option of its receiver. */
    public static boolean needsOneReceiver(JavaMethod method) {
        Entry entry = Role.OWNER.find(method.owner(), method);
        return entry != null && !entry.takesChoice();
    }

    /** The whole table, for the test that checks it. */
    static List<Entry> all() {
        return new IntrinsicTable(Role.OWNER, Void.class, true).read();
    }

    private List<Entry> read() {
        Intrinsics.list(this);
        return List.copyOf(entries);
    }

    /** Starts a section for the methods that a class declares, and returns whether its entries are wanted. */
    boolean declaredBy(Class<?> owner) {
        return open(Role.OWNER, owner.getName(), owner == type);
    }

    /** For a class of a library that may be absent. */
    boolean declaredBy(String className) {
        return open(Role.OWNER, className, className.equals(type.getName()));
    }

    boolean declaredBySubtypeOf(Class<?> base) {
        return open(Role.OWNER, base.getName(), base.isAssignableFrom(type));
    }

    /** Starts a section for virtual calls on captured objects of a class or its subtypes, whoever declares the method. */
    boolean calledOnCaptured(Class<?> base) {
        return open(Role.CAPTURED_RECEIVER, base.getName(), base.isAssignableFrom(type));
    }

    /** Like {@link #calledOnCaptured}, for the objects that the kernel makes. */
    boolean calledOnMade(Class<?> base) {
        return open(Role.MADE_RECEIVER, base.getName(), base.isAssignableFrom(type));
    }

    /** Narrows a section to the JDK's own classes. */
    boolean inJdk() {
        return opensAll || Libraries.isJdk(type.getName());
    }

    private boolean open(Role of, String className, boolean fits) {
        boolean isWanted = opensAll || (fits && of == role);
        section = isWanted ? new Section(of, className) : null;
        return isWanted;
    }

    /**
     * Adds an entry to the open section. Of the entries that match a call, the first applies.
     *
     * @param pattern a name, for all its overloads, or a name and the parameters of a descriptor, as in {@code
     *     checkIndex(II)}. One {@code *} may stand for any part.
     */
    void add(String pattern, Intrinsic intrinsic) {
        entries.add(new Entry(requireNonNull(section), pattern, intrinsic, false));
    }

    /** Adds an intrinsic that needs no branch for a receiver with several options. */
    void addBranchless(String pattern, Intrinsic intrinsic) {
        entries.add(new Entry(requireNonNull(section), pattern, intrinsic, true));
    }

    void refuse(String pattern, Function<Invocation, Refusal> refusal) {
        add(pattern, call -> {
            throw refusal.apply(call);
        });
    }

    /**
     * Has kernels inline the static method of the same name in {@link JdkSubstitutes}. It takes any receiver first, and
     * has the same primitive parameters.
     */
    void substitute(String pattern) {
        add(pattern, Substitution.SAME_NAME);
    }
}
