/** The commands of the script that need the library. */
package dev.sugarcube.cli;
