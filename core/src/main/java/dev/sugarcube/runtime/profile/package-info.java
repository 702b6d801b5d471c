/** Device timestamps: windows, and the trace of a whole run. */
package dev.sugarcube.runtime.profile;
