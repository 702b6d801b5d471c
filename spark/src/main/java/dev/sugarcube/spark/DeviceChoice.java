package dev.sugarcube.spark;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;

/**
 * Turns the GPU that Spark has assigned to a task into a device.
 *
 * @param setting the value of {@link #SETTING}, or empty
 */
record DeviceChoice(String setting) implements Serializable {
    static final String SETTING = "spark.sugarcube.device";

    DeviceChoice {
        setting = setting.strip().toLowerCase(Locale.ROOT);
    }

    SharedDevice deviceOfTask() {
        ResourceInformation gpus = TaskContext.get().resourcesJMap().get("gpu");
        if (gpus == null || gpus.addresses().length == 0) {
            return SharedDevice.get(this, () -> setting.isEmpty() ? Sugarcube.open() : Sugarcube.open(setting));
        }
        String address = gpus.addresses()[0];
        return SharedDevice.get(List.of(this, address), () -> open(address));
    }

    private Device open(String address) {
        try {
            return Sugarcube.open(nameOf(address, this::devices, System.getenv()));
        } catch (SugarcubeException e) {
            throw new SugarcubeException("Spark has given this task the GPU \"" + address + "\". " + e.getMessage(), e);
        }
    }

    private List<DeviceInfo> devices() {
        return setting.isEmpty() ? Sugarcube.devices() : Sugarcube.devices(setting);
    }

    /** An address is a GPU's number, as {@code nvidia-smi} gives it to Spark, or else a device's name. */
    String nameOf(String address, Supplier<List<DeviceInfo>> devices, Map<String, String> environment) {
        if (setting.equals("cpu") || setting.equals("debug")) {
            return setting;
        }
        if (setting.contains(":")) {
            throw new SugarcubeException(SETTING + " names the one device \"" + setting
                    + "\", whatever Spark assigns.\n" + "Fix: set it to a driver alone, as in "
                    + setting.substring(0, setting.indexOf(':')) + ".");
        }
        return address.matches("\\d+") ? numbered(address, candidates(devices.get()), environment) : address;
    }

    /** A driver may list software after its GPUs, and that must not stand in for one that it does not find. */
    private List<DeviceInfo> candidates(List<DeviceInfo> devices) {
        List<DeviceInfo> gpus = devices.stream().filter(DeviceInfo::isGpu).toList();
        if (!gpus.isEmpty()) {
            String best = gpus.getFirst().driver();
            return gpus.stream().filter(gpu -> gpu.driver().equals(best)).toList();
        }
        if (setting.isEmpty()) {
            throw new SugarcubeException("The executor has no GPU among " + devices
                    + ".\nFix: install the GPU's driver there, or set " + SETTING + " to cpu.");
        }
        return devices;
    }

    /** Drivers have orders of their own, so a number is taken only where it cannot mean another GPU. */
    private static String numbered(String number, List<DeviceInfo> gpus, Map<String, String> environment) {
        if (gpus.size() == 1 && number.equals("0")) {
            return gpus.getFirst().id();
        }
        boolean isCuda = gpus.getFirst().id().startsWith("cuda:");
        if (isCuda && "PCI_BUS_ID".equals(environment.get("CUDA_DEVICE_ORDER"))) {
            String visible = environment.get("CUDA_VISIBLE_DEVICES");
            List<String> numbers = visible == null
                    ? IntStream.range(0, gpus.size())
                            .mapToObj(Integer::toString)
                            .toList()
                    : Stream.of(visible.split(",", -1)).map(String::strip).toList();
            if (numbers.size() == gpus.size() && numbers.contains(number)) {
                return gpus.get(numbers.indexOf(number)).id();
            }
            throw unknown(gpus, "see whether CUDA_VISIBLE_DEVICES lists that number, or ");
        }
        throw unknown(gpus, isCuda ? "set spark.executorEnv.CUDA_DEVICE_ORDER=PCI_BUS_ID, or " : "");
    }

    private static SugarcubeException unknown(List<DeviceInfo> gpus, String firstFix) {
        return new SugarcubeException("That number does not tell which of " + gpus + " is meant, if any.\nFix: "
                + firstFix + "have the discovery script print names, such as "
                + gpus.getFirst().id() + ".");
    }
}
