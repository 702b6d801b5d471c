package dev.sugarcube.kernels.fft;

import dev.sugarcube.Comptime;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.Unroll;
import dev.sugarcube.kernels.common.Stretches;
import dev.sugarcube.kernels.types.Cells;
import dev.sugarcube.kernels.types.RealType;
import org.jspecify.annotations.Nullable;

/**
 * Transforms a stretch of lines, a panel at a time. Each line has a slot, where Cooley and Tukey's decimation in frequency works in
 * place. That leaves the digits of the positions reversed, so a convolution comes back by decimation in time.
 *
 * <p>The clamps change nothing, but prove indices, which keeps each loop short enough to stay in one method. Loops that count down
 * get no vector code, which would be slower for scattered points, and would never warm up for tables.
 */
record CpuKernel(Precision precision, @Comptime Shape shape, Stretches stretches, Source source, Sink sink, Extra extra)
        implements Kernel1D {
    /** @param lanes the lines of a panel */
    record Shape(int length, int lanes, boolean loadsAcross, boolean storesAcross, Pass nearest) {}

    /**
     * A pass, and those whose butterflies are wider.
     *
     * @param apart between a butterfly's points: the product of the nearer passes' radices
     */
    record Pass(Butterfly butterfly, int apart, @Nullable Pass wider) {
        /** The product of the nearest radices that comes closest to the length's square root. */
        int halfway(int length) {
            return wider == null || apart * apart * butterfly.size() >= length ? apart : wider.halfway(length);
        }

        /** Reverses the digits of this pass and the wider ones: from an index in a slot to a position in a line, or back. */
        int reversed(int number, int length, boolean isIndex) {
            int radix = butterfly.size();
            int blocks = length / apart / radix;
            int own = isIndex ? number / apart % radix * blocks : number / blocks % radix * apart;
            return own + (wider == null ? 0 : wider.reversed(number, length, isIndex));
        }
    }

    /** Moves a point of each of some lines, between a position and the lines' slots. */
    private interface Mover {
        void move(Position position, int index);
    }

    /** Between slots. It holds an unpacked line's last point, and keeps the slots in different sets of the cache. */
    private static final int GAP = 4;

    /** The first slot, which has the twiddles of each pass in the order of their use. */
    private static final int TWIDDLES = 0;

    @Override
    public void run(int stretch) {
        new Panel<>(precision.type()).run(stretches.start(stretch), stretches.length(stretch));
    }

    private final class Panel<T extends Number> {
        private final int length = shape.length;
        private final int pitch = length + GAP;

        /** The second slot, which has the roots of the extra work. */
        private final int roots = pitch;

        private final RealType<T> type;
        private final Cells<T> cells;
        private final int[] indices = new int[length + 1];

        Panel(RealType<T> type) {
            this.type = type;
            cells = type.local(2 * pitch * (shape.lanes + 2));
            indices[length] = length;
            for (int k = length - 1; k >= 0; k--) {
                indices[k] = shape.nearest.reversed(k, length, false);
            }
            prepare(shape.nearest.wider);
            if (extra instanceof Extra.Unpack) {
                for (int k = length / 2; k >= 0; k--) {
                    set(roots + k, 0, Roots.of(precision, 2 * length).power(k));
                }
            }
        }

        private void prepare(@Nullable Pass pass) {
            if (pass != null) {
                int each = pass.butterfly.size() - 1;
                Roots ofPass = Roots.of(precision, pass.apart * pass.butterfly.size());
                for (int i = pass.apart * each - 1; i >= 0; i--) {
                    set(i, TWIDDLES + pass.apart, ofPass.power(i / each * (i % each + 1)));
                }
                prepare(pass.wider);
            }
        }

        void run(int start, int count) {
            for (int done = 0; done < count; done += shape.lanes) {
                int lanes = Math.min(shape.lanes, count - done);
                load(start + done, lanes);
                for (int lane = 0; lane < lanes; lane++) {
                    transform(number(start + done, lane), slot(lane));
                }
                store(start + done, lanes);
            }
        }

        private int number(int first, int lane) {
            return Math.max(Math.min(first + lane, stretches.length() - 1), 0);
        }

        private int slot(int lane) {
            return (lane + 2) * pitch;
        }

        /** Where a transform leaves a position. */
        private int index(int position) {
            return Math.max(Math.min(indices[position], length), 0);
        }

        /** Lines that lie side by side are read in one loop, and others one by one. */
        private void load(int first, int lanes) {
            int together = shape.loadsAcross ? shape.lanes : 1;
            for (int lane = 0; lane < lanes; lane += together) {
                Mover reader = reader(first + lane, together - 1);
                int start = slot(shape.loadsAcross ? 0 : lane);
                for (int left = length; left > 0; left--) {
                    reader.move(Position.of(length - left), start + length - left);
                }
            }
        }

        private Mover reader(int first, int lastLane) {
            Source.Line line = source.line(number(first, lastLane));
            Mover before = lastLane == 0 ? (_, _) -> {} : reader(first, lastLane - 1);
            return (position, index) -> {
                before.move(position, index);
                set(index, lastLane * pitch, line.at(position));
            };
        }

        private void store(int first, int lanes) {
            int together = shape.storesAcross ? shape.lanes : 1;
            for (int lane = 0; lane < lanes; lane += together) {
                Mover writer = writer(first + lane, together - 1, lanes);
                int start = slot(shape.storesAcross ? 0 : lane);
                int points = extra instanceof Extra.Unpack ? length + 1 : length;
                for (int left = points; left > 0; left--) {
                    int k = points - left;
                    writer.move(Position.of(k), start + (extra instanceof Extra.Convolve ? k : index(k)));
                }
            }
        }

        private Mover writer(int first, int lastLane, int lanes) {
            Sink.Line line = sink.line(number(first, lastLane));
            Mover before = lastLane == 0 ? (_, _) -> {} : writer(first, lastLane - 1, lanes);
            return (position, index) -> {
                before.move(position, index);
                if (lastLane == 0 || lastLane < lanes) {
                    line.set(position, get(index, lastLane * pitch));
                }
            };
        }

        private void transform(int number, int slot) {
            twiddle(true, number, slot);
            passes(shape.nearest, slot, false);
            twiddle(false, number, slot);
            if (extra instanceof Extra.Convolve(Source filter)) {
                Source.Line line = filter.line(number);
                for (int k = length - 1; k >= 0; k--) {
                    int index = slot + index(k);
                    set(index, 0, get(index, 0).times(line.at(Position.of(k))).conjugate());
                }
                passes(shape.nearest, slot, true);
            } else if (extra instanceof Extra.Unpack) {
                unpack(slot);
            }
        }

        /** Decimation in time is the mirror image of that in frequency: the nearest pass first, and twiddles before butterflies. */
        private void passes(@Nullable Pass pass, int slot, boolean isInTime) {
            if (pass != null && isInTime) {
                pass(pass, slot, true);
                passes(pass.wider, slot, true);
            } else if (pass != null) {
                passes(pass.wider, slot, false);
                pass(pass, slot, false);
            }
        }

        /** The inner loop is the longer one. */
        private void pass(Pass pass, int slot, boolean isInTime) {
            int span = pass.butterfly.size() * pass.apart;
            if (pass.apart < length / span) {
                for (int phase = 0; phase < pass.apart; phase++) {
                    Point[] twiddles = twiddles(pass, phase);
                    for (int block = 0; block < length / span; block++) {
                        butterfly(pass, slot + phase + block * span, twiddles, isInTime);
                    }
                }
            } else {
                for (int block = 0; block < length / span; block++) {
                    for (int phase = 0; phase < pass.apart; phase++) {
                        butterfly(pass, slot + block * span + phase, twiddles(pass, phase), isInTime);
                    }
                }
            }
        }

        private Point[] twiddles(Pass pass, int phase) {
            Point[] twiddles = new Point[pass.apart == 1 ? 0 : pass.butterfly.size() - 1];
            for (@Unroll int k = 0; k < twiddles.length; k++) {
                twiddles[k] = get(phase * twiddles.length, TWIDDLES + pass.apart + k);
            }
            return twiddles;
        }

        private void butterfly(Pass pass, int first, Point[] twiddles, boolean isInTime) {
            Point[] points = new Point[pass.butterfly.size()];
            for (@Unroll int k = 0; k < points.length; k++) {
                points[k] = turned(get(first, k * pass.apart), isInTime ? k : 0, twiddles);
            }
            points = pass.butterfly.apply(precision, points);
            for (@Unroll int k = 0; k < points.length; k++) {
                set(first, k * pass.apart, turned(points[k], isInTime ? 0 : k, twiddles));
            }
        }

        private static Point turned(Point point, int k, Point[] twiddles) {
            return k == 0 || twiddles.length == 0 ? point : point.times(twiddles[k - 1]);
        }

        /**
         * Each root is the product of that at the start of its run and one of the first run. Runs end between two digits, so their
         * positions add even when reversed.
         */
        private void twiddle(boolean isFirst, int number, int slot) {
            if (extra instanceof Extra.Twiddle twiddle && twiddle.isFirst() == isFirst) {
                int part = twiddle.split().part(number);
                int run = shape.nearest.halfway(length);
                for (int k = run - 1; k >= 0; k--) {
                    set(roots + k, 0, root(twiddle, part, k));
                }
                for (int row = 0; row < length / run; row++) {
                    Point first = root(twiddle, part, row * run);
                    for (int k = 0; k < run; k++) {
                        int index = slot + row * run + k;
                        set(index, 0, get(index, 0).times(get(k, roots).times(first)));
                    }
                }
            }
        }

        private Point root(Extra.Twiddle twiddle, int part, int index) {
            return twiddle.roots()
                    .power(part * (twiddle.isFirst() ? index : shape.nearest.reversed(index, length, true)));
        }

        private void unpack(int slot) {
            set(slot, length, get(slot, 0));
            for (int k = length / 2; k >= 0; k--) {
                int low = slot + index(k);
                int high = slot + index(length - k);
                Point own = get(low, 0);
                Point mirror = get(high, 0);
                Point root = get(k, roots);
                set(low, 0, Reals.unpacked(precision, own, mirror, root));
                set(high, 0, Reals.unpacked(precision, mirror, own, root.scaled(precision.of(-1, 1))));
            }
        }

        /** @param ahead a constant, so that neighbouring accesses share the rest of their index */
        private Point get(int index, int ahead) {
            return precision.of(cells.get(2 * index + 2 * ahead), cells.get(2 * index + (2 * ahead + 1)));
        }

        private void set(int index, int ahead, Point value) {
            cells.set(2 * index + 2 * ahead, type.cast(value.re()));
            cells.set(2 * index + (2 * ahead + 1), type.cast(value.im()));
        }
    }
}
