#include "recipes/prepare/projection.h"

#include "base/type.h"

static void operation_free(void *data)
{
    RouxOperation *operation = data;
    if (!operation)
        return;
    if (operation->state)
        operation->free_state(operation->state);
    g_array_unref(operation->operands);
    g_free(operation->field.name);
    g_free(operation);
}

static RouxOperation *operation_new(const RouxStep *step, RouxField field, size_t operand)
{
    RouxOperation *operation = g_new(RouxOperation, 1);
    field.name = g_strdup(field.name);
    *operation = (RouxOperation){field, step, .operands = g_array_new(false, false, sizeof operand),
                                 .operand_type = field.type};
    g_array_append_val(operation->operands, operand);
    return operation;
}

void roux_projection_free(RouxProjection *self)
{
    if (self)
        g_ptr_array_unref(self->operations);
    g_free(self);
}

bool roux_operation_copies(const RouxOperation *operation, const RouxSchema *input)
{
    const RouxField *operand = &input->fields[roux_operation_operand(operation, 0)];
    return !operation->op && roux_type_equal(operand->type, operation->field.type) &&
           operand->inferred == operation->field.inferred;
}

RouxSchema *roux_projection_schema(const RouxProjection *self)
{
    RouxSchema *schema = roux_schema_new();
    for (size_t i = 0; i < self->operations->len; i++) {
        const RouxField *field = &((RouxOperation *)self->operations->pdata[i])->field;
        roux_schema_add(schema, field->name, field->type)->inferred = field->inferred;
    }
    return schema;
}

/* Binding a step to its input's columns */

/* Where values are typed one by one, the database would print a number among texts in its own
 * way, and with fewer digits. */
static bool stream_if_mixed(RouxProjection *self, const RouxField *field, RouxError **err)
{
    RouxPipeline *pipeline = self->pipeline;
    if (self->why_streamed || field->type.kind != ROUX_TEXT || !pipeline->dialect->typed_by_value)
        return true;
    g_autofree char *is_other = g_strdup_printf("typeof(%s) NOT IN ('text', 'null')",
                                                roux_pipeline_name(pipeline, field->name));
    bool mixed;
    if (!roux_pipeline_has_row(pipeline, is_other, &mixed, err))
        return false;
    if (mixed)
        self->why_streamed = "a column has values of several types";
    return true;
}

long roux_projection_operand(RouxProjection *self, const char *name, bool needs_digits,
                             RouxError **err)
{
    RouxPipeline *pipeline = self->pipeline;
    long column = roux_pipeline_find(pipeline, name, err);
    const RouxField *field = column < 0 ? NULL : &pipeline->schema->fields[column];
    if (!field || !field->inferred || pipeline->account ||
        (field->type.kind == ROUX_DECIMAL && !needs_digits && !pipeline->dialect->typed_by_value))
        return column;
    if (!roux_pipeline_settle(pipeline, (size_t)column, err) || !stream_if_mixed(self, field, err))
        return -1;
    if (roux_kind_is_time(field->type.kind))
        self->why_streamed = "its table may spell a time in any way";
    for (size_t i = 0; i < self->operations->len; i++) {
        RouxOperation *operation = self->operations->pdata[i];
        if (operation->field.inferred && roux_operation_operand(operation, 0) == (size_t)column) {
            operation->field.type = operation->operand_type = field->type;
            operation->field.inferred = false;
        }
    }
    return column;
}

RouxType roux_projection_type(const RouxProjection *self, long column)
{
    return self->pipeline->schema->fields[column].type;
}

static bool check_convertible(const RouxField *field, RouxType to, RouxError **err)
{
    if (roux_field_check_convertible(field, to, err))
        return true;
    return roux_kind_is_time(to.kind) &&
           roux_error_replace_hint(err, "Read it with step.parse_date first.");
}

static long find_result(const RouxProjection *self, const char *name)
{
    g_autofree RouxField *fields = g_new(RouxField, self->operations->len);
    for (size_t i = 0; i < self->operations->len; i++)
        fields[i] = ((RouxOperation *)self->operations->pdata[i])->field;
    return roux_schema_find(&(RouxSchema){self->operations->len, fields}, name);
}

