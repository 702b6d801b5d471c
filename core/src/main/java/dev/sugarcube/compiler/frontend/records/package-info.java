/** The host's side of records that lie in columns: which numbers a record has, and the code that takes it apart and makes it. */
package dev.sugarcube.compiler.frontend.records;
