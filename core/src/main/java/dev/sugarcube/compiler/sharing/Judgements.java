package dev.sugarcube.compiler.sharing;

import dev.sugarcube.compiler.frontend.Program;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.sharing.AccessKind.Meeting;
import dev.sugarcube.compiler.sharing.Pairs.Pair;
import dev.sugarcube.compiler.sharing.Prover.Suspects;
import dev.sugarcube.headroom.Headroom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Works out and remembers the verdicts on a program's launches. Each pair of accesses is first tried with rough
 * {@link Sizes}, which settles most programs for all launches of about one size. The rest are solved with the launch's
 * own numbers.
 */
final class Judgements {
    /** Updates that meet at this many sizes in a row are left atomic for the rest. That is always right. */
    private static final int TRIES_FOR_OWN_UPDATES = 16;

    /** @param race two items that are sure to race, if there are such */
    private record Judgement(
            Verdict verdict,
            Verdict allowingRaces,
            @Nullable Suspects race) {
        static Judgement of(Set<SharedAccess> atomic, Set<Memory> watched, @Nullable Suspects race) {
            return new Judgement(new Verdict(atomic, watched), new Verdict(atomic, Set.of()), race);
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // These are never compared.
    private record Latest(long[] numbers, Judgement judgement) {}

    /** The pairs that rough sizes do not settle. */
    private final class OpenPairs {
        private final Judgement ifAllMeet;
        private final Sizes.Memo<Judgement> exact;
        private final List<Pair> open;
        private final Judgement ifNoneMeet = judgementOn(List.of(), null);

        /** The numbers of the first launch, and those that have differed since, such as a loop's position. */
        private long @Nullable [] first;

        private final BitSet varying = new BitSet();

        /** Whether all pairs are apart when only those numbers are rough. */
        private Sizes.@Nullable Memo<Boolean> areApart;

        private boolean isHopeless;
        private int triesLeft = TRIES_FOR_OWN_UPDATES;

        OpenPairs(List<Pair> open) {
            this.open = open;
            boolean mayRace = open.stream().anyMatch(pair -> pair.meeting() != Meeting.HARMLESS);
            isHopeless = open.stream().noneMatch(Judgements.this::sizesMatter);
            ifAllMeet = judgementOn(open, null);
            exact = new Sizes.Memo<>(false, sizes -> {
                Judgement judgement = judgeExactly(open, sizes);
                triesLeft = mayRace || !judgement.equals(ifAllMeet) ? TRIES_FOR_OWN_UPDATES : triesLeft - 1;
                isHopeless = triesLeft == 0;
                return judgement;
            });
        }

        Judgement judge(long[] launch) {
            return isHopeless ? ifAllMeet : areApartAsNumbersVary(launch) ? ifNoneMeet : exact.get(launch);
        }

        private boolean areApartAsNumbersVary(long[] launch) {
            first = first != null ? first : launch.clone();
            for (int i = 0; i < launch.length; i++) {
                if (launch[i] != first[i] && !varying.get(i)) {
                    varying.set(i);
                    areApart = new Sizes.Memo<>(
                            varying,
                            sizes -> open.stream()
                                    .noneMatch(
                                            new Prover(kernel.shape(), paths, inLaunch, numbers, sizes, open)
                                                    ::mayMeet));
                }
            }
            return areApart != null && areApart.get(launch);
        }
    }

    private final Kernel kernel;
    private final List<SharedAccess> accesses;
    private final Paths paths;
    private final CommonValues inLaunch;
    private final Pairs pairs;
    private final LaunchNumbers numbers;

    /** Null unless no launch can change it. */
    private final @Nullable Judgement forAllLaunches;

    private final Sizes.Memo<OpenPairs> judgements = new Sizes.Memo<>(true, this::judgeRoughly);
    private final Map<List<Pair>, OpenPairs> openPairs = new HashMap<>();
    private final Map<Value, Boolean> comesFromData = new HashMap<>();
    private volatile @Nullable Latest latest;

    Judgements(Program program, List<Stmt> stmts) {
        this.kernel = program.kernel();
        paths = new Paths(kernel);
        inLaunch = new CommonValues(paths, kernel.changingBuffers(), false, List.of());
        accesses = RecordStores.mark(program, SharedAccesses.classify(program, stmts, paths, inLaunch), inLaunch);
        pairs = new Pairs(kernel, accesses, paths, inLaunch);
        numbers = new LaunchNumbers(kernel);
        forAllLaunches = pairs.listed.isEmpty() ? judgementOn(List.of(), null) : null;
    }

    List<SharedAccess> accesses() {
        return accesses;
    }

    Verdict judge(Arguments arguments, boolean allowsRaces) {
        Judgement judgement = forAllLaunches != null ? forAllLaunches : judgementFor(numbers.of(arguments));
        if (allowsRaces) {
            return judgement.allowingRaces();
        } else if (judgement.race() != null) {
            throw RaceRefusal.of(judgement.race(), kernel.shape(), arguments);
        }
        return judgement.verdict();
    }

    private Judgement judgementFor(long[] launch) {
        Latest known = latest;
        if (known == null || !Arrays.equals(known.numbers(), launch)) {
            Headroom.requireStack();
            synchronized (this) {
                known = new Latest(launch.clone(), judgements.get(launch).judge(launch));
            }
            latest = known;
        }
        return known.judgement();
    }

    private OpenPairs judgeRoughly(Sizes sizes) {
        Prover prover = new Prover(kernel.shape(), paths, inLaunch, numbers, sizes, pairs.listed);
        return openPairs.computeIfAbsent(
                pairs.listed.stream().filter(prover::mayMeet).toList(), OpenPairs::new);
    }

    private Judgement judgeExactly(List<Pair> open, Sizes sizes) {
        Prover prover = new Prover(
                kernel.shape(),
                paths,
                inLaunch,
                numbers,
                sizes,
                open.stream().filter(this::sizesMatter).toList());
        List<Pair> meeting = new ArrayList<>();
        Suspects race = null;
        Witnesses witnesses = new Witnesses(kernel, paths, sizes, prover);
        for (Pair pair : open) {
            if (!sizesMatter(pair)) {
                meeting.add(pair);
            } else if (prover.mayMeet(pair)) {
                meeting.add(pair);
                race = race != null ? race : witnesses.find(pair);
            }
        }
        return judgementOn(meeting, race);
    }

    /** Where exact sizes would hardly tell more, launches with ever new numbers are spared the solver. */
    private boolean sizesMatter(Pair pair) {
        List<Value> indices = List.of(pair.first().index(), pair.second().index());
        return indices.stream().noneMatch(index -> comesFromData.computeIfAbsent(index, this::isOwnData))
                && (pair.meeting() != Meeting.HARMLESS || !indices.stream().allMatch(inLaunch::includes));
    }

    private boolean isOwnData(Value index) {
        return paths.anySource(List.of(index), value -> Paths.isData(value) && !inLaunch.includes(value));
    }

    private Judgement judgementOn(List<Pair> meeting, @Nullable Suspects race) {
        Set<SharedAccess> atomic = new HashSet<>();
        Set<Memory> watched = new HashSet<>();
        for (Pair pair : meeting) {
            if (pair.first().needsAtomicBeside(pair.second())) {
                atomic.add(pair.first());
            }
            if (pair.second().needsAtomicBeside(pair.first())) {
                atomic.add(pair.second());
            }
            if (pair.meeting() != Meeting.HARMLESS) {
                watched.addAll(List.of(pair.first().memory(), pair.second().memory()));
            }
        }
        for (SharedAccess access : pairs.crowded) {
            watched.add(access.memory());
            if (access.needsAtomicBeside(access)) {
                atomic.add(access);
            }
        }
        return Judgement.of(atomic, watched, race);
    }
}
