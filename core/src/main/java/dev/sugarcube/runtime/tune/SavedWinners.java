package dev.sugarcube.runtime.tune;

import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.runtime.cache.DiskCache;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The winners of earlier runs. Whatever could change one is in its key, so that a stale entry is never found. */
final class SavedWinners {
    private static final String FORMAT = "winner 2";

    /** @param hasRunAtTheseSizes whether it won at the request's exact sizes */
    record Winner(int index, boolean hasRunAtTheseSizes) {}

    private final @Nullable DiskCache disk;
    private final Adapter adapter;

    SavedWinners(Adapter adapter, Config config) {
        this.disk = config.get(Key.CACHE) ? new DiskCache(config.get(Key.CACHE_DIRECTORY)) : null;
        this.adapter = adapter;
    }

    /** The code is that of each candidate. */
    Optional<Winner> find(TuningRequest request, List<String> code) {
        byte[] saved = disk == null ? null : disk.get(key(request, code));
        int index = saved != null && saved.length >= Integer.BYTES
                ? ByteBuffer.wrap(saved).getInt()
                : -1;
        return index >= 0 && index < code.size()
                ? Optional.of(new Winner(index, Arrays.equals(saved, entry(request, index))))
                : Optional.empty();
    }

    void save(TuningRequest request, List<String> code, int winner) {
        if (disk != null) {
            disk.put(key(request, code), entry(request, winner));
        }
    }

    private static byte[] entry(TuningRequest request, int winner) {
        ByteBuffer entry = ByteBuffer.allocate(
                Integer.BYTES + Long.BYTES * request.exactSizes().size());
        entry.putInt(winner);
        request.exactSizes().forEach(entry::putLong);
        return entry.array();
    }

    private String key(TuningRequest request, List<String> code) {
        List<String> parts = new ArrayList<>(List.of(
                FORMAT,
                DiskCache.compilerVersion(),
                adapter.identity(),
                adapter.limits().toString(),
                request.name(),
                request.sizes().toString(),
                request.goodEnough().toString()));
        for (int i = 0; i < code.size(); i++) {
            parts.add(request.label(i));
            parts.add(code.get(i));
        }
        // The lengths keep a user's text from passing for another part.
        return parts.stream().map(part -> part.length() + ":" + part).collect(Collectors.joining());
    }
}
