/** The kernels' own copy of the Java data that a scope keeps, and its exchange with the host's. */
package dev.sugarcube.runtime.keep;
