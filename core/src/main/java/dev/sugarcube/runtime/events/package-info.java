/** What the host does for a device, told to Flight Recorder, to the trace and to a frame debugger. */
package dev.sugarcube.runtime.events;
