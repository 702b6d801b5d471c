/** What can be known of a kernel: value ranges, effects on buffers, and races. */
package dev.sugarcube.compiler.analysis;
