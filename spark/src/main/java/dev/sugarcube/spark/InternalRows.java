package dev.sugarcube.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.KnownNullable;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.DeserializeToObject;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapPartitions;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SerializeFromObject;
import org.apache.spark.sql.catalyst.types.PhysicalNumericType$;
import org.apache.spark.sql.classic.Dataset$;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * {@code mapPartitions} over Spark's internal rows, with no encoder on either side. Nothing runs before an action. The
 * logical plan has only Spark's own nodes, since continuous streams allow no others, and since a query may join it in
 * from a session that lacks {@link MapRowsStrategy}.
 */
final class InternalRows {
    private InternalRows() {}

    /** Takes and gives {@link UnsafeRow}s, as Spark's physical nodes do. Either side may reuse its row objects. */
    interface PartitionFunction extends Function1<Iterator<InternalRow>, Iterator<InternalRow>>, Serializable {}

    /** A function with the schema of the rows that it gives. */
    record Mapping(PartitionFunction function, StructType schema) implements PartitionFunction {
        @Override
        public Iterator<InternalRow> apply(Iterator<InternalRow> rows) {
            return function.apply(rows);
        }

        /** As a query's plan shows it. */
        @Override
        public String toString() {
            return "DeviceColumns";
        }
    }

    /**
     * The function's rows come with all the fields of the result, of which the added ones are zeros, or nulls for arrays.
     * Spark's generated code writes those together with the dataset's own, so the function can fill them in without
     * rewriting a row.
     */
    static Dataset<Row> mapPartitions(Dataset<Row> dataset, StructType resultSchema, PartitionFunction function) {
        var classic = (org.apache.spark.sql.classic.Dataset<Row>) dataset;
        LogicalPlan source = widen(classic.logicalPlan(), resultSchema);
        var row = new WholeRow(seq(CollectionConverters.asJava(source.output())));
        var rows = new DeserializeToObject(row, attribute(row.dataType()), source);
        var mapping = new Mapping(function, resultSchema);
        // Were the two types equal, the optimizer would hand one map's objects straight to the next.
        var results = new MapPartitions(untyped(mapping), attribute(new ObjectType(InternalRow.class)), rows);
        MapRowsStrategy.addTo(classic.sparkSession());
        return Dataset$.MODULE$.ofRows(classic.sparkSession(), columnsOf(results, resultSchema));
    }

    private static LogicalPlan widen(LogicalPlan plan, StructType schema) {
        List<NamedExpression> columns = new ArrayList<>(CollectionConverters.asJava(plan.output()));
        while (columns.size() < schema.length()) {
            StructField field = schema.apply(columns.size());
            DataType type = field.dataType();
            Literal blank = type instanceof ArrayType ? new Literal(null, type) : zeroOf(type);
            columns.add(alias(blank, field.name(), Metadata.empty()));
        }
        return new Project(seq(columns), plan);
    }

    private static Literal zeroOf(DataType type) {
        return new Literal(
                PhysicalNumericType$.MODULE$.numeric((NumericType) type).zero(), type);
    }

    /**
     * Under a projection, the optimizer looks a serializer's columns up by name, and renumbers the fields of their
     * structs as if it had pruned those, which it can do only in an encoder's serializer. So the columns get unique
     * names, and a tag that it cannot see through.
     */
    private static LogicalPlan columnsOf(LogicalPlan results, StructType schema) {
        var row = new BoundReference(0, schema, false);
        List<NamedExpression> serializer = new ArrayList<>();
        List<NamedExpression> columns = new ArrayList<>();
        for (StructField field : schema.fields()) {
            int ordinal = columns.size();
            Alias value = alias(new GetStructField(row, ordinal, Option.empty()), "_" + ordinal, Metadata.empty());
            Attribute column = value.toAttribute();
            Expression tagged = field.nullable() ? new KnownNullable(column) : new KnownNotNull(column);
            serializer.add(value);
            columns.add(alias(tagged, field.name(), field.metadata()));
        }
        return new Project(seq(columns), new SerializeFromObject(seq(serializer), results));
    }

    private static Alias alias(Expression value, String name, Metadata metadata) {
        Seq<String> none = seq(List.of());
        return new Alias(value, name, NamedExpression.newExprId(), none, Option.apply(metadata), none);
    }

    static Attribute attribute(DataType type) {
        return new AttributeReference(
                "row", type, false, Metadata.empty(), NamedExpression.newExprId(), seq(List.of()));
    }

    static <T> Seq<T> seq(List<? extends T> elements) {
        return CollectionConverters.asScala(List.<T>copyOf(elements)).toList();
    }

    @SuppressWarnings("unchecked") // The plan's attributes carry the types.
    private static Function1<Iterator<Object>, Iterator<Object>> untyped(Function1<?, ?> function) {
        return (Function1<Iterator<Object>, Iterator<Object>>) function;
    }
}
