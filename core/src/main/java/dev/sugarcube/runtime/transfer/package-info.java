/** Copies between the host and a device. */
package dev.sugarcube.runtime.transfer;
