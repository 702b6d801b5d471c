package dev.sugarcube.driver.cuda;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.config.Config;
import dev.sugarcube.driver.Adapter;
import dev.sugarcube.driver.Driver;
import dev.sugarcube.driver.Host;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The CUDA driver API through the foreign function API. The library stays loaded until the JVM exits. */
public final class CudaDriver implements Driver {
    static final String LIBRARY = Host.CURRENT.library(Host.CURRENT.isWindows() ? "nvcuda.dll" : "libcuda.so.1");

    private final String file;
    private @Nullable Cuda cuda;

    public CudaDriver() {
        this(LIBRARY);
    }

    CudaDriver(String file) {
        this.file = file;
    }

    @Override
    public String name() {
        return "cuda";
    }

    /** They come in CUDA's own order, which puts the fastest first. */
    @Override
    public List<Adapter> adapters(Config config) {
        if (cuda == null) {
            cuda = new Cuda(file);
        }
        List<Adapter> adapters = new ArrayList<>();
        List<String> refusals = new ArrayList<>();
        int count = (int) cuda.get(Api.DEVICE_GET_COUNT);
        for (int ordinal = 0; ordinal < count; ordinal++) {
            CudaAdapter adapter = new CudaAdapter(cuda, ordinal);
            String shortfall = adapter.shortfall();
            if (shortfall == null) {
                adapters.add(adapter);
            } else {
                refusals.add(adapter.name() + " " + shortfall);
            }
        }
        if (count == 0) {
            throw Cuda.noDevice();
        } else if (adapters.isEmpty()) {
            throw new SugarcubeException(String.join("; ", refusals) + ".\nFix: open \"vulkan\" instead.");
        }
        return adapters;
    }
}
