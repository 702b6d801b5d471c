package dev.sugarcube.compiler.frontend.capture;

/** How two captured arrays share memory. */
enum Overlap {
    NONE,
    PARTIAL,
    /** One is a matrix that each launch packs. */
    SHARED_ROW,
    IDENTICAL;

    static Overlap of(Object first, Object second, DeviceViews views) {
        if (first == second) {
            return IDENTICAL;
        }
        if (first.getClass().isArray() && !(first instanceof Object[]) && !(second instanceof Object[])) {
            return NONE;
        }
        DeviceView a = views.of(first);
        DeviceView b = views.of(second);
        if (a == null && b == null && (first instanceof Object[] || second instanceof Object[])) {
            return Matrix.shareRow(first, second) ? SHARED_ROW : NONE;
        }
        if (a == null || b == null || a.storage() != b.storage()) {
            return NONE;
        }
        if (a.offset() == b.offset() && a.length() == b.length()) {
            return IDENTICAL;
        }
        return a.offset() < b.offset() + b.length() && b.offset() < a.offset() + a.length() ? PARTIAL : NONE;
    }
}
