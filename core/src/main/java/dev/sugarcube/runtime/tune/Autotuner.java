package dev.sugarcube.runtime.tune;

import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.config.Log;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Transactions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps a device's rankings of candidates, and times the candidates of a request that has none yet. */
public final class Autotuner {
    private final TuningContext context;
    private final SavedWinners saved;
    private final Log log;
    private final boolean isOn;
    private final boolean runsLambdas;
    private final RankingCache rankings = new RankingCache();
    /** Two searches at once would time each other. */
    private final ReentrantLock searching = new ReentrantLock();

    public Autotuner(TuningContext context, Adapter adapter, Config config, Log log) {
        this.context = context;
        this.saved = new SavedWinners(adapter, config);
        this.log = log;
        this.runsLambdas = adapter.runsLambdas();
        // The debug device does not run the code that a search would time.
        this.isOn = config.get(Key.AUTOTUNE) && !runsLambdas;
    }

    /** Runs the best candidate that takes the work, for a call on the stream, and returns its index. */
    public int run(TaskStream stream, TuningRequest request) {
        try {
            return new TunedCall(context, stream, request, rank(stream, request), runsLambdas).run();
        } catch (RuntimeException e) {
            throw context.scheduler().failCapture(stream, e);
        }
    }

    private Ranking rank(TaskStream stream, TuningRequest request) {
        // What a capture has recorded has not run, so the inputs that candidates would read do not exist yet.
        boolean canTime = !stream.isRecording();
        Ranking known = known(request, canTime);
        if (known != null) {
            return known;
        }
        Transactions transactions = context.scheduler().transactions();
        if (canTime && isOn && transactions.isHoldingTasks()) {
            transactions.commitEarly();
        }
        searching.lock();
        try {
            Ranking ranking = known(request, canTime);
            if (ranking == null) {
                ranking = transactions.bypass(() -> search(request, canTime));
                rankings.put(request, ranking);
            }
            return ranking;
        } finally {
            searching.unlock();
        }
    }

    private @Nullable Ranking known(TuningRequest request, boolean canTime) {
        Ranking ranking = rankings.find(request);
        return ranking != null && (ranking.isFinal || !canTime) ? ranking : null;
    }

    private Ranking search(TuningRequest request, boolean canTime) {
        List<Candidate> candidates = IntStream.range(0, request.candidates().size())
                .mapToObj(index -> new Candidate(index, request.label(index)))
                .toList();
        ProgressLog progress = new ProgressLog(request, log);
        try (Trials trials = new Trials(context, request)) {
            if (!isOn) {
                return untimed(request, trials, candidates, true, "tuning is off");
            }
            List<String> code = survey(trials, candidates, progress);
            Optional<SavedWinners.Winner> earlier = saved.find(request, code);
            if (earlier.isPresent()) {
                Candidate winner = candidates.get(earlier.get().index());
                note(request, Log.Level.BASIC, winner.label + " won in an earlier run");
                winner.hasRun = earlier.get().hasRunAtTheseSizes();
                return ranking(request, List.of(winner), candidates, true, trials);
            }
            if (!canTime) {
                return untimed(request, trials, candidates, false, "a capture cannot time anything");
            }
            if (!trials.areRecordable()) {
                Ranking ranking =
                        untimed(request, trials, candidates, false, "a launch uses a plain Java array or prints");
                warnOfPlainArrays(request);
                return ranking;
            }
            Optional<Candidate> winner = new CandidateSearch(trials, request.goodEnough(), progress).run(candidates);
            candidates.forEach(candidate -> note(request, Log.Level.FULL, candidate.toString()));
            if (winner.isPresent()) {
                note(request, Log.Level.BASIC, winner.get() + ", and wins");
                // One that found no room today might win tomorrow.
                if (candidates.stream().noneMatch(candidate -> candidate.failure instanceof DeviceMemoryException)) {
                    saved.save(request, code, winner.get().index);
                }
                List<Candidate> best = Stream.concat(winner.stream(), CandidateSearch.ranked(candidates).stream())
                        .toList();
                return ranking(request, best, candidates, true, trials);
            }
        }
        return unmeasured(request, candidates);
    }

    /** The best come first, and then the others in the order of the list. */
    private static Ranking ranking(
            TuningRequest request, List<Candidate> best, List<Candidate> candidates, boolean isFinal, Trials trials) {
        List<Integer> order = Stream.concat(best.stream(), candidates.stream())
                .distinct()
                .map(candidate -> candidate.index)
                .toList();
        Ranking ranking = new Ranking(order, isFinal, trials.areRecordable());
        for (Candidate candidate : candidates) {
            ranking.verdictsAt(request.exactSizes()).set(candidate.index, candidate.verdict());
        }
        return ranking;
    }

    private void warnOfPlainArrays(TuningRequest request) {
        if (rankings.find(request) == null) {
            System.getLogger("dev.sugarcube.autotune")
                    .log(
                            System.Logger.Level.WARNING,
                            request + " is not tuned, since a launch uses a plain Java array or prints."
                                    + "\nFix: give its kernels device arrays only, and do not print from them.");
        }
    }

    private static List<String> survey(Trials trials, List<Candidate> candidates, ProgressLog progress) {
        List<String> code = new ArrayList<>(Collections.nCopies(candidates.size(), ""));
        for (Candidate candidate : candidates) {
            progress.step("reading " + (candidate.index + 1) + " of " + candidates.size());
            candidate.attempt(() -> code.set(candidate.index, trials.survey(candidate.index)));
        }
        return code;
    }

    /** What found no room beside the scratch arrays may well fit now that they are gone. */
    private Ranking unmeasured(TuningRequest request, List<Candidate> candidates) {
        candidates.stream()
                .filter(candidate -> candidate.failure instanceof DeviceMemoryException)
                .forEach(candidate -> candidate.failure = null);
        try (Trials trials = new Trials(context, request)) {
            return untimed(request, trials, candidates, true, "nothing could be measured");
        }
    }

    private Ranking untimed(
            TuningRequest request, Trials trials, List<Candidate> candidates, boolean isFinal, String reason) {
        for (Candidate candidate : candidates) {
            candidate.attempt(() -> trials.compile(candidate.index));
            if (candidate.failure == null) {
                note(request, Log.Level.BASIC, candidate.label + " is taken, since " + reason);
                return ranking(request, List.of(), candidates, isFinal, trials);
            }
        }
        context.lock().requireOpen();
        throw Candidate.allFailed(request, candidates);
    }

    private void note(TuningRequest request, Log.Level level, String text) {
        log.write(Log.Topic.AUTOTUNE, level, () -> request + ": " + text);
    }
}
