/** What has failed: queued errors, the fault records of kernels, and the byte ranges that failed work may have written. */
package dev.sugarcube.runtime.fault;
