package dev.sugarcube.kernels.fft;

/**
 * A pass of Stockham's algorithm. A butterfly reads the points from its own number on, as many apart as there are butterflies.
 * Those of the last pass write to the same positions.
 *
 * @param done the product of the radices before it
 */
record Pass(Team team, Butterfly butterfly, int length, int done) {
    /**
     * Which line each item of a group works on.
     *
     * @param items how many share a line
     * @param isAcross whether neighbouring items have neighbouring lines
     */
    record Team(int lines, int items, boolean isAcross) {
        int groupSize() {
            return lines * items;
        }

        int line(int item) {
            return isAcross ? item % lines : item / items;
        }

        /** The item's number among those of its line. */
        int member(int item) {
            return isAcross ? item / lines : item % items;
        }
    }

    int radix() {
        return butterfly.size();
    }

    int butterflies() {
        return length / radix();
    }

    /** How many butterflies an item does. */
    int rounds() {
        return (butterflies() - 1) / team.items() + 1;
    }

    boolean isIdle(int item, int round) {
        return !isFull(round) && team.member(item) + round * team.items() >= butterflies();
    }

    /** An idle item repeats the last one. */
    int butterfly(int item, int round) {
        int number = team.member(item) + round * team.items();
        return isFull(round) ? number : Math.min(number, butterflies() - 1);
    }

    /** The butterfly's number in its transform so far, in a form that rounds share if they can. */
    int phase(int item, int round) {
        return (team.items() % done == 0 && isFull(round) ? team.member(item) : butterfly(item, round)) % done;
    }

    /** How far a round's phase is beyond the first round's, if that is the same for all items, or else zero. */
    int lead(int round) {
        return done % team.items() == 0 ? round * team.items() % done : 0;
    }

    private boolean isFull(int round) {
        return (round + 1) * team.items() <= butterflies();
    }
}
