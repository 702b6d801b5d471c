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
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.DeserializeToObject;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapPartitions;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SerializeFromObject;
import org.apache.spark.sql.classic.Dataset$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.ObjectType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * {@code mapPartitions} over Spark's internal rows, with no encoder on either side. The plan has only Spark's own nodes,
 * so any session can plan it with no strategy added, and nothing runs before an action.
 */
final class InternalRows {
    private InternalRows() {}

    /** Either side may reuse its row objects. */
    interface PartitionFunction extends Function1<Iterator<UnsafeRow>, Iterator<InternalRow>>, Serializable {}

    static Dataset<Row> mapPartitions(Dataset<Row> dataset, StructType resultSchema, PartitionFunction function) {
        var classic = (org.apache.spark.sql.classic.Dataset<Row>) dataset;
        LogicalPlan source = classic.logicalPlan();
        var row = new WholeRow(seq(CollectionConverters.asJava(source.output())));
        var rows = new DeserializeToObject(row, attribute(row.dataType()), source);
        // Were the two types equal, the optimizer would hand one map's objects straight to the next.
        var results = new MapPartitions(untyped(function), attribute(new ObjectType(InternalRow.class)), rows);
        return Dataset$.MODULE$.ofRows(classic.sparkSession(), columnsOf(results, resultSchema));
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

    private static Attribute attribute(DataType type) {
        return new AttributeReference(
                "row", type, false, Metadata.empty(), NamedExpression.newExprId(), seq(List.of()));
    }

    private static <T> Seq<T> seq(List<? extends T> elements) {
        return CollectionConverters.asScala(List.<T>copyOf(elements)).toList();
    }

    @SuppressWarnings("unchecked") // The plan's attributes carry the types.
    private static Function1<Iterator<Object>, Iterator<Object>> untyped(Function1<?, ?> function) {
        return (Function1<Iterator<Object>, Iterator<Object>>) function;
    }
}
