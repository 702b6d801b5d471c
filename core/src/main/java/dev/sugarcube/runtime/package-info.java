/** The one runtime over all drivers: launches, arrays and the life of a device. */
package dev.sugarcube.runtime;
