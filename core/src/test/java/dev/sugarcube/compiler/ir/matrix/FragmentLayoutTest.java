package dev.sugarcube.compiler.ir.matrix;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.testing.VendorFragments;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class FragmentLayoutTest {
    @ParameterizedTest
    @EnumSource
    void eachElementIsFoundInTheComponentThatHoldsIt(VendorFragments vendor) {
        int[] places = vendor.places();
        int length = places.length / vendor.lanes;
        FragmentLayout layout = FragmentLayout.fit(vendor.lanes, places).orElseThrow();
        for (int lane = 0; lane < vendor.lanes; lane++) {
            int[] own = new int[length];
            for (int element = 0; element < length; element++) {
                own[element] = layout.placeOf(lane, element);
                assertThat(places[lane * length + layout.componentOf(element)]).isEqualTo(own[element]);
            }
            assertThat(own).isSorted().doesNotHaveDuplicates();
        }
    }

    @Test
    void placesWithNoPatternAreNotTrusted() {
        int[] swapped = VendorFragments.QUADS.places();
        swapped[101] ^= 1;
        swapped[100] ^= 1;
        assertThat(FragmentLayout.fit(32, swapped)).isEmpty();
        assertThat(FragmentLayout.fit(32, new int[256])).isEmpty();
        assertThat(FragmentLayout.fit(
                        32, IntStream.range(0, 256).map(i -> i % 128).toArray()))
                .isEmpty();
        assertThat(FragmentLayout.fit(
                        32, IntStream.range(0, 256).map(i -> i ^ (i >> 1)).toArray()))
                .isEmpty();
    }
}
