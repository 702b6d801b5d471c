package dev.sugarcube.runtime.tune;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Times candidates round-robin, and drops those that are too slow to win. */
final class CandidateSearch {
    private static final int MIN_ROUNDS = 3;
    private static final int MAX_ROUNDS = 10;
    private static final int FINALISTS = 2;
    private static final double CUTOFF = 1.5;
    private static final int SAMPLES_UNDER_TARGET = 2;
    /** Work that takes this long is timed well enough by the first rounds. */
    private static final Duration ENOUGH_SAMPLING = Duration.ofMillis(100);

    private static final Duration ENOUGH_IF_BUSY = Duration.ofSeconds(1);

    private final Trials trials;
    private final Duration goodEnough;
    private final ProgressLog progress;
    private Duration sampled = Duration.ZERO;

    CandidateSearch(Trials trials, Duration goodEnough, ProgressLog progress) {
        this.trials = trials;
        this.goodEnough = goodEnough;
        this.progress = progress;
    }

    /** The quickest of the candidates that have been measured, if any has. */
    Optional<Candidate> run(List<Candidate> candidates) {
        for (Candidate candidate : candidates) {
            progress.step("warming up " + (candidate.index + 1) + " of " + candidates.size());
            // Ending here spares the later candidates their compilation.
            if (warmUp(candidate)) {
                return Optional.of(candidate);
            }
        }
        List<Candidate> running = new ArrayList<>(candidates);
        for (int round = 1; round <= MAX_ROUNDS; round++) {
            progress.step("round " + round + " of at most " + MAX_ROUNDS);
            for (Candidate candidate : running) {
                sample(candidate);
                if (isGoodEnough(candidate)) {
                    return Optional.of(candidate);
                }
            }
            if (round >= MIN_ROUNDS) {
                boolean isBusy = running.stream().anyMatch(Candidate::isDisturbed);
                if (sampled.compareTo(isBusy ? ENOUGH_IF_BUSY : ENOUGH_SAMPLING) >= 0) {
                    break;
                }
                dropSlow(running);
            }
        }
        return ranked(candidates).stream().findFirst();
    }

    /** Returns whether the candidate has turned out good enough. */
    private boolean warmUp(Candidate candidate) {
        candidate.attempt(() -> {
            boolean isPromising = trials.time(candidate.index)
                    .filter(time -> time.compareTo(goodEnough) < 0)
                    .isPresent();
            candidate.hasRun = true;
            for (int i = 0; isPromising && i < SAMPLES_UNDER_TARGET; i++) {
                sample(candidate);
            }
        });
        if (candidate.failure != null) {
            trials.discard(candidate.index);
        }
        return isGoodEnough(candidate);
    }

    private void sample(Candidate candidate) {
        if (candidate.samples() < MAX_ROUNDS) {
            candidate.attempt(() -> trials.time(candidate.index).ifPresent(time -> {
                candidate.add(time);
                sampled = sampled.plus(time);
            }));
        }
    }

    private boolean isGoodEnough(Candidate candidate) {
        return candidate.isMeasured() && candidate.samplesUnder(goodEnough) >= SAMPLES_UNDER_TARGET;
    }

    private static void dropSlow(List<Candidate> running) {
        List<Candidate> ranked = ranked(running);
        ranked.stream()
                .skip(FINALISTS)
                .filter(candidate ->
                        candidate.nanos() > CUTOFF * ranked.getFirst().nanos())
                .forEach(running::remove);
    }

    /** Of two that tie, the earlier comes first. */
    static List<Candidate> ranked(List<Candidate> candidates) {
        return candidates.stream()
                .filter(Candidate::isMeasured)
                .sorted(Comparator.comparingLong(Candidate::nanos))
                .toList();
    }
}
