/** The list of benchmarks, and the command that runs them. */
package dev.sugarcube.bench;
