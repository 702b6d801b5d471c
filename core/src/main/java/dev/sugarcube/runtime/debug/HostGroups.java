package dev.sugarcube.runtime.debug;

import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.runtime.stream.ClassInitializers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a kernel on a grid as plain Java, for the {@code debug} device. Each item has a virtual thread, but they take turns:
 * one runs until it waits for others, and then hands over to the next. An instance is one group.
 */
public final class HostGroups {
    /** Unwinds an item whose group has failed. */
    private static final class Abandoned extends RuntimeException {
        private static final long serialVersionUID = 1;

        Abandoned() {
            super(null, null, false, false);
        }
    }

    private final Extent extent;
    private final Shape shape;
    private final GridKernel kernel;
    private final Function<Member, Item> newItem;
    private final int group;
    private final List<Member> members = new ArrayList<>();
    private final Deque<Member> ready = new ArrayDeque<>();

    /** Released when no item can go on. */
    private final Semaphore idle = new Semaphore(0);

    private DebugLaunch.@Nullable Failed failure;

    private HostGroups(Extent extent, Shape shape, GridKernel kernel, Function<Member, Item> newItem, int group) {
        this.extent = extent;
        this.newItem = newItem;
        this.shape = shape;
        this.kernel = kernel;
        this.group = group;
    }

    /**
     * False, with a warning, inside a static initializer: an item's thread would deadlock at its first use of that
     * class.
     */
    public static boolean canStart() {
        Optional<String> initializing = ClassInitializers.running().stream().findFirst();
        initializing.ifPresent(type -> System.getLogger("dev.sugarcube")
                .log(
                        System.Logger.Level.WARNING,
                        "Groups that are launched while " + type + " initializes run compiled, and meet no breakpoint."
                                + " Fix: launch them outside the static initializer."));
        return initializing.isEmpty();
    }

    static void run(Extent extent, Shape shape, GridKernel kernel, Function<Member, Item> newItem) {
        for (int group = 0; group < extent.width() / shape.groupSize(); group++) {
            new HostGroups(extent, shape, kernel, newItem, group).runItems();
        }
    }

    private void runItems() {
        IntStream.range(0, shape.groupSize()).mapToObj(Member::new).forEach(members::add);
        resume(members);
        List<Member> stuck =
                members.stream().filter(member -> member.waitsFor != null).toList();
        if (!stuck.isEmpty()) {
            stuck.forEach(member -> member.isAbandoned = true);
            resume(stuck);
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void resume(List<Member> some) {
        ready.addAll(some);
        handOver();
        idle.acquireUninterruptibly();
    }

    private void handOver() {
        Member next = ready.poll();
        if (next == null) {
            idle.release();
        } else if (next.waitsFor == null && next.received == null) {
            Thread.ofVirtual().name("sugarcube-item-" + next.index).start(next::run);
        } else {
            next.turn.release();
        }
    }

    /** The state of one item. Only the thread whose turn it is accesses it. */
    public final class Member {
        private final int index;
        private final Semaphore turn = new Semaphore(0);
        private @Nullable Scope waitsFor;
        private Object offer = 0;
        private @Nullable List<Object> received;
        private boolean isAbandoned;

        private Member(int index) {
            this.index = index;
        }

        public int groupCountAlong(int axis) {
            return switch (axis) {
                case 0 -> extent.groupsX();
                case 1 -> extent.groupsY();
                default -> extent.width() / shape.groupSize() / extent.groupsX() / extent.groupsY();
            };
        }

        public Shape shape() {
            return shape;
        }

        public int group() {
            return group;
        }

        public int index() {
            return index;
        }

        private void run() {
            try {
                kernel.run(newItem.apply(this));
            } catch (Abandoned _) {
                // Another item's failure is the cause.
            } catch (Throwable thrown) {
                if (failure == null) {
                    failure = new DebugLaunch.Failed(
                            shape.describeItem(group * shape.groupSize() + index, extent.groupsX(), extent.groupsY()),
                            thrown);
                    ready.removeIf(member -> member.received == null && member.waitsFor == null);
                }
            }
            handOver();
        }

        /** A barrier that also exchanges values: waits for the other items of the scope, and returns the value of each. */
        public List<Object> meet(Scope scope, Object own) {
            offer = own;
            waitsFor = scope;
            int first = scope == Scope.GROUP ? 0 : index & -shape.subgroupSize();
            int size = scope == Scope.GROUP ? members.size() : Math.min(shape.subgroupSize(), members.size() - first);
            List<Member> team = members.subList(first, first + size);
            // The last item usually arrives last, so checking in reverse fails at once for the others.
            if (team.reversed().stream().allMatch(member -> member.waitsFor == scope)) {
                List<Object> offers = team.stream().map(member -> member.offer).toList();
                for (Member member : team) {
                    member.waitsFor = null;
                    member.received = offers;
                }
                ready.addAll(team);
            }
            handOver();
            turn.acquireUninterruptibly();
            if (isAbandoned) {
                throw failure != null
                        ? new Abandoned()
                        : new IllegalStateException("only part of a group or a subgroup made this call");
            }
            return Objects.requireNonNull(received);
        }

        /** Gives every item of the group the one array that the first makes. */
        @SuppressWarnings("unchecked") // All items make the same call.
        public <A> A share(Supplier<A> array) {
            return (A) meet(Scope.GROUP, index == 0 ? array.get() : 0).getFirst();
        }
    }
}
