/** Runs plain Java lambdas on GPUs. Start at {@link dev.sugarcube.Sugarcube}. */
@SuppressWarnings("requires-automatic")
module dev.sugarcube {
    requires static transitive org.jspecify;
    requires jdk.jfr;
    requires org.lwjgl;
    requires org.lwjgl.vulkan;
    requires org.tomlj;

    exports dev.sugarcube;
}
