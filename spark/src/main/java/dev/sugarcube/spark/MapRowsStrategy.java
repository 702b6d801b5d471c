package dev.sugarcube.spark;

import static dev.sugarcube.spark.InternalRows.seq;
import static scala.jdk.javaapi.CollectionConverters.asJava;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.TaggingExpression;
import org.apache.spark.sql.catalyst.expressions.UnaryExpression;
import org.apache.spark.sql.catalyst.plans.logical.DeserializeToObject;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapPartitions;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.catalyst.plans.logical.SerializeFromObject;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.UnaryExecNode;
import org.apache.spark.sql.execution.datasources.v2.StreamingDataSourceV2ScanRelation;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag$;
import scala.runtime.BoxedUnit;

/**
 * Plans the nodes that {@link InternalRows} makes as one {@link MapRowsExec}. Spark's own plan for them gives the same
 * rows, but wraps each in objects and writes all its columns again.
 */
final class MapRowsStrategy extends SparkStrategy {
    private static final TreeNodeTag<Boolean> IS_REAL_TIME = new TreeNodeTag<>("sugarcube.isRealTime");

    private MapRowsStrategy() {}

    /** The session's clones, such as those that run its streams, inherit it. */
    static void addTo(SparkSession session) {
        ExperimentalMethods methods = session.experimental();
        synchronized (methods) {
            List<SparkStrategy> strategies = new ArrayList<>(asJava(methods.extraStrategies()));
            if (strategies.stream().noneMatch(MapRowsStrategy.class::isInstance)) {
                strategies.add(new MapRowsStrategy());
                methods.extraStrategies_$eq(seq(strategies));
            }
        }
    }

    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
        // Real-time streams allow only Spark's own nodes, in their static parts too. Planning starts at the root.
        if (plan instanceof ReturnAnswer && plan.exists(MapRowsStrategy::isRealTimeScan)) {
            plan.foreach(node -> {
                node.setTagValue(IS_REAL_TIME, true);
                return BoxedUnit.UNIT;
            });
        }
        LogicalPlan below = plan instanceof Project project && onlyRenames(project) ? project.child() : plan;
        if (!(below instanceof SerializeFromObject serialize
                && serialize.child() instanceof MapPartitions map
                && (Object) map.func() instanceof InternalRows.Mapping mapping
                && map.child() instanceof DeserializeToObject deserialize
                && takesRowsAsTheyAre(deserialize)
                && map.getTagValue(IS_REAL_TIME).isEmpty())) {
            return seq(List.of());
        }
        // The optimizer drops unused columns from the serializer, but the rows have them all.
        List<Attribute> used = asJava(plan.output());
        Attribute[] all = Stream.of(mapping.schema().fields())
                .map(field -> InternalRows.attribute(field.dataType()))
                .toArray(Attribute[]::new);
        for (int i = 0; i < used.size(); i++) {
            if (!(serialize.serializer().apply(i) instanceof Alias alias
                    && alias.child() instanceof GetStructField field)) {
                return seq(List.of());
            }
            all[field.ordinal()] = used.get(i);
        }
        var node = new MapRowsExec(mapping, seq(List.of(all)), planLater(deserialize.child()));
        return seq(List.of(used.equals(List.of(all)) ? node : new ProjectExec(seq(used), node)));
    }

    private static boolean isRealTimeScan(LogicalPlan plan) {
        return plan instanceof StreamingDataSourceV2ScanRelation scan
                && scan.relation().realTimeModeDuration().isDefined();
    }

    private static boolean takesRowsAsTheyAre(DeserializeToObject deserialize) {
        Seq<Expression> columns = deserialize.deserializer().children();
        return columns.corresponds(deserialize.child().output(), Expression::semanticEquals);
    }

    private static boolean onlyRenames(Project project) {
        return project.projectList()
                .corresponds(
                        project.child().output(),
                        (NamedExpression column, Attribute source) -> column instanceof Alias alias
                                && alias.child() instanceof UnaryExpression tag
                                && tag instanceof TaggingExpression
                                && tag.child().semanticEquals(source));
    }

    /**
     * The physical node that hands a function its child's rows, and passes on the function's rows as they are. It is public
     * because Spark copies nodes by reflection, and nested so that it is still no part of the API.
     */
    public static final class MapRowsExec extends SparkPlan implements UnaryExecNode {
        private static final long serialVersionUID = 1;

        private final InternalRows.Mapping mapping;
        private final Seq<Attribute> output;
        private final SparkPlan child;

        public MapRowsExec(InternalRows.Mapping mapping, Seq<Attribute> output, SparkPlan child) {
            this.mapping = mapping;
            this.output = output;
            this.child = child;
        }

        @Override
        public RDD<InternalRow> doExecute() {
            return child.execute().mapPartitions(mapping, false, ClassTag$.MODULE$.apply(InternalRow.class));
        }

        @Override
        public SparkPlan child() {
            return child;
        }

        @Override
        public Seq<Attribute> output() {
            return output;
        }

        @Override
        public AttributeSet producedAttributes() {
            return outputSet();
        }

        /** Other partitionings name the child's columns, which the output lacks. */
        @Override
        public Partitioning outputPartitioning() {
            return child.outputPartitioning() instanceof SinglePartition$ single ? single : super.outputPartitioning();
        }

        @Override
        public SparkPlan withNewChildInternal(SparkPlan newChild) {
            return new MapRowsExec(mapping, output, newChild);
        }

        @Override
        public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
            return UnaryExecNode.super.withNewChildrenInternal(children);
        }

        @Override
        public Seq<SparkPlan> children() {
            return UnaryExecNode.super.children();
        }

        private List<Object> arguments() {
            return List.of(mapping, output, child);
        }

        @Override
        public int productArity() {
            return arguments().size();
        }

        @Override
        public Object productElement(int index) {
            return arguments().get(index);
        }

        @Override
        public boolean canEqual(@Nullable Object other) {
            return other instanceof MapRowsExec;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof MapRowsExec node && arguments().equals(node.arguments());
        }

        @Override
        public int hashCode() {
            return arguments().hashCode();
        }
    }
}
