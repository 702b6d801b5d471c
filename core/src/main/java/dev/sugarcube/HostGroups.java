package dev.sugarcube;

/** Runs a kernel on a grid as plain Java, for the {@code debug} device. */
final class HostGroups {
    private HostGroups() {}

    static void run(Grid grid, GridKernel kernel) {
        DebugLaunch.forEach(grid.groups * grid.groupSize, i -> kernel.run(new Item(i, grid.groupSize)), i -> "item " + i);
    }
}
