/** Takes a kernel object to a queued launch. */
package dev.sugarcube.runtime.launch;
