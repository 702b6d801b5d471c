package dev.sugarcube.kernels.fft;

import dev.sugarcube.kernels.fft.Pass.Team;
import java.util.function.IntUnaryOperator;

/**
 * Where a pass leaves its points in shared memory for the next. There is a row for each output of a butterfly, in which each
 * line has its butterflies side by side. So the points of one item lie a constant apart, for the writer as for the reader.
 *
 * @param turns one, or two if the first half of the butterflies write the first half of each reader's points, and the others then
 *     use the same cells
 */
record Exchange(int rowPitch, int linePitch, int size, int turns) {
    /** The items whose accesses stand for all. */
    private static final int SAMPLE = 128;

    /** Pads the rows and the lines so that the fewest accesses meet in a bank, within a number of cells. */
    static Exchange between(Pass writer, Pass reader, int turns, int banks, int cells) {
        Exchange best = padded(writer, turns, 0, 0);
        int room = Math.min(cells, best.size * 5 / 4);
        int fewest = Integer.MAX_VALUE;
        int perfect = 2 * Math.ceilDiv(Math.min(writer.team().groupSize(), SAMPLE), banks);
        for (int linePad = 0; linePad < (writer.team().lines() == 1 ? 1 : banks); linePad++) {
            for (int rowPad = 0; rowPad < banks && fewest > perfect; rowPad++) {
                Exchange layout = padded(writer, turns, linePad, rowPad);
                if (layout.size > room) {
                    break;
                }
                int cycles = cycles(writer.team(), banks, item -> layout.written(writer, item, 0))
                        + cycles(reader.team(), banks, item -> layout.read(writer, reader, item, 0));
                if (cycles < fewest) {
                    fewest = cycles;
                    best = layout;
                }
            }
        }
        return best;
    }

    private static Exchange padded(Pass writer, int turns, int linePad, int rowPad) {
        int linePitch = writer.butterflies() / turns + linePad;
        int rowPitch = writer.team().lines() * linePitch + rowPad;
        return new Exchange(rowPitch, linePitch, writer.radix() * rowPitch, turns);
    }

    /** What shared memory takes for one access of each item. */
    private static int cycles(Team team, int banks, IntUnaryOperator cell) {
        int cycles = 0;
        for (int first = 0; first < Math.min(team.groupSize(), SAMPLE); first += banks) {
            int[] hits = new int[banks];
            int most = 0;
            for (int item = first; item < Math.min(first + banks, team.groupSize()); item++) {
                most = Math.max(most, ++hits[cell.applyAsInt(item) % banks]);
            }
            cycles += most;
        }
        return cycles;
    }

    /** The cell of the first output of an item's butterfly. */
    int written(Pass writer, int item, int round) {
        int butterfly = writer.butterfly(item, round);
        return writer.team().line(item) * linePitch
                + (turns == 1 ? butterfly : butterfly % (writer.butterflies() / turns));
    }

    /** The cell of its first input, in the order in which Stockham's algorithm leaves the writer's points. */
    int read(Pass writer, Pass reader, int item, int round) {
        int position = reader.butterfly(item, round);
        int done = writer.done();
        return position / done % writer.radix() * rowPitch
                + reader.team().line(item) * linePitch
                + position / reader.done() * done
                + position % done;
    }
}
