package dev.sugarcube.spark;

import dev.sugarcube.Device;
import dev.sugarcube.DeviceInfo;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.SugarcubeException;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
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

    Device deviceOfTask() {
        ResourceInformation gpus = TaskContext.get().resourcesJMap().get("gpu");
        if (gpus == null || gpus.addresses().length == 0) {
            return SharedDevices.get(this, () -> setting.isEmpty() ? Sugarcube.open() : Sugarcube.open(setting));
        }
        String address = gpus.addresses()[0];
        return SharedDevices.get(List.of(this, address), () -> open(address));
    }

    private Device open(String address) {
        try {
            return Sugarcube.open(nameOf(address, Sugarcube::devices));
        } catch (SugarcubeException e) {
            throw new SugarcubeException("Spark has given this task the GPU \"" + address + "\". " + e.getMessage(), e);
        }
    }

    /** An address that is a number counts the devices of one driver, and any other is a device's name. */
    String nameOf(String address, Supplier<List<DeviceInfo>> devices) {
        if (setting.equals("cpu") || setting.equals("debug")) {
            return setting;
        }
        if (setting.contains(":")) {
            throw new SugarcubeException(SETTING + " names the one device \"" + setting
                    + "\", whatever Spark assigns.\n" + "Fix: set it to a driver alone, as in "
                    + setting.substring(0, setting.indexOf(':')) + ".");
        }
        if (!address.matches("\\d+")) {
            return address;
        }
        return setting.isEmpty() ? gpuOfBestDriver(address, devices.get()) : setting + ":" + address;
    }

    /** A driver may list software after its GPUs, and that must not stand in for one that it does not find. */
    private static String gpuOfBestDriver(String number, List<DeviceInfo> devices) {
        List<DeviceInfo> gpus = devices.stream().filter(DeviceInfo::isGpu).toList();
        return gpus.stream()
                .map(DeviceInfo::id)
                .filter(id -> id.equals(gpus.getFirst().driver() + ":" + number))
                .findFirst()
                .orElseThrow(() -> new SugarcubeException("The executor's best driver has no such GPU among " + devices
                        + ".\nFix: install the GPU's driver there, or set " + SETTING + " to cpu."));
    }
}
