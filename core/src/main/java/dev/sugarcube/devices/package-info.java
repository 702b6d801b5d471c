/** Finds devices across all drivers, and shuts the open ones down when the JVM exits. */
@NullMarked
package dev.sugarcube.devices;

import org.jspecify.annotations.NullMarked;
