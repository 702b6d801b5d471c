package dev.sugarcube.driver.vulkan;

import static dev.sugarcube.compiler.ir.matrix.MatrixFormat.BFLOAT16;
import static dev.sugarcube.compiler.ir.matrix.MatrixFormat.BYTE;
import static dev.sugarcube.compiler.ir.matrix.MatrixFormat.HALF;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sugarcube.compiler.ir.matrix.Fragments;
import dev.sugarcube.compiler.ir.matrix.MatrixUnits;
import dev.sugarcube.driver.vulkan.MatrixSupport.Offer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MatrixSupportTest {
    private static MatrixUnits choose(int lanes, Offer... offers) {
        return MatrixSupport.choose(List.of(offers), lanes, false, 48 << 10);
    }

    @Test
    void allFormatsShareTheLargestSums() {
        Fragments chosen = choose(
                        32,
                        new Offer(HALF, 16, 8, 16),
                        new Offer(HALF, 16, 16, 8),
                        new Offer(HALF, 16, 16, 16),
                        new Offer(BFLOAT16, 16, 8, 16),
                        new Offer(BYTE, 16, 16, 32))
                .fragments();
        assertThat(List.of(chosen.rows(), chosen.columns())).containsExactly(16, 16);
        assertThat(chosen.depths()).isEqualTo(Map.of(HALF, 16, BYTE, 32));
    }

    @Test
    void sizesThatSomeTileCouldNotTakeAreLeftOut() {
        assertThat(choose(8, new Offer(HALF, 8, 8, 8), new Offer(BYTE, 8, 8, 8)).formats())
                .containsExactly(HALF);
        assertThat(choose(16, new Offer(HALF, 16, 16, 16))).isEqualTo(MatrixUnits.NONE);
        assertThat(choose(64, new Offer(HALF, 64, 16, 16))).isEqualTo(MatrixUnits.NONE);
    }
}
