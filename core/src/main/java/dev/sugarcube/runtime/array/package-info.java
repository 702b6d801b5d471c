/** Device arrays: their creation, their slices and the copies to and from them. */
package dev.sugarcube.runtime.array;