RouxOperation *roux_projection_compute(RouxProjection *self, RouxComputation computation,
                                       RouxError **err)
{
    RouxField *operand = &self->pipeline->schema->fields[computation.operand];
    if (self->pipeline->account && operand->inferred && computation.op)
        operand->type = computation.operand_type; /* a dry run assumes that it is right */
    if (!check_convertible(operand, computation.operand_type, err))
        return NULL;
    const char *as = roux_options_text(self->step->options, "as", operand->name);
    const char *name = computation.name ? computation.name : as;
    long index = find_result(self, name);
    RouxOperation *old = index < 0 ? NULL : self->operations->pdata[index];
    RouxField field = {old ? old->field.name : (char *)name, computation.type, false};
    RouxOperation *operation = operation_new(self->step, field, (size_t)computation.operand);
    operation->op = computation.op;
    operation->operand_type = computation.operand_type;
    if (old)
        self->operations->pdata[index] = operation;
    else
        g_ptr_array_add(self->operations, operation);
    operation_free(old);
    self->computes = true;
    return operation;
}

bool roux_projection_compute_each(RouxProjection *self, RouxComputation computation,
                                  RouxError **err)
{
    bool needs_digits = computation.operand_type.kind == ROUX_TEXT;
    for (size_t i = 0; i < self->step->n_items; i++) {
        computation.operand =
            roux_projection_operand(self, roux_step_item(self->step, i), needs_digits, err);
        if (computation.operand < 0 || !roux_projection_compute(self, computation, err))
            return false;
    }
    return true;
}

static void assume_named_columns(const RouxStep *step, RouxPipeline *pipeline)
{
    g_autoptr(GPtrArray) names = roux_step_columns(step);
    for (size_t i = 0; i < names->len; i++)
        roux_pipeline_find(pipeline, names->pdata[i], NULL);
}

static RouxProjection *bind(const RouxStep *step, RouxProjector project, void *context,
                            RouxPipeline *pipeline, RouxError **err)
{
    if (pipeline->blind)
        assume_named_columns(step, pipeline);
    g_autoptr(RouxProjection) self = g_new(RouxProjection, 1);
    *self = (RouxProjection){step, pipeline, context,
                             .operations = g_ptr_array_new_with_free_func(operation_free)};
    for (size_t i = 0; i < pipeline->schema->n_fields; i++)
        g_ptr_array_add(self->operations, operation_new(step, pipeline->schema->fields[i], i));
    return project(step, self, err) ? g_steal_pointer(&self) : NULL;
}

/* In SQL */

static const char *compose_value(const RouxOperation *operation, RouxComposer *composer)
{
    const RouxSchema *input = composer->pipeline->schema;
    g_autofree const char **operands = g_new(const char *, operation->operands->len);
    const char *operand = NULL;
    for (size_t i = 0; i < operation->operands->len; i++) {
        const RouxField *field = &input->fields[roux_operation_operand(operation, i)];
        RouxType from = field->type;
        if (field->inferred && from.kind == ROUX_DECIMAL)
            from.precision = 0; /* equal to no type, since its digits are not known */
        operands[i] = operand = roux_compose_conversion(
            composer, roux_compose_column(composer, field), from, operation->operand_type);
    }
    return operation->op ? operation->op->compose(operation, composer, operands) : operand;
}

/* The rows are checked beforehand, but a table may change, and a view is read much later. */
static const char *guard(RouxComposer *composer, const char *value, const RouxField *operand)
{
    const RouxPipeline *pipeline = composer->pipeline;
    if (!roux_composer_has(composer, ROUX_FN_FAIL))
        return roux_compose(composer, "CASE WHEN %s THEN %s END", composer->fits, value);
    g_autofree char *message = g_strdup_printf("step %zu (%s) has no SQL for the value ",
                                               pipeline->step->number, pipeline->step->type->name);
    const char *fail = ROUX_CALL(composer, ROUX_FN_FAIL, roux_compose_text(composer, message),
                                 roux_pipeline_name(pipeline, operand->name));
    return roux_compose(composer, "CASE WHEN %s THEN %s WHEN %s THEN NULL END", composer->fits,
                        value, fail);
}

/* Fills `columns`, and `fits` with the condition under which they are all right, if there is one.
 * That is a CASE, which is flat where a thousand ANDs would nest too deep. */
