package dev.sugarcube.driver;

import dev.sugarcube.config.Config;
import java.util.List;

/**
 * A way to reach devices. A driver turns commands into native calls; streams, pools, graphs and failures are the runtime's.
 * One thread makes every call here, and those of {@link Adapter#open}.
 */
public interface Driver {
    String name();

    /**
     * The devices that this driver can use here, the best first.
     *
     * @throws SugarcubeException if there are none, with the reason and the fix
     */
    List<Adapter> adapters(Config config);

    /** Releases what the driver's devices shared. Called as the JVM exits, after they were closed. */
    default void shutDown() {}
}
