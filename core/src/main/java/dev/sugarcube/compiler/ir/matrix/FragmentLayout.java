package dev.sugarcube.compiler.ir.matrix;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Which lane holds which element of a cooperative matrix of sums. An element's place is its index in row-major order, and
 * each bit of that comes from one bit of the lane or of the component's index.
 *
 * @param laneBits what each bit of a lane adds to the place
 * @param componentBits the same for a component's index
 */
public record FragmentLayout(List<Integer> laneBits, List<Integer> componentBits) {
    /** Empty unless the places, which are those of each lane's components in turn, have such a pattern. */
    public static Optional<FragmentLayout> fit(int lanes, int[] places) {
        int length = places.length / lanes;
        FragmentLayout layout = new FragmentLayout(
                powersBelow(lanes).mapToObj(lane -> places[lane * length]).toList(),
                powersBelow(length).mapToObj(component -> places[component]).toList());
        int[] bits = powersBelow(places.length).map(i -> places[i]).sorted().toArray();
        boolean fits = Arrays.equals(bits, powersBelow(places.length).toArray())
                && IntStream.range(0, places.length)
                        .allMatch(i ->
                                places[i] == sum(layout.laneBits, i / length) + sum(layout.componentBits, i % length));
        return fits ? Optional.of(layout) : Optional.empty();
    }

    private static IntStream powersBelow(int limit) {
        return IntStream.iterate(1, power -> power < limit, power -> 2 * power);
    }

    private static int sum(List<Integer> bits, int number) {
        return IntStream.range(0, bits.size())
                .map(bit -> (number >> bit & 1) * bits.get(bit))
                .sum();
    }

    /** The place of one of a lane's elements, which are numbered in the order of their places. */
    public int placeOf(int lane, int element) {
        return sum(laneBits, lane) + Integer.expand(element, sum(componentBits, -1));
    }

    /** The component that holds such an element. */
    public int componentOf(int element) {
        int place = placeOf(0, element);
        return IntStream.range(0, componentBits.size())
                .map(bit -> (place & componentBits.get(bit)) == 0 ? 0 : 1 << bit)
                .sum();
    }
}
