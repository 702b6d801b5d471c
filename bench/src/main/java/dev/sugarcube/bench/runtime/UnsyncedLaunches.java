package dev.sugarcube.bench.runtime;

import dev.sugarcube.Device;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.bench.harness.Footprint;
import java.io.IOException;

/**
 * The program that {@link HostMemory} runs, given a device and a number of launches. It prints its {@link Footprint}
 * after a tenth of them and after all, and waits for the device only then, to check the result.
 */
public final class UnsyncedLaunches {
    private UnsyncedLaunches() {}

    public static void main(String[] args) throws IOException {
        int launches = Integer.parseInt(args[1]);
        try (Device device = Sugarcube.open(args[0])) {
            var chain = new Chain(device);
            chain.launch(launches / 10);
            Footprint early = Footprint.ofThisJvm();
            chain.launch(launches - launches / 10);
            Footprint late = Footprint.ofThisJvm();
            chain.check();
            System.out.println(early.toLine());
            System.out.println(late.toLine());
        }
    }
}
