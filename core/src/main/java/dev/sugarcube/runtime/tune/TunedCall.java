package dev.sugarcube.runtime.tune;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.runtime.stream.TaskStream;
import dev.sugarcube.runtime.stream.Transaction;
import dev.sugarcube.runtime.stream.Transactions;
import dev.sugarcube.runtime.tune.Ranking.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * One call of a tuner: runs the best candidate that accepts the work. Those that fail leave the caller's arrays
 * untouched.
 */
final class TunedCall {
    private final TuningContext context;
    private final Transactions transactions;
    private final TaskStream stream;
    private final TuningRequest request;
    private final Ranking ranking;
    private final AtomicReferenceArray<Verdict> verdicts;
    private final boolean canUseTransaction;
    private final List<Candidate> failed = new ArrayList<>();

    /** Whether the current candidate's work may have reached the caller's arrays. */
    private boolean isIrrevocable;

    TunedCall(TuningContext context, TaskStream stream, TuningRequest request, Ranking ranking, boolean runsLambdas) {
        this.context = context;
        this.transactions = context.scheduler().transactions();
        this.stream = stream;
        this.request = request;
        this.ranking = ranking;
        this.verdicts = ranking.verdictsAt(request.exactSizes());
        this.canUseTransaction = ranking.isRecordable && (!runsLambdas || stream.isRecording());
    }

    /** Returns the index of the candidate that has run. */
    int run() {
        for (int index : ranking.order) {
            if (verdicts.get(index) != Verdict.UNUSABLE && attempt(index)) {
                return index;
            }
        }
        // If none is fit, the inputs may be to blame. The fault then comes as that of any launch does.
        for (int index : ranking.order) {
            if (failed.stream().noneMatch(candidate -> candidate.index == index) && attempt(index)) {
                verdicts.set(index, Verdict.USABLE);
                return index;
            }
        }
        context.lock().requireOpen();
        failed.sort(Comparator.comparingInt(candidate -> candidate.index));
        throw Candidate.allFailed(request, failed);
    }

    private boolean attempt(int index) {
        try {
            return canUseTransaction ? runInTransaction(index) : runAfterTrial(index);
        } catch (RuntimeException e) {
            if (isIrrevocable || e instanceof DeviceLostException) {
                throw e;
            }
            if (e instanceof KernelCompileException) {
                verdicts.set(index, Verdict.UNUSABLE);
            }
            Candidate candidate = new Candidate(index, request.label(index));
            candidate.failure = e;
            failed.add(candidate);
            return false;
        }
    }

    private boolean runInTransaction(int index) {
        boolean isUntried = canTry(index);
        Transaction transaction = transactions.begin(stream, ranking.knownSteps);
        try {
            transactions.run(request.action(), index);
            if (!isUntried || !transaction.canFault()) {
                transactions.commit(transaction);
                return true;
            }
        } finally {
            isIrrevocable = !transaction.canRollBack();
            transactions.end(transaction);
        }
        return passesTrial(index) && runInTransaction(index);
    }

    private boolean runAfterTrial(int index) {
        transactions.bypass(() -> {
            try (Trials trials = new Trials(context, request)) {
                trials.compile(index);
                return true;
            }
        });
        if (ranking.isRecordable && canTry(index) && !passesTrial(index)) {
            return false;
        }
        isIrrevocable = true;
        request.action().accept(index);
        return true;
    }

    /** A trial needs its inputs, which work that is recorded or held back has yet to compute. */
    private boolean canTry(int index) {
        return verdicts.get(index) == null && !stream.isRecording() && !transactions.isHoldingTasks();
    }

    /** Runs the candidate on scratch arrays, to see whether it faults at these sizes. */
    private boolean passesTrial(int index) {
        Candidate candidate = new Candidate(index, "");
        boolean faults = transactions.bypass(() -> {
            try (Trials trials = new Trials(context, request)) {
                candidate.attempt(() -> trials.tryOut(index));
                return candidate.failure instanceof KernelFaultException;
            }
        });
        verdicts.set(index, faults ? Verdict.UNUSABLE : Verdict.USABLE);
        return !faults;
    }
}
