package dev.sugarcube.runtime.tune;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A device's rankings, one for each list of candidates under a key. It keeps no class of a caller's alive. */
final class Rankings {
    private record FullKey(Contest.Key key, List<String> candidates) {}

    private record Recent(WeakReference<List<?>> candidates, FullKey key) {}

    private final Map<FullKey, Ranking> all = new ConcurrentHashMap<>();

    /** Comparing a list with the last one spares most calls its text. */
    private final Map<Contest.Key, Recent> recent = new ConcurrentHashMap<>();

    @Nullable
    Ranking find(Contest contest) {
        return all.get(fullKey(contest));
    }

    void put(Contest contest, Ranking ranking) {
        all.put(fullKey(contest), ranking);
    }

    private FullKey fullKey(Contest contest) {
        Contest.Key key = contest.key();
        Recent last = recent.get(key);
        if (last != null && contest.candidates().equals(last.candidates().get())) {
            return last.key();
        }
        FullKey full = new FullKey(key, contest.identities());
        recent.put(key, new Recent(new WeakReference<>(contest.candidates()), full));
        return full;
    }
}
