/** The checks of {@code doctor --verify}, which compare a device with plain Java. */
package dev.sugarcube.cli.verify;
