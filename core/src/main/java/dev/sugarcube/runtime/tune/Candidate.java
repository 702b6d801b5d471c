package dev.sugarcube.runtime.tune;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.DeviceMemoryException;
import dev.sugarcube.KernelCompileException;
import dev.sugarcube.KernelFaultException;
import dev.sugarcube.SugarcubeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One candidate's samples, or its failure. */
final class Candidate {
    private static final double MAX_SPREAD = 1.25;

    final int index;
    final String label;
    private final List<Duration> samples = new ArrayList<>();

    @Nullable
    RuntimeException failure;

    /** Whether it has run to its end at the request's exact sizes. */
    boolean hasRun;

    Candidate(int index, String label) {
        this.index = index;
        this.label = label;
    }

    /** Runs a step unless the candidate has failed. What the step throws fails it, but a lost device ends the search. */
    void attempt(Runnable step) {
        if (failure != null) {
            return;
        }
        try {
            step.run();
        } catch (DeviceLostException e) {
            throw e;
        } catch (RuntimeException e) {
            failure = e;
        }
    }

    /** If all have failed in one way, the caller can catch what it would have caught without tuning. */
    static SugarcubeException allFailed(TuningRequest request, List<Candidate> candidates) {
        List<RuntimeException> causes = candidates.stream()
                .map(candidate -> Objects.requireNonNull(candidate.failure))
                .toList();
        String message = candidates.stream()
                .map(candidate -> "\n" + candidate.toString().replace("\n", "\n    "))
                .collect(Collectors.joining("", "Every candidate for " + request + " has failed:", ""));
        boolean areAlike = causes.stream().map(Object::getClass).distinct().count() == 1;
        SugarcubeException all = switch (causes.getFirst()) {
            case KernelCompileException _ when areAlike -> new KernelCompileException(message);
            case KernelFaultException _ when areAlike -> new KernelFaultException(message);
            case DeviceMemoryException _ when areAlike -> new DeviceMemoryException(message);
            default -> new SugarcubeException(message);
        };
        if (all instanceof KernelFaultException) {
            all.initCause(causes.getFirst().getCause());
        }
        causes.forEach(all::addSuppressed);
        return all;
    }

    Ranking.@Nullable Verdict verdict() {
        if (failure instanceof KernelFaultException || failure instanceof KernelCompileException) {
            return Ranking.Verdict.UNUSABLE;
        }
        return hasRun ? Ranking.Verdict.USABLE : null;
    }

    void add(Duration sample) {
        samples.add(sample);
    }

    int samples() {
        return samples.size();
    }

    boolean isMeasured() {
        return failure == null && !samples.isEmpty();
    }

    long samplesUnder(Duration time) {
        return samples.stream().filter(sample -> sample.compareTo(time) < 0).count();
    }

    /** Whether its samples differ so much that other work seems to have held some up. */
    boolean isDisturbed() {
        return isMeasured()
                && Collections.max(samples).toNanos()
                        > MAX_SPREAD * Collections.min(samples).toNanos();
    }

    /** The second lowest of three samples or more, since other work only adds time. There must be a sample. */
    long nanos() {
        return samples.stream()
                .sorted()
                .toList()
                .get(samples.size() > 2 ? 1 : 0)
                .toNanos();
    }

    @Override
    public String toString() {
        if (failure != null) {
            return label + " failed: " + Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        }
        return samples.isEmpty()
                ? label + " was not measured"
                : String.format(Locale.ROOT, "%s took %.1f us in %d samples", label, nanos() / 1e3, samples.size());
    }
}
