package dev.sugarcube.runtime.tune;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.runtime.stream.Drafts;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A device's winners, and the way to one that it does not know yet. */
public final class Autotuner {
    private final Stage stage;
    private final SavedWinners saved;
    private final Log log;
    private final boolean isOn;
    private final boolean runsLambdas;
    private final Rankings rankings = new Rankings();
    /** Two searches at once would time each other. */
    private final ReentrantLock searching = new ReentrantLock();

    public Autotuner(Stage stage, Adapter adapter, Config config, Log log) {
        this.stage = stage;
        this.saved = new SavedWinners(adapter, config);
        this.log = log;
        this.runsLambdas = adapter.runsLambdas();
        // The debug device does not run the code that a search would time.
        this.isOn = config.get(Key.AUTOTUNE) && !runsLambdas;
    }

    /** Runs the best candidate that takes the work, for a call on the stream, and returns its index. */
    public int run(TaskStream stream, Contest contest) {
        try {
            return new Attempts(stage, stream, contest, rank(stream, contest), runsLambdas).run();
        } catch (RuntimeException e) {
            throw stage.scheduler().failCapture(stream, e);
        }
    }

    private Ranking rank(TaskStream stream, Contest contest) {
        // What a capture has recorded has not run, so the inputs that candidates would read do not exist yet.
        boolean canTime = stream.recorder == null;
        Ranking known = known(contest, canTime);
        if (known != null) {
            return known;
        }
        Drafts drafts = stage.scheduler().drafts();
        if (canTime && isOn && drafts.isHoldingTasks()) {
            drafts.commit();
        }
        searching.lock();
        try {
            Ranking ranking = known(contest, canTime);
            if (ranking == null) {
                ranking = drafts.bypass(() -> search(contest, canTime));
                rankings.put(contest, ranking);
            }
            return ranking;
        } finally {
            searching.unlock();
        }
    }

    private @Nullable Ranking known(Contest contest, boolean canTime) {
        Ranking ranking = rankings.find(contest);
        return ranking != null && (ranking.isFinal || !canTime) ? ranking : null;
    }

    private Ranking search(Contest contest, boolean canTime) {
        List<Entrant> entrants = IntStream.range(0, contest.candidates().size())
                .mapToObj(index -> new Entrant(index, contest.label(index)))
                .toList();
        Progress progress = new Progress(contest, log);
        try (Trials trials = new Trials(stage, contest)) {
            if (!isOn) {
                return untimed(contest, trials, entrants, true, "tuning is off");
            }
            List<String> code = survey(trials, entrants, progress);
            Optional<SavedWinners.Winner> earlier = saved.find(contest, code);
            if (earlier.isPresent()) {
                Entrant winner = entrants.get(earlier.get().index());
                note(contest, Log.Level.BASIC, winner.label + " won in an earlier run");
                winner.hasRun = earlier.get().hasRunAtTheseSizes();
                return ranking(contest, List.of(winner), entrants, true, trials);
            }
            if (!canTime) {
                return untimed(contest, trials, entrants, false, "a capture cannot time anything");
            }
            if (!trials.areRecordable()) {
                Ranking ranking =
                        untimed(contest, trials, entrants, false, "a launch uses a plain Java array or prints");
                warnOfPlainArrays(contest);
                return ranking;
            }
            Optional<Entrant> winner = new Race(trials, contest.goodEnough(), progress).run(entrants);
            entrants.forEach(entrant -> note(contest, Log.Level.FULL, entrant.toString()));
            if (winner.isPresent()) {
                note(contest, Log.Level.BASIC, winner.get() + ", and wins");
                // One that found no room today might win tomorrow.
                if (entrants.stream().noneMatch(entrant -> entrant.failure instanceof DeviceMemoryException)) {
                    saved.save(contest, code, winner.get().index);
                }
                List<Entrant> best = Stream.concat(winner.stream(), Race.ranked(entrants).stream())
                        .toList();
                return ranking(contest, best, entrants, true, trials);
            }
        }
        return unmeasured(contest, entrants);
    }

    /** The best come first, and then the others in the order of the list. */
    private static Ranking ranking(
            Contest contest, List<Entrant> best, List<Entrant> entrants, boolean isFinal, Trials trials) {
        List<Integer> order = Stream.concat(best.stream(), entrants.stream())
                .distinct()
                .map(entrant -> entrant.index)
                .toList();
        Ranking ranking = new Ranking(order, isFinal, trials.areRecordable());
        for (Entrant entrant : entrants) {
            ranking.verdictsAt(contest.exactSizes()).set(entrant.index, entrant.verdict());
        }
        return ranking;
    }

    private void warnOfPlainArrays(Contest contest) {
        if (rankings.find(contest) == null) {
            System.getLogger("dev.sugarcube.autotune")
                    .log(
                            System.Logger.Level.WARNING,
                            contest + " is not tuned, since a launch uses a plain Java array or prints."
                                    + "\nFix: give its kernels device arrays only, and do not print from them.");
        }
    }

    private static List<String> survey(Trials trials, List<Entrant> entrants, Progress progress) {
        List<String> code = new ArrayList<>(Collections.nCopies(entrants.size(), ""));
        for (Entrant entrant : entrants) {
            progress.step("reading " + (entrant.index + 1) + " of " + entrants.size());
            entrant.attempt(() -> code.set(entrant.index, trials.survey(entrant.index)));
        }
        return code;
    }

    /** What found no room beside the scratch arrays may well fit now that they are gone. */
    private Ranking unmeasured(Contest contest, List<Entrant> entrants) {
        entrants.stream()
                .filter(entrant -> entrant.failure instanceof DeviceMemoryException)
                .forEach(entrant -> entrant.failure = null);
        try (Trials trials = new Trials(stage, contest)) {
            return untimed(contest, trials, entrants, true, "nothing could be measured");
        }
    }

    private Ranking untimed(Contest contest, Trials trials, List<Entrant> entrants, boolean isFinal, String reason) {
        for (Entrant entrant : entrants) {
            entrant.attempt(() -> trials.compile(entrant.index));
            if (entrant.failure == null) {
                note(contest, Log.Level.BASIC, entrant.label + " is taken, since " + reason);
                return ranking(contest, List.of(), entrants, isFinal, trials);
            }
        }
        stage.gate().requireOpen();
        throw Entrant.allFailed(contest, entrants);
    }

    private void note(Contest contest, Log.Level level, String text) {
        log.write(Log.Topic.AUTOTUNE, level, () -> contest + ": " + text);
    }
}
