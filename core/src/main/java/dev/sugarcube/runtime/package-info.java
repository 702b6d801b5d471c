/** Opens a device: puts the runtime's parts together over a driver, and closes them again. */
package dev.sugarcube.runtime;
