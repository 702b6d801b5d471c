package dev.sugarcube.kernels.fft;

import dev.sugarcube.Comptime;
import dev.sugarcube.GridKernel;
import dev.sugarcube.Item;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.RealType;

/**
 * Transforms a few lines in each group. The points stay in the items' registers, and go through shared memory between passes.
 * An item's points are in rounds of one butterfly each.
 */
record GroupKernel(Precision precision, @Comptime Schedule schedule, int lines, Source source, Sink sink, Extra extra)
        implements GridKernel {
    private interface Place {
        int of(int round, int slot);
    }

    @Override
    public void run(Item item) {
        new Work<>(item, precision.type()).run();
    }

    private final class Work<T extends Number> {
        private final Item item;
        private final int local;
        private final RealType<T> type;
        private final Cells<T> shared;
        private boolean isSharedInUse;

        Work(Item item, RealType<T> type) {
            this.item = item;
            this.local = item.localIndex();
            this.type = type;
            int cells = schedule.cells() * (schedule.isPartwise() ? 1 : 2);
            this.shared = cells == 0 ? type.local(1) : type.shared(item, cells);
        }

        void run() {
            Point[][] points = load(schedule.first(), source);
            clear();
            twiddle(true, schedule.first(), points);
            points = transform(schedule.forth(), points);
            Schedule.Step back = schedule.back();
            if (extra instanceof Extra.Convolve(Source filter) && back != null) {
                Point[][] factors = load(back.pass(), filter);
                for (@Unroll int round = 0; round < points.length; round++) {
                    for (@Unroll int slot = 0; slot < points[round].length; slot++) {
                        points[round][slot] =
                                points[round][slot].times(factors[round][slot]).conjugate();
                    }
                }
                points = transform(back, points);
            }
            twiddle(false, schedule.last(), points);
            Point first = points[0][0];
            Butterfly.Turn[] turns = schedule.mirror();
            if (turns != null) {
                unpack(schedule.last(), points, turns);
            }
            store(schedule.last(), points, first);
        }

        /** The compiler would otherwise clear shared memory before the loads, and not while they are on their way. */
        private void clear() {
            int cells = schedule.cells() == 0 ? 0 : shared.length();
            for (@Unroll int start = 0; start < cells; start += item.groupSize()) {
                boolean isFull = start + item.groupSize() <= cells;
                shared.set(isFull ? start + local : Math.min(start + local, cells - 1), type.zero());
            }
            isSharedInUse = true;
        }

        /** The number of the item's line. One that has none repeats the last. */
        private int line(Pass pass) {
            return Math.min(
                    item.groupIndex() * pass.team().lines() + pass.team().line(local), lines - 1);
        }

        private Point[][] load(Pass pass, Source from) {
            Source.Line line = from.line(line(pass));
            Point[][] points = new Point[pass.rounds()][pass.radix()];
            for (@Unroll int round = 0; round < points.length; round++) {
                int first = pass.butterfly(local, round);
                for (@Unroll int slot = 0; slot < pass.radix(); slot++) {
                    points[round][slot] = line.at(new Position(first, slot * pass.butterflies()));
                }
            }
            return points;
        }

        private void store(Pass pass, Point[][] points, Point packed) {
            if (pass.team().line(local)
                    >= lines - item.groupIndex() * pass.team().lines()) {
                return;
            }
            Sink.Line line = sink.line(line(pass));
            for (@Unroll int round = 0; round < points.length; round++) {
                int first = pass.butterfly(local, round);
                if (!pass.isIdle(local, round)) {
                    for (@Unroll int slot = 0; slot < pass.radix(); slot++) {
                        line.set(new Position(first, slot * pass.butterflies()), points[round][slot]);
                    }
                }
            }
            if (extra instanceof Extra.Unpack && pass.team().member(local) == 0) {
                line.set(Position.of(pass.length()), Reals.unpacked(precision, packed, packed, precision.of(-1, 0)));
            }
        }

        private void twiddle(boolean isFirst, Pass pass, Point[][] points) {
            if (extra instanceof Extra.Twiddle twiddle && twiddle.isFirst() == isFirst) {
                int part = twiddle.split().part(line(pass));
                for (@Unroll int round = 0; round < points.length; round++) {
                    Point first = twiddle.roots().power(part * pass.butterfly(local, round));
                    twiddle.roots().turn(points[round], first, part * pass.butterflies(), 0);
                }
            }
        }

        private Point[][] transform(Schedule.Step step, Point[][] points) {
            Pass pass = step.pass();
            Roots roots = Roots.of(precision, pass.done() * pass.radix());
            for (@Unroll int round = 0; round < points.length; round++) {
                if (pass.done() > 1) {
                    int ahead = pass.lead(round);
                    roots.turn(points[round], null, pass.phase(local, ahead == 0 ? round : 0), ahead);
                }
                points[round] = pass.butterfly().apply(precision, points[round]);
            }
            Schedule.Step next = step.next();
            Exchange exchange = step.exchange();
            if (next == null || exchange == null) {
                return points;
            }
            Pass reader = next.pass();
            // Boxes dissolve, whereas an array of ints would hide their bounds.
            Integer[] written = new Integer[pass.rounds()];
            for (@Unroll int round = 0; round < written.length; round++) {
                written[round] = exchange.written(pass, local, round);
            }
            Integer[] read = new Integer[reader.rounds()];
            for (@Unroll int round = 0; round < read.length; round++) {
                read[round] = exchange.read(pass, reader, local, round);
            }
            return transform(
                    next,
                    exchange(
                            pass,
                            points,
                            (round, slot) -> written[round] + slot * exchange.rowPitch(),
                            reader,
                            (round, slot) -> read[round] + slot * (reader.butterflies() / pass.radix()),
                            exchange.turns()));
        }

        private void unpack(Pass pass, Point[][] points, Butterfly.Turn[] turns) {
            int length = pass.length();
            int apart = pass.butterflies();
            int stride = pass.team().isAcross() ? pass.team().lines() : 1;
            int start = pass.team().line(local) * (pass.team().isAcross() ? 1 : length);
            Point[][] mirrors = apart == 1
                    ? reversed(points[0])
                    : exchange(
                            pass,
                            points,
                            (round, slot) -> start + (pass.butterfly(local, round) + slot * apart) * stride,
                            pass,
                            (round, slot) -> slot == 0
                                    ? start + (length - pass.butterfly(local, round)) % length * stride
                                    : start + (length - slot * apart - pass.butterfly(local, round)) * stride,
                            1);
            Roots roots = Roots.of(precision, 2 * length);
            for (@Unroll int round = 0; round < points.length; round++) {
                Point root = roots.power(pass.butterfly(local, round));
                for (@Unroll int slot = 0; slot < pass.radix(); slot++) {
                    points[round][slot] = Reals.unpacked(
                            precision, points[round][slot], mirrors[round][slot], turns[slot].apply(precision, root));
                }
            }
        }

        private Point[][] reversed(Point[] line) {
            return new Point[][] {Butterfly.gather(line, 0, line.length - 1, line.length)};
        }

        /** An idle item writes what the one that it repeats does. */
        private Point[][] exchange(Pass writer, Point[][] points, Place written, Pass reader, Place read, int turns) {
            Point[][] next = new Point[reader.rounds()][reader.radix()];
            int second = schedule.isPartwise() ? 0 : schedule.cells();
            int slots = reader.radix() / turns;
            for (@Unroll int step = 0; step < 2 * turns; step++) {
                boolean isReal = step < turns;
                int turn = step % turns;
                if (isReal || schedule.isPartwise()) {
                    awaitReaders();
                    write(writer, points, isReal, written, 0, turn, turns);
                    if (!schedule.isPartwise()) {
                        write(writer, points, false, written, second, turn, turns);
                    }
                    item.barrier();
                }
                for (@Unroll int round = 0; round < next.length; round++) {
                    for (@Unroll int slot = 0; slot < slots; slot++) {
                        T part = shared.get(read.of(round, slot) + (isReal ? 0 : second));
                        int own = turn * slots + slot;
                        next[round][own] = precision.of(isReal ? part : next[round][own].re(), part);
                    }
                }
            }
            return next;
        }

        private void awaitReaders() {
            if (isSharedInUse) {
                item.barrier();
            }
            isSharedInUse = true;
        }

        private void write(Pass pass, Point[][] points, boolean isReal, Place place, int offset, int turn, int turns) {
            for (@Unroll int round = 0; round < points.length; round++) {
                if (turns == 1 || (pass.butterfly(local, round) < pass.butterflies() / 2) == (turn == 0)) {
                    for (@Unroll int slot = 0; slot < pass.radix(); slot++) {
                        Point point = points[round][slot];
                        shared.set(place.of(round, slot) + offset, type.cast(isReal ? point.re() : point.im()));
                    }
                }
            }
        }
    }
}
