package dev.sugarcube.runtime.tune;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CandidateTest {
    private static Candidate sampled(int... microseconds) {
        Candidate candidate = new Candidate(0, "");
        for (int time : microseconds) {
            candidate.add(Duration.ofNanos(time * 1000L));
        }
        return candidate;
    }

    @Test
    void neitherSamplesThatWereHeldUpNorOneLuckyOneDecide() {
        Candidate steady = sampled(120, 121, 119, 122, 120);
        Candidate heldUp = sampled(2100, 100, 2300, 101, 1900);
        Candidate lucky = sampled(150, 90, 151, 152, 149);
        assertThat(CandidateSearch.ranked(List.of(lucky, steady, heldUp))).containsExactly(heldUp, steady, lucky);
        assertThat(steady.isDisturbed()).isFalse();
        assertThat(heldUp.isDisturbed()).isTrue();
    }
}
