package dev.sugarcube.routines.tiles;

/** Copies a tile when it is asked for, element by element. It takes any matrix on any device. */
final class WordCopier extends Copier {
    WordCopier(Plan plan) {
        super(plan, 1);
    }

    @Override
    void bring() {
        Source.Window window = windowAhead(0);
        WarpgroupProduct.settle(memory);
        TileHardware.barrier(item);
        for (int own = item.localIndex(); own < layout.lines() * layout.lineWords(); own += item.groupSize()) {
            int line = Words.over(own, layout.lineWords());
            int word = Words.within(own, layout.lineWords());
            int bits = layout.format().isNarrow()
                    ? Words.join(load(window, line, 2 * word), load(window, line, 2 * word + 1))
                    : load(window, line, word);
            TileHardware.store(memory, layout.indexOf(line, word), bits);
        }
        WarpgroupProduct.publishStores();
        demandBarrier();
    }

    private int load(Source.Window window, int line, int element) {
        return source.has(window, line, element)
                ? TileHardware.load(source.array, source.indexOf(window, line, element))
                : 0;
    }
}
