/** The abstract values of partial evaluation, and the JVM's state in terms of them. */
package dev.sugarcube.compiler.frontend.value;
