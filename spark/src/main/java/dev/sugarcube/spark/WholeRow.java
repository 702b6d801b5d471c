package dev.sugarcube.spark;

import java.io.Serializable;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.ObjectType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** An expression whose value is some columns as one {@link UnsafeRow}. Spark's own {@code struct} would box them. */
final class WholeRow extends Expression implements CodegenFallback, Serializable {
    private static final long serialVersionUID = 1;

    private final Seq<Expression> columns;
    private final int count;

    /** The optimizer is free to give the input other columns than these, or another order. */
    private final boolean areInPlace;

    private transient @Nullable UnsafeProjection projection;

    WholeRow(Seq<Expression> columns) {
        this.columns = columns.toVector();
        count = columns.size();
        areInPlace = IntStream.range(0, count)
                .allMatch(i -> this.columns.apply(i) instanceof BoundReference bound && bound.ordinal() == i);
    }

    @Override
    public Object eval(InternalRow input) {
        if (areInPlace && input instanceof UnsafeRow row && row.numFields() == count) {
            return row;
        }
        if (projection == null) {
            projection = UnsafeProjection.create(columns);
        }
        return projection.apply(input);
    }

    @Override
    public ExprCode doGenCode(CodegenContext context, ExprCode code) {
        return CodegenFallback.super.doGenCode(context, code);
    }

    @Override
    public DataType dataType() {
        return new ObjectType(UnsafeRow.class);
    }

    @Override
    public boolean nullable() {
        return false;
    }

    @Override
    public Seq<Expression> children() {
        return columns;
    }

    @Override
    public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
        return new WholeRow(children);
    }

    @Override
    public int productArity() {
        return 1;
    }

    @Override
    public Object productElement(int index) {
        Objects.checkIndex(index, productArity());
        return columns;
    }

    @Override
    public boolean canEqual(@Nullable Object other) {
        return other instanceof WholeRow;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WholeRow row && columns.equals(row.columns);
    }

    @Override
    public int hashCode() {
        return columns.hashCode();
    }
}
