/** The driver that runs kernels in this JVM. */
package dev.sugarcube.driver.cpu;
