package dev.sugarcube.kernels.attention;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RoundsTest {
    @Test
    void eachTileIsTakenOnce() {
        Random random = new Random(1);
        for (int round = 0; round < 400; round++) {
            int heads = random.nextInt(1, 30);
            int tiles = random.nextInt(1, 12);
            Rounds rounds = Rounds.of(round % 4 != 0, heads, tiles, random.nextInt(1, 20));
            int[] visits = new int[heads * tiles / rounds.width()];
            for (int group = 0; group < rounds.groups(); group++) {
                rounds.forEach(group, turn -> visits[turn.head() * tiles / rounds.width() + turn.tile()]++);
            }
            assertThat(visits).as("%s", rounds).containsOnly(1);
        }
    }

    /** Dealt out in their order, the tiles of 33 or 66 would give some groups twice the mean. */
    @Test
    void causalGroupsFinishTogether() {
        for (int tiles : new int[] {8, 32, 33, 66, 128}) {
            Rounds rounds = Rounds.of(true, 128, tiles, 132);
            int[] steps = new int[rounds.groups()];
            for (int group = 0; group < steps.length; group++) {
                int own = group;
                rounds.forEach(group, turn -> steps[own] += turn.tile() + 1);
            }
            assertThat(Arrays.stream(steps).max().orElseThrow())
                    .as("with %d tiles", tiles)
                    .isLessThan((int) Arrays.stream(steps).average().orElseThrow() + 1 + tiles / 2);
        }
    }
}
