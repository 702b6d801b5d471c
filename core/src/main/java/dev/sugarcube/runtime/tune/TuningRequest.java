package dev.sugarcube.runtime.tune;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;

/**
 * A call of a tuner.
 *
 * @param sizes rounded up to powers of two
 * @param exactSizes as the caller gave them
 * @param goodEnough a time under which the search may end; zero if it never may
 * @param site the class of the caller's action, which tells apart callers that have picked one name
 * @param action queues the work of the candidate at an index
 */
public record TuningRequest(
        String name,
        List<Long> sizes,
        List<Long> exactSizes,
        List<?> candidates,
        Duration goodEnough,
        Class<?> site,
        IntConsumer action) {
    /**
     * With the candidates, what decides on one device whether a winner is known. It keeps no class of the caller's
     * alive.
     */
    record Key(String name, List<Long> sizes, String site) {}

    Key key() {
        return new Key(name, sizes, site.getName());
    }

    /** What tells this list from another, and is the same for one that is made anew at each call. */
    List<String> identities() {
        return candidates.stream().map(TuningRequest::identity).toList();
    }

    private static String identity(Object candidate) {
        String text = String.valueOf(candidate);
        // The address of an object that lacks a text of its own, also inside one that has.
        return text.indexOf('@') < 0 ? text : text.replaceAll("(?<=[\\w;])@\\p{XDigit}{5,8}\\b", "");
    }

    /** A candidate's own text, unless that is an address, which the next run would not recognise. */
    String label(int index) {
        Object candidate = candidates.get(index);
        String text = String.valueOf(candidate);
        return text.equals(Objects.toIdentityString(candidate)) ? "candidate " + (index + 1) : text;
    }

    @Override
    public String toString() {
        return sizes.isEmpty() ? name : name + " " + sizes;
    }
}
