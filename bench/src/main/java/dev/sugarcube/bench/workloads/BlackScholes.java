package dev.sugarcube.bench.workloads;

import dev.sugarcube.Device;
import dev.sugarcube.FloatArray;
import dev.sugarcube.FloatMath;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.bench.harness.RandomFloats;
import dev.sugarcube.bench.harness.Setup;
import java.util.List;

/** The prices of European calls and puts: a root, a logarithm, an exponential, two divisions and two erf for each. */
public final class BlackScholes implements Workload {
    private static final float RATE = 0.02f;
    private static final float VOLATILITY = 0.3f;
    private static final RandomFloats.Scaled PRICES = new RandomFloats.Scaled(RandomFloats.X, 3, 17);
    private static final RandomFloats.Scaled STRIKES = new RandomFloats.Scaled(RandomFloats.Y, 12, 50);
    private static final RandomFloats.Scaled YEARS = new RandomFloats.Scaled(new RandomFloats(3), 1.2f, 5);

    private record Options(float call, float put) {
        static Options of(float price, float strike, float time, float rate, float volatility) {
            float spread = volatility * FloatMath.sqrt(time);
            float d1 = (FloatMath.log(price / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
            float n1 = normal(d1);
            float n2 = normal(d1 - spread);
            float discounted = strike * FloatMath.exp(-rate * time);
            return new Options(price * n1 - discounted * n2, discounted * (1 - n2) - price * (1 - n1));
        }

        private static float normal(float d) {
            return 0.5f + 0.5f * FloatMath.erf(d * 0.70710677f);
        }
    }

    @Override
    public String id() {
        return "black-scholes";
    }

    @Override
    public int size(Setup.Sizes sizes) {
        return 1 << (sizes.gpuLogLength() - 3);
    }

    @Override
    public String describe(int size) {
        return "Black-Scholes, 2^" + Integer.numberOfTrailingZeros(size) + " options";
    }

    @Override
    public Prepared prepare(Device device, int size) {
        return prepare(device, size, RATE, VOLATILITY);
    }

    /** The rate and the volatility are arguments of the kernel, as they are of its twin. */
    private static Prepared prepare(Device device, int size, float rate, float volatility) {
        FloatArray prices = PRICES.toDevice(device, size);
        FloatArray strikes = STRIKES.toDevice(device, size);
        FloatArray years = YEARS.toDevice(device, size);
        FloatArray calls = device.floats(size);
        FloatArray puts = device.floats(size);
        Kernel1D kernel = i -> {
            Options options = Options.of(prices.get(i), strikes.get(i), years.get(i), rate, volatility);
            calls.set(i, options.call());
            puts.set(i, options.put());
        };
        return new Prepared(() -> device.forEach(size, kernel), List.of(calls, puts));
    }

    @Override
    public float expected(int size, int output, int index) {
        Options options = Options.of(PRICES.at(index), STRIKES.at(index), YEARS.at(index), RATE, VOLATILITY);
        return output == 0 ? options.call() : options.put();
    }

    @Override
    public double peerTolerance() {
        return 2e-4;
    }
}
