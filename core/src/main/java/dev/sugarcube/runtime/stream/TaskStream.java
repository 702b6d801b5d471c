package dev.sugarcube.runtime.stream;

import java.util.ArrayList;
import java.util.List;

/** An ordered line of tasks, with errors of its own. It owns nothing native. Guarded by the device's lock. */
public final class TaskStream {
    final List<Task> queued = new ArrayList<>();
    final Errors errors = new Errors();
}
