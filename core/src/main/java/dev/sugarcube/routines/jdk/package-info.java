/** Java that kernels inline in place of JDK code that needs the JVM. */
package dev.sugarcube.routines.jdk;
