/** Keeps submissions short where the system resets a GPU that is busy for long. */
package dev.sugarcube.runtime.watchdog;
