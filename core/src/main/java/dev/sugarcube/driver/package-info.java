/** The narrow interface between the runtime and a device. */
package dev.sugarcube.driver;
