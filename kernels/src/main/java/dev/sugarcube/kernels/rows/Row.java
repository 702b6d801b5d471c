package dev.sugarcube.kernels.rows;

import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Registers;
import dev.sugarcube.kernels.common.Striping;
import dev.sugarcube.kernels.types.ElementType;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A team's view of one line, on which an algorithm takes a step at a time. A line that fits one tile stays in
 * registers. A longer one is read again for each step that needs it, and the maps so far are applied again.
 */
final class Row<T> {
    /** Computes a new value from the old and its position. */
    interface Mapper<T, R> {
        R map(T value, int position);
    }

    /**
     * An item as a member of its team. The length of the line is a multiple of that of a run.
     *
     * @param part the team's part of the line, or null if it has all
     * @param tilesPerRun if more than one, each tile is a single element of a run of that length
     */
    record Member(
            Item item, Striping striping, int length, boolean isOneTile, Stage.@Nullable Part part, int tilesPerRun) {
        int own() {
            return item.localIndex() & (striping.members() - 1);
        }
        /** Where the run of a slot would start, which may be past the end. */
        int runStart(int tile, int slot) {
            if (tilesPerRun > 1) {
                return (tile / tilesPerRun * striping.members() + own()) * tilesPerRun + tile % tilesPerRun;
            }
            return tile * striping.tileLength() + own() * striping.runLength() + striping.ahead(slot - lane(slot));
        }

        /** A run past the end reads the last one again, since a branch would keep the loads from overlapping. */
        int clampedRunStart(int tile, int slot) {
            return Math.min(runStart(tile, slot), length - striping.runLength());
        }

        int lane(int slot) {
            return slot % striping.runLength();
        }

        /** One that reads the line again for each step, a run at a time, which takes few registers. */
        Member streaming() {
            return new Member(item, new Striping(striping.members(), 1, striping.runLength()), length, false, null, 1);
        }

        /** One that streams the same positions an element at a time, so that guards too take few registers. */
        Member singly() {
            return new Member(item, new Striping(striping.members(), 1, 1), length, false, null, striping.runLength());
        }

        int firstTile() {
            return part == null ? 0 : part.firstTile();
        }

        int endTile() {
            int tiles = ((length - 1) / (striping.tileLength() * tilesPerRun) + 1) * tilesPerRun;
            return part == null ? tiles : Math.min(part.endTile(), tiles);
        }
    }

    private final Member member;
    private final Supplier<T> first;
    private final IntFunction<Registers<T>> tiles;

    private Row(Member member, Supplier<T> first, IntFunction<Registers<T>> tiles) {
        this.member = member;
        this.first = first;
        if (member.isOneTile()) {
            Registers<T> held = tiles.apply(0);
            this.tiles = _ -> held;
        } else {
            this.tiles = tiles;
        }
    }

    static <T> Row<T> read(Member member, Line line, Supplier<T> first, IntFunction<T> element) {
        return new Row<>(
                member,
                first,
                tile -> Registers.generate(
                        member.striping().perMember(),
                        slot -> element.apply(line.index(member.clampedRunStart(tile, slot), member.lane(slot)))));
    }

    int length() {
        return member.length();
    }

    boolean isWholeLine() {
        return member.part() == null;
    }

    /** Whether a test, on which a team's members agree, holds for any of the teams that take their steps together. */
    boolean anyTeam(boolean test) {
        if (member.part() != null && !member.part().writes()) {
            return false;
        }
        Item item = member.item();
        int members = member.striping().members();
        if (members <= item.subgroup().size()) {
            return item.subgroup().any(test);
        }
        int vote = test ? 1 : 0;
        if (members < item.groupSize()) {
            vote = Monoid.sum(ElementType.ints()).forFirstOfTeam(item, item.groupSize(), vote);
        }
        return item.broadcast(vote, 0) != 0;
    }

    /** Gives every member the line's first value. */
    T first() {
        return first.get();
    }

    <R> Row<R> map(Mapper<T, R> mapper) {
        return new Row<>(member, () -> mapper.map(first.get(), 0), tile -> {
            Registers<T> values = tiles.apply(tile);
            return Registers.generate(
                    values.count(),
                    slot -> mapper.map(values.get(slot), member.clampedRunStart(tile, slot) + member.lane(slot)));
        });
    }

    /** Gives every member the combination of the whole line, in any order. */
    T reduce(Monoid<T> monoid) {
        int members = member.striping().members();
        if (member.isOneTile()) {
            return monoid.acrossTeam(member.item(), members, reduceTile(monoid, 0));
        }
        Stage.Part part = member.part();
        return part == null
                ? acrossTeam(monoid, reduceTiles(monoid))
                : part.reduce(member, monoid, () -> reduceTiles(monoid), own -> acrossTeam(monoid, own));
    }

    private T reduceTiles(Monoid<T> monoid) {
        T own = monoid.identity();
        for (int tile = member.firstTile(); tile < member.endTile(); tile++) {
            own = monoid.combine(own, reduceTile(monoid, tile));
        }
        return own;
    }

    private T acrossTeam(Monoid<T> monoid, T own) {
        int members = member.striping().members();

        // A word for each item is cheapest, but two in each of a norm's steps would not fit the least shared memory.
        return monoid.packing().words() == 1
                ? monoid.acrossTeam(member.item(), members, own)
                : monoid.acrossTeamCompactly(member.item(), members, own);
    }

    private T reduceTile(Monoid<T> monoid, int tile) {
        Registers<T> values = tiles.apply(tile);
        int runLength = member.striping().runLength();
        return Registers.generate(member.striping().runs(), run -> {
                    int first = run * runLength;
                    T total = values.fold(first, first + runLength, monoid.combiner());
                    return monoid.packing().select(member.runStart(tile, first) < length(), total, monoid.identity());
                })
                .fold(monoid.combiner());
    }

    void write(Line line, ObjIntConsumer<T> sink) {
        if (member.isOneTile()) {
            writeTile(line, sink, 0);
        } else {
            for (int tile = member.firstTile(); tile < member.endTile(); tile++) {
                writeTile(line, sink, tile);
            }
        }
    }

    private void writeTile(Line line, ObjIntConsumer<T> sink, int tile) {
        Registers<T> values = tiles.apply(tile);
        int runLength = member.striping().runLength();
        for (@Unroll int first = 0; first < values.count(); first += runLength) {
            int start = member.runStart(tile, first);
            if (start < length()) {
                for (@Unroll int lane = 0; lane < runLength; lane++) {
                    sink.accept(values.get(first + lane), line.index(start, lane));
                }
            }
        }
    }
}
