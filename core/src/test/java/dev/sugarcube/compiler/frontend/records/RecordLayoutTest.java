package dev.sugarcube.compiler.frontend.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sugarcube.SugarcubeException;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.records.RecordLayout.Column;
import java.lang.invoke.MethodHandle;
import java.time.DayOfWeek;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecordLayoutTest {
    private record Pair(float x, double y) {}

    private record All(boolean z, byte b, short s, char c, int i, long l, Pair pair, DayOfWeek day) {}

    private record Doubled(int value) {
        Doubled {
            if (value < 0) {
                throw new IllegalArgumentException("negative");
            }
            value *= 2;
        }
    }

    @Test
    void recordsGoToColumnsAndBack() {
        RecordLayout layout = RecordLayout.of(All.class);
        All record = new All(true, (byte) -2, (short) -3, '\ufffe', 5, -6L << 40, new Pair(-0f, 8), DayOfWeek.SUNDAY);
        Object[] columns = layout.newColumns(1);
        All[] back = new All[3];

        layout.pack(new All[] {null, record}, 1, 1, columns);
        layout.unpack(columns, back, 2, 1);

        assertThat(layout.columns())
                .extracting(Column::name)
                .containsExactly("z", "b", "s", "c", "i", "l", "pair.x", "pair.y", "day");
        assertThat(columns[8]).isEqualTo(new int[] {6});
        assertThat(back).containsExactly(null, null, record);
        assertThat(layout.fromWords(which -> layout.toWords(record)[which])).isEqualTo(record);
    }

    @Test
    void aRecordIsMadeWithoutItsConstructor() throws Throwable {
        MethodHandle maker = RecordMaker.of(Doubled.class);

        assertThat(((Doubled) maker.invoke(3)).value()).isEqualTo(3);
        assertThat(((Doubled) maker.invoke(-3)).value()).isEqualTo(-3);
    }

    @Test
    void aConstructorThatSwapsItsArgumentsIsLeftOutToo() throws Throwable {
        record Swapped(int first, int second) {
            Swapped(int first, int second) {
                this.first = second;
                this.second = first;
            }
        }

        assertThat(RecordMaker.of(Swapped.class).invoke(1, 2)).isEqualTo(new Swapped(2, 1));
    }

    @Test
    void withoutNativeAccessAConstructorMayNotChangeOrRejectAValue() throws Throwable {
        MethodHandle maker =
                RecordMaker.byConstructor(Doubled.class, List.of(Linker.open(Linker.field(Doubled.class, "value"))));

        assertThat(maker.invoke(0)).isEqualTo(new Doubled(0));
        assertThatThrownBy(() -> maker.invoke(3))
                .isInstanceOf(SugarcubeException.class)
                .hasMessageContainingAll("Doubled", "changes value", "--enable-native-access");
        assertThatThrownBy(() -> maker.invoke(-3))
                .hasMessageContaining("rejects [-3]")
                .hasRootCauseMessage("negative");
    }
}
