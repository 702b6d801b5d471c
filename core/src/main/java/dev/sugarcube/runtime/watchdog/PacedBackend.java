package dev.sugarcube.runtime.watchdog;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Assembler;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Recording;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.driver.Timestamps;
import dev.sugarcube.runtime.stream.DeviceLock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the driver of a GPU with a watchdog, and cuts each submission into several short ones. Its dispatches have {@link
 * SlicedPipeline}s.
 */
public final class PacedBackend implements Backend {
    private final Backend driver;
    private final Watchdog watchdog;
    private final PacedQueue queue;

    /** Opens a device. One without a watchdog is the driver's own. */
    public static Backend open(Adapter adapter, Config config, DeviceLock lock) {
        boolean hasWatchdog = adapter.hasWatchdog();
        int millis = config.get(Key.WATCHDOG_MILLIS).orElse(hasWatchdog ? Watchdog.USUAL_MILLIS : 0);
        Backend driver = adapter.open();
        // The setting is for GPUs: the JVM's code has no grid to cut.
        boolean isWatched = millis > 0 && (hasWatchdog || driver.target().isGrid());
        return isWatched ? new PacedBackend(driver, new Watchdog(millis), adapter.limits(), lock) : driver;
    }

    private PacedBackend(Backend driver, Watchdog watchdog, Limits limits, DeviceLock lock) {
        this.driver = driver;
        this.watchdog = watchdog;
        this.queue = new PacedQueue(driver, watchdog, limits.maxGroups(), lock);
    }

    @Override
    public long submit(List<Command> commands) {
        return queue.submit(commands);
    }

    @Override
    public boolean await(long ticket, Duration timeout) {
        return queue.await(ticket, timeout);
    }

    @Override
    public @Nullable Throwable takeRefusal(long ticket) {
        return queue.takeRefusal(ticket);
    }

    @Override
    public @Nullable Recording prebuild(List<Command> commands) {
        return PacedRecording.of(commands, driver, watchdog);
    }

    @Override
    public void trim() {
        queue.trim();
        driver.trim();
    }

    @Override
    public void close() {
        queue.close();
        driver.close();
    }

    @Override
    public Target target() {
        return driver.target();
    }

    @Override
    public Storage allocate(Storage.Kind kind, Element element, long bytes) {
        return driver.allocate(kind, element, bytes);
    }

    @Override
    public @Nullable Storage wrap(Object array) {
        return driver.wrap(array);
    }

    @Override
    public Pipeline load(byte[] code, Signature signature) {
        return driver.load(code, signature);
    }

    @Override
    public Pipeline tiered(Pipeline loaded, Kernel lowered) {
        return driver.tiered(loaded, lowered);
    }

    @Override
    public @Nullable Assembler assembler() {
        return driver.assembler();
    }

    @Override
    public @Nullable Span borrow(long address, long bytes) {
        return driver.borrow(address, bytes);
    }

    @Override
    public boolean mayHaveSubmittedSome() {
        return driver.mayHaveSubmittedSome();
    }

    @Override
    public boolean needsBarriers() {
        return driver.needsBarriers();
    }

    @Override
    public boolean pausesBetweenSubmissions() {
        return driver.pausesBetweenSubmissions();
    }

    @Override
    public @Nullable Timestamps timestamps() {
        return driver.timestamps();
    }

    @Override
    public List<String> takeMessages() {
        return driver.takeMessages();
    }

    @Override
    public Map<String, Long> handles() {
        return driver.handles();
    }

    @Override
    public void followForeignWork() {
        driver.followForeignWork();
    }
}
