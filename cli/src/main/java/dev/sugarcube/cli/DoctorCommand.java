package dev.sugarcube.cli;

import dev.sugarcube.Sugarcube;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "doctor", description = "Say why each driver is or is not usable, and run a kernel on each device.")
final class DoctorCommand implements Callable<Integer> {
    @Option(names = "--patience", paramLabel = "SECONDS", description = "How long one step may take (60).")
    int patience = 60;

    @Option(
            names = "--verify",
            arity = "0..1",
            paramLabel = "DEVICE",
            description = "Check a device against plain Java, by default the one that Sugarcube.open() takes.")
    @Nullable
    String deviceToVerify;

    @Option(names = "--kernels", paramLabel = "COUNT", description = "How many random kernels --verify tries (300).")
    int kernels = 300;

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (kernels < 0 || kernels > 1_000_000) {
            System.err.println("--kernels takes a number from 0 to 1000000, not " + kernels + ".");
            return 2;
        }
        System.out.printf(
                "Sugarcube %s, Java %s on %s %s %s, in %s%n%n",
                Objects.requireNonNullElse(DoctorCommand.class.getPackage().getImplementationVersion(), "from source"),
                Runtime.version(),
                System.getProperty("os.name"),
                System.getProperty("os.version"),
                System.getProperty("os.arch"),
                System.getProperty("java.home"));
        CheckupProcess apart = new CheckupProcess(Duration.ofSeconds(patience));
        if (deviceToVerify != null) {
            List<String> arguments = List.of(Checkup.VERIFY, deviceToVerify, String.valueOf(kernels));
            return apart.run(deviceToVerify.isEmpty() ? "The device" : deviceToVerify, arguments) ? 0 : 1;
        }
        boolean healthy = true;
        for (String driver : Sugarcube.drivers()) {
            healthy &= apart.run(driver, List.of(Checkup.DRIVER, driver));
        }
        System.out.println();
        healthy &= apart.run("Sugarcube.open()", List.of(Checkup.CHOICE));
        return healthy ? 0 : 1;
    }
}
