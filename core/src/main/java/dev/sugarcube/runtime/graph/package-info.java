/** Capture and replay. */
package dev.sugarcube.runtime.graph;
