package dev.sugarcube.cli;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import dev.sugarcube.cli.verify.Verification;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.logging.LogManager;

/** One of the doctor's checks. Its arguments are a file for its progress, which check to make, and that one's own. */
final class Checkup {
    /** Not 1, which is how a JVM ends when something else goes wrong. */
    static final int FAILED = 3;

    static final String DRIVER = "driver";
    static final String CHOICE = "choice";
    static final String VERIFY = "verify";

    private static final int ITEMS = 10_000;

    private Checkup() {}

    public static void main(String[] args) {
        boolean healthy = switch (args[1]) {
            case DRIVER -> checkDriver(args[2]);
            case VERIFY -> verify(args[2], Integer.parseInt(args[3]), Path.of(args[0]));
            default -> checkChoice();
        };
        System.exit(healthy ? 0 : FAILED);
    }

    private static boolean verify(String device, int kernels, Path progress) {
        try {
            return Verification.run(device, kernels, progress);
        } catch (SugarcubeException e) {
            report("The device: FAILED", String.valueOf(e.getMessage()));
            return false;
        }
    }

    private static boolean checkChoice() {
        // The drivers have given their reasons already, which the library would log again.
        LogManager.getLogManager().reset();
        try (Device chosen = Sugarcube.open()) {
            System.out.println("Sugarcube.open() takes " + chosen.info() + ".");
            return true;
        } catch (SugarcubeException e) {
            report("Sugarcube.open(): FAILED", String.valueOf(e.getMessage()));
            return false;
        }
    }

    /** A driver without a device is no failure: few machines have them all. */
    private static boolean checkDriver(String driver) {
        List<DeviceInfo> devices;
        try {
            devices = Sugarcube.devices(driver);
        } catch (SugarcubeException e) {
            report(driver + ": not usable", String.valueOf(e.getMessage()));
            return true;
        }
        boolean healthy = true;
        for (DeviceInfo device : devices) {
            healthy &= checkDevice(device);
        }
        return healthy;
    }

    private static boolean checkDevice(DeviceInfo info) {
        int[] results = new int[ITEMS];
        try (Device device = Sugarcube.open(info.id())) {
            device.forEach(ITEMS, i -> results[i] = mix(i));
        } catch (SugarcubeException e) {
            report(info.id() + ": FAILED", String.valueOf(e.getMessage()));
            return false;
        }
        int[] expected = new int[ITEMS];
        Arrays.setAll(expected, Checkup::mix);
        if (!Arrays.equals(results, expected)) {
            report(
                    info.id() + ": FAILED",
                    info.name() + " gave another answer than Java.\nFix: update the GPU's driver, and report this.");
            return false;
        }
        report(
                info.id() + ": usable",
                info.name() + " ran a kernel and gave Java's answer."
                        + (info.isGpu() || info.driver().equals("cpu")
                                ? ""
                                : "\nIt imitates a GPU in software, so it is only used when asked for by name."));
        return true;
    }

    private static int mix(int i) {
        return ((i * 0x9E3779B9) >>> 7) / (i + 1) + (int) (0.5f * i);
    }

    static void report(String verdict, String details) {
        System.out.print(verdict + "\n" + details.indent(4));
    }
}