static void compose(const RouxProjection *self, RouxComposer *composer, GString *columns,
                    GString *fits)
{
    const RouxPipeline *pipeline = self->pipeline;
    for (size_t i = 0; i < self->operations->len; i++) {
        const RouxOperation *operation = self->operations->pdata[i];
        const RouxField *operand = &pipeline->schema->fields[roux_operation_operand(operation, 0)];
        const char *name = roux_pipeline_name(pipeline, operation->field.name);
        roux_composer_begin_column(composer);
        const char *value = roux_operation_copies(operation, pipeline->schema)
                                ? roux_pipeline_name(pipeline, operand->name)
                                : compose_value(operation, composer);
        if (composer->fits) {
            g_string_append_printf(fits, "%s WHEN CASE WHEN %s THEN 1 END IS NULL THEN 0",
                                   fits->len ? "" : "CASE", composer->fits);
            value = guard(composer, value, operand);
        }
        g_string_append_printf(columns, "%s%s", i ? ", " : "", value);
        if (!g_str_equal(value, name))
            g_string_append_printf(columns, " AS %s", name);
    }
    g_string_append(columns, roux_pipeline_traces(pipeline));
    if (fits->len)
        g_string_append(fits, " ELSE 1 END = 1");
}

static RouxTrial try_misfits(const RouxProjection *self, const char *fits, RouxError **err)
{
    g_autofree char *misfit = g_strdup_printf("NOT (%s)", fits);
    g_autoptr(RouxReader) rows = roux_pipeline_read(self->pipeline, misfit, err);
    return rows ? roux_projection_try(self, rows, err) : ROUX_TRIAL_FAILED;
}

/* Sets `why_streamed` if it cannot be done there. */
static bool perform_in_database(RouxProjection *self, RouxError **err)
{
    RouxPipeline *pipeline = self->pipeline;
    g_auto(RouxComposer) composer = roux_composer_make(pipeline);
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(GString) fits = g_string_new(NULL);
    compose(self, &composer, columns, fits);
    if (composer.lacking) {
        self->why_streamed = roux_pipeline_keep_take(
            pipeline, g_strdup_printf("%s has no SQL for it", pipeline->dialect->name));
        return true;
    }
    if (!roux_pipeline_enter_database(pipeline, err))
        return false;

    RouxLayerMark before = roux_pipeline_mark(pipeline);
    roux_composer_add_layers(&composer);
    RouxTrial trial =
        fits->len && !pipeline->account ? try_misfits(self, fits->str, err) : ROUX_TRIAL_NO_ROWS;
    if (trial == ROUX_TRIAL_SOME_PASS) {
        roux_monitor_notice(roux_run_monitor(pipeline->run),
                            "step %zu (%s) is streamed, since %s has no SQL for some of its values",
                            self->step->number, self->step->type->name, pipeline->dialect->name);
        roux_pipeline_return_to(pipeline, before);
        self->why_streamed = "";
    } else if (trial != ROUX_TRIAL_FAILED) {
        const char *tail =
            trial == ROUX_TRIAL_ALL_REJECTED ? g_string_prepend(fits, "WHERE ")->str : "";
        roux_pipeline_add_layer(pipeline, columns->str, tail, self->computes);
    }
    return trial != ROUX_TRIAL_FAILED;
}

bool roux_projection_perform(const RouxStep *step, RouxPipeline *pipeline, RouxError **err)
{
    return roux_projection_perform_with(step, step->type->project, NULL, pipeline, err);
}

bool roux_projection_perform_with(const RouxStep *step, RouxProjector project, void *context,
                                  RouxPipeline *pipeline, RouxError **err)
{
    g_autoptr(RouxProjection) self = bind(step, project, context, pipeline, err);
    if (!self)
        return false;
    /* Rows are not loaded only to be renamed, nor again once a step has had to stream them. */
    bool wants_sql = pipeline->in_database || (self->computes && !pipeline->has_streamed);
    if (wants_sql && !self->why_streamed && !perform_in_database(self, err))
        return false;
    const char *why_streamed = wants_sql ? self->why_streamed : NULL;
    if (why_streamed) {
        /* Leaving settles the types of all the columns. */
        roux_projection_free(g_steal_pointer(&self));
        if (!roux_pipeline_leave_database(pipeline, err) ||
            !(self = bind(step, project, context, pipeline, err)))
            return false;
    }
    roux_pipeline_tell(pipeline, why_streamed);
    roux_pipeline_take_schema(pipeline, roux_projection_schema(self));
    if (pipeline->stream && !pipeline->in_database)
        pipeline->stream = roux_projection_stream_take(g_steal_pointer(&self), pipeline->stream);
    return true;
}
