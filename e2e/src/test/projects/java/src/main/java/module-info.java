module app {
    requires dev.sugarcube;

    opens demo;
}
