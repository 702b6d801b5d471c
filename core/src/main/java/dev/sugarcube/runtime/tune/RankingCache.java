package dev.sugarcube.runtime.tune;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A device's rankings, one for each list of candidates under a key. It keeps no class of a caller's alive. */
final class RankingCache {
    private record FullKey(TuningRequest.Key key, List<String> candidates) {}

    private record Recent(WeakReference<List<?>> candidates, FullKey key) {}

    private final Map<FullKey, Ranking> all = new ConcurrentHashMap<>();

    /** Comparing a list with the last one spares most calls its text. */
    private final Map<TuningRequest.Key, Recent> recent = new ConcurrentHashMap<>();

    @Nullable
    Ranking find(TuningRequest request) {
        return all.get(fullKey(request));
    }

    void put(TuningRequest request, Ranking ranking) {
        all.put(fullKey(request), ranking);
    }

    private FullKey fullKey(TuningRequest request) {
        TuningRequest.Key key = request.key();
        Recent last = recent.get(key);
        if (last != null && request.candidates().equals(last.candidates().get())) {
            return last.key();
        }
        FullKey full = new FullKey(key, request.identities());
        recent.put(key, new Recent(new WeakReference<>(request.candidates()), full));
        return full;
    }
}
