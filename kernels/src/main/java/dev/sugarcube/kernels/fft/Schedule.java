package dev.sugarcube.kernels.fft;

import dev.sugarcube.kernels.fft.Pass.Team;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The passes of a group's kernel, and the exchanges between them, all of which are its constants.
 *
 * @param back a convolution's second transform, whose first pass takes the points as the last of the first has left them
 * @param mirror for unpacking: the roots of twice the length, at the outputs of the last pass's first butterfly
 * @param cells of shared memory, for one part of the points
 * @param isPartwise whether the real and the imaginary parts take turns in those cells, which takes two more barriers
 */
@SuppressWarnings("ArrayRecordComponent")
record Schedule(Step forth, @Nullable Step back, Butterfly.Turn @Nullable [] mirror, int cells, boolean isPartwise) {
    /** A pass and those after it. */
    record Step(
            Pass pass,
            @Nullable Exchange exchange,
            @Nullable Step next) {
        Pass last() {
            return next == null ? pass : next.last();
        }

        int cells() {
            return exchange == null || next == null ? 0 : Math.max(exchange.size(), next.cells());
        }
    }

    /**
     * What the exchanges may use.
     *
     * @param halves whether they take half the butterflies at a time, where they can
     */
    private record Memory(int banks, int cells, boolean halves) {}

    private static final int BANKS = 32;

    /** Where a group may have less than this, a multiprocessor runs more groups the less each takes, whatever the barriers. */
    private static final int AMPLE_BYTES = 96 << 10;

    /** With ample memory, both parts go at once if each takes no more. */
    private static final int MAX_WHOLE_PART_BYTES = 16 << 10;

    static Schedule of(GroupPlan plan) {
        GroupPlan.Need need = plan.need();
        Team loading = new Team(plan.lines(), plan.items(), need.loadsAcross());
        Team storing = new Team(plan.lines(), plan.items(), need.storesAcross());
        boolean isAmple = need.maxSharedBytes() >= AMPLE_BYTES;
        boolean isPartwise = !isAmple || plan.partBytes() > MAX_WHOLE_PART_BYTES;
        Memory memory = new Memory(
                BANKS / need.words(),
                need.maxSharedBytes() / need.precision().type().bytes() / (isPartwise ? 1 : 2),
                !isAmple);
        Step forth = steps(need.length(), plan.radices(), 1, loading, need.convolves() ? loading : storing, memory);
        if (need.unpacks()) {
            int cells = Math.max(forth.cells(), plan.lines() * need.length());
            return new Schedule(forth, null, Butterfly.Turn.all(2 * forth.last().radix()), cells, isPartwise);
        }
        Step back =
                need.convolves() ? steps(need.length(), plan.radices().reversed(), 1, loading, storing, memory) : null;
        return new Schedule(forth, back, null, Math.max(forth.cells(), back == null ? 0 : back.cells()), isPartwise);
    }

    /** A lone pass keeps the team that loads. */
    private static Step steps(int length, List<Integer> radices, int done, Team team, Team lastTeam, Memory memory) {
        Pass pass = new Pass(team, Butterfly.of(radices.getFirst()), length, done);
        if (radices.size() == 1) {
            return new Step(pass, null, null);
        }
        List<Integer> rest = radices.subList(1, radices.size());
        Step next = steps(length, rest, done * pass.radix(), rest.size() == 1 ? lastTeam : team, lastTeam, memory);
        int turns = memory.halves && next.pass.radix() % 2 == 0 ? 2 : 1;
        return new Step(pass, Exchange.between(pass, next.pass, turns, memory.banks, memory.cells), next);
    }

    Pass first() {
        return forth.pass();
    }

    Pass last() {
        return back == null ? forth.last() : back.last();
    }
}
