package dev.sugarcube.runtime.tune;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.runtime.stream.Draft;
import dev.sugarcube.runtime.stream.Drafts;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.tune.Ranking.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** One call's way to the best candidate that takes its work. Those that do not leave the caller's arrays alone. */
final class Attempts {
    private final Stage stage;
    private final Drafts drafts;
    private final TaskStream stream;
    private final Contest contest;
    private final Ranking ranking;
    private final AtomicReferenceArray<Verdict> verdicts;
    private final boolean canHoldBack;
    private final List<Entrant> failed = new ArrayList<>();

    /** Whether the current candidate's work may have reached the caller's arrays. */
    private boolean isIrrevocable;

    Attempts(Stage stage, TaskStream stream, Contest contest, Ranking ranking, boolean runsLambdas) {
        this.stage = stage;
        this.drafts = stage.scheduler().drafts();
        this.stream = stream;
        this.contest = contest;
        this.ranking = ranking;
        this.verdicts = ranking.verdictsAt(contest.exactSizes());
        this.canHoldBack = ranking.isRecordable && (!runsLambdas || stream.recorder != null);
    }

    /** Returns the index of the candidate that has run. */
    int run() {
        for (int index : ranking.order) {
            if (verdicts.get(index) != Verdict.UNFIT && attempt(index)) {
                return index;
            }
        }
        // If none is fit, the inputs may be to blame. The fault then comes as that of any launch does.
        for (int index : ranking.order) {
            if (failed.stream().noneMatch(entrant -> entrant.index == index) && attempt(index)) {
                verdicts.set(index, Verdict.SOUND);
                return index;
            }
        }
        stage.gate().requireOpen();
        failed.sort(Comparator.comparingInt(entrant -> entrant.index));
        throw Entrant.allFailed(contest, failed);
    }

    private boolean attempt(int index) {
        try {
            return canHoldBack ? runHeldBack(index) : runRehearsed(index);
        } catch (RuntimeException e) {
            if (isIrrevocable || e instanceof DeviceLostException) {
                throw e;
            }
            if (e instanceof KernelCompileException) {
                verdicts.set(index, Verdict.UNFIT);
            }
            Entrant entrant = new Entrant(index, contest.label(index));
            entrant.failure = e;
            failed.add(entrant);
            return false;
        }
    }

    private boolean runHeldBack(int index) {
        boolean isUntried = canTry(index);
        Draft draft = drafts.begin(stream, ranking.habits);
        try {
            drafts.fill(contest.action(), index);
            if (!isUntried || !draft.canFault()) {
                drafts.keep(draft);
                return true;
            }
        } finally {
            isIrrevocable = !draft.canBeWithdrawn();
            drafts.end(draft);
        }
        return passesTrial(index) && runHeldBack(index);
    }

    private boolean runRehearsed(int index) {
        drafts.bypass(() -> {
            try (Trials trials = new Trials(stage, contest)) {
                trials.compile(index);
                return true;
            }
        });
        if (ranking.isRecordable && canTry(index) && !passesTrial(index)) {
            return false;
        }
        isIrrevocable = true;
        contest.action().accept(index);
        return true;
    }

    /** A trial needs its inputs, which work that is recorded or held back has yet to compute. */
    private boolean canTry(int index) {
        return verdicts.get(index) == null && stream.recorder == null && !drafts.isHoldingTasks();
    }

    /** Runs the candidate on scratch arrays, to see whether it faults at these sizes. */
    private boolean passesTrial(int index) {
        Entrant entrant = new Entrant(index, "");
        boolean faults = drafts.bypass(() -> {
            try (Trials trials = new Trials(stage, contest)) {
                entrant.attempt(() -> trials.tryOut(index));
                return entrant.failure instanceof KernelFaultException;
            }
        });
        verdicts.set(index, faults ? Verdict.UNFIT : Verdict.SOUND);
        return !faults;
    }
}
