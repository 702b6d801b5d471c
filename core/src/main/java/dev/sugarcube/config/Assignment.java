package dev.sugarcube.config;

import dev.sugarcube.SugarcubeException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A key and its value as the user wrote them, not yet checked.
 *
 * @param spelling the whole name, such as {@code SUGARCUBE_BATCH_SIZE}
 * @param name the name without its prefix
 */
record Assignment(String spelling, String name, String text, Source source) {
    Key<?> key() {
        var key = Key.named(name);
        if (key == null) {
            throw new SugarcubeException("Unknown setting " + describeUnknown());
        }
        return key;
    }

    /** Completes "unknown setting ...". */
    String describeUnknown() {
        var nearest = Spelling.nearestKey(name);
        return describe() + ".\nFix: remove it or correct its name. The nearest is " + source.spell(nearest)
                + ", which takes " + nearest.type().allowed() + ".";
    }

    /** Whether this could run code, overwrite a file or change results. Every path counts, whatever its key. */
    boolean needsTrust() {
        Object value = value();
        Object present = value instanceof Optional<?> optional ? optional.orElseThrow() : value;
        return present instanceof Path || present instanceof Sink.File || (key() == Key.DRY_RUN && value.equals(true));
    }

    Object value() {
        var type = key().type();
        Object value = text.isBlank() ? null : type.parse(text.strip(), source);
        if (value == null) {
            throw badValue("\"" + text + "\"");
        }
        return value;
    }

    SugarcubeException badValue(String found) {
        return problem("cannot be " + found, "set it to " + key().type().allowed());
    }

    SugarcubeException problem(String problem, String fix) {
        return new SugarcubeException("The setting " + describe() + " " + problem + ".\nFix: " + fix + ".");
    }

    String describe() {
        return spelling + " (in " + source.describe() + ")";
    }
}
