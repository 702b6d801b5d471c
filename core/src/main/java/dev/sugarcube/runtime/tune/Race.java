package dev.sugarcube.runtime.tune;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Samples candidates in turn, and stops spending time on those that cannot win. */
final class Race {
    private static final int MIN_ROUNDS = 3;
    private static final int MAX_ROUNDS = 10;
    private static final int FINALISTS = 2;
    private static final double HOPELESS = 1.5;
    private static final int SAMPLES_UNDER_TARGET = 2;
    /** Work that takes this long is timed well enough by the first rounds. */
    private static final Duration ENOUGH_SAMPLING = Duration.ofMillis(100);

    private final Trials trials;
    private final Duration goodEnough;
    private final Progress progress;
    private Duration sampled = Duration.ZERO;

    Race(Trials trials, Duration goodEnough, Progress progress) {
        this.trials = trials;
        this.goodEnough = goodEnough;
        this.progress = progress;
    }

    /** The quickest of the candidates that have been measured, if any has. */
    Optional<Entrant> run(List<Entrant> entrants) {
        for (Entrant entrant : entrants) {
            progress.step("warming up " + (entrant.index + 1) + " of " + entrants.size());
            // Ending here spares the later candidates their compilation.
            if (warmUp(entrant)) {
                return Optional.of(entrant);
            }
        }
        List<Entrant> running = new ArrayList<>(entrants);
        for (int round = 1; round <= MAX_ROUNDS; round++) {
            progress.step("round " + round + " of at most " + MAX_ROUNDS);
            for (Entrant entrant : running) {
                sample(entrant);
                if (isGoodEnough(entrant)) {
                    return Optional.of(entrant);
                }
            }
            if (round >= MIN_ROUNDS) {
                if (sampled.compareTo(ENOUGH_SAMPLING) >= 0) {
                    break;
                }
                dropHopeless(running);
            }
        }
        return ranked(entrants).stream().findFirst();
    }

    /** Returns whether the candidate has turned out good enough. */
    private boolean warmUp(Entrant entrant) {
        entrant.attempt(() -> {
            boolean isPromising = trials.time(entrant.index)
                    .filter(time -> time.compareTo(goodEnough) < 0)
                    .isPresent();
            entrant.hasRun = true;
            for (int i = 0; isPromising && i < SAMPLES_UNDER_TARGET; i++) {
                sample(entrant);
            }
        });
        if (entrant.failure != null) {
            trials.dismiss(entrant.index);
        }
        return isGoodEnough(entrant);
    }

    private void sample(Entrant entrant) {
        if (entrant.samples() < MAX_ROUNDS) {
            entrant.attempt(() -> trials.time(entrant.index).ifPresent(time -> {
                entrant.add(time);
                sampled = sampled.plus(time);
            }));
        }
    }

    private boolean isGoodEnough(Entrant entrant) {
        return entrant.isMeasured() && entrant.samplesUnder(goodEnough) >= SAMPLES_UNDER_TARGET;
    }

    private static void dropHopeless(List<Entrant> running) {
        List<Entrant> ranked = ranked(running);
        ranked.stream()
                .skip(FINALISTS)
                .filter(entrant ->
                        entrant.nanos() > HOPELESS * ranked.getFirst().nanos())
                .forEach(running::remove);
    }

    /** Of two that tie, the earlier comes first. */
    static List<Entrant> ranked(List<Entrant> entrants) {
        return entrants.stream()
                .filter(Entrant::isMeasured)
                .sorted(Comparator.comparingLong(Entrant::nanos))
                .toList();
    }
}
