package dev.sugarcube.ir;

public enum AtomicOp {
    AND,
    OR
}
