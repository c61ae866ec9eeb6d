#include "eventstore/archive/move.h"

#include "eventstore/archive/load.h"
#include "eventstore/store/disk.h"
#include "eventstore/store/folder.h"
#include "eventstore/store/staging.h"
#include "sql/quote.h"

enum { MAX_ABANDONED_RANGES = 32 }; /* older ones were deleted many moves ago */

typedef struct {
    RouxEventWriter *writer;
    const RouxArchiveTarget *target;
    RouxArchiveHome home;
    json_t *archive; /* as it is to be committed; NULL until the first row comes */
    RouxDraft *waiting;
} Move;

static void move_clear(Move *move)
{
    const RouxLender *lender = &move->target->lender;
    if (move->home.conn)
        lender->give_back(lender->data, move->target->connection, move->home.conn, false);
    roux_schema_free(move->home.columns);
    json_decref(move->archive);
    roux_draft_free(move->waiting);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Move, move_clear)

/* Detached or not. NULL if there has been no move. */
static json_t *committed(const RouxEventWriter *writer)
{
    json_t *archive = json_object_get(writer->contents->state, ROUX_ARCHIVE_STATE);
    return json_is_object(archive) ? archive : NULL;
}

static void stage(RouxEventWriter *writer, json_t *archive)
{
    g_autoptr(json_t) state = json_pack("{sO}", ROUX_ARCHIVE_STATE, archive);
    roux_event_writer_set_state(writer, state);
}

static bool explain(const Move *move, RouxError **err)
{
    return roux_error_wrap(err, "no event is dropped, as archive \"%s\" cannot take them",
                           move->target->table);
}

/* The event table is locked meanwhile, so whoever adds events waits as long. */
static bool limit_waiting(const RouxArchiveHome *home, RouxError **err)
{
    const char *sql = home->conn->connector->impatient_sql;
    return !sql || roux_home_run_take(home, g_strdup(sql), err);
}

static bool visit(Move *move, RouxError **err)
{
    const RouxArchiveTarget *target = move->target;
    RouxConn *conn = target->lender.borrow(target->lender.data, target->connection, true,
                                           move->writer->monitor, err);
    move->home = (RouxArchiveHome){conn, .name = target->table};
    if (!conn || (target->is_impatient && !limit_waiting(&move->home, err)))
        return false;
    /* Unlike an output, these rows cannot be built again after a power cut. */
    const char *durable_sql = conn->connector->durable_sql;
    return (!durable_sql || roux_home_run_take(&move->home, g_strdup(durable_sql), err)) &&
           roux_home_look(&move->home, err);
}

/* The note */

static json_t *read_note(const RouxEventWriter *writer)
{
    g_autofree char *path = g_build_filename(writer->folder, ROUX_MOVE_FILE, NULL);
    return json_load_file(path, 0, NULL);
}

static bool write_note(const Move *move, bool is_first, RouxError **err)
{
    g_autofree char *path = g_build_filename(move->writer->folder, ROUX_MOVE_FILE, NULL);
    g_autoptr(json_t) note =
        json_pack("{sO sO sb}", "move_column", json_object_get(move->archive, "move_column"),
                  "last_move", json_object_get(move->archive, "last_move"), "is_first", is_first);
    g_autofree char *text = json_dumps(note, JSON_COMPACT);
    return roux_file_replace(path, text, err);
}

/* Starting */

static json_t *new_archive(const char *move_column)
{
    g_autofree char *fresh = g_strdup_printf("_roux_move_%08x", g_random_int());
    return json_pack("{ss si s[] s{}}", "move_column", move_column ? move_column : fresh,
                     "last_move", 0, "abandoned", "columns");
}

static bool refuse_stranger(const Move *move, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_REFUSED,
                   "the table is there, and was not made as the archive of \"%s\"",
                   move->writer->name);
    return roux_error_hint(err, "Name another table in option \"archive\".");
}

static bool refuse_missing(const json_t *known, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_NOT_FOUND,
                   "the table is not there, though earlier events went to \"%s\" of connection "
                   "\"%s\"",
                   roux_archive_text(known, "table"), roux_archive_text(known, "connection"));
    return roux_error_hint(
        err, "Restore or rename that table. To give those events up, apply a very long "
             "\"retain\" once without \"archive\".");
}

static bool identify(Move *move, const json_t *note, RouxError **err)
{
    const json_t *known = committed(move->writer);
    const char *noted = roux_archive_text(note, "move_column");
    if (known && roux_home_has_mark(&move->home, roux_archive_text(known, "move_column")))
        move->archive = json_deep_copy(known);
    else if (known && !roux_options_boolean(known, "is_detached", false))
        return move->home.exists ? refuse_stranger(move, err) : refuse_missing(known, err);
    else if (!move->home.exists)
        move->archive = new_archive(NULL);
    else if (roux_options_boolean(note, "is_first", false) &&
             roux_home_has_mark(&move->home, noted))
        move->archive = new_archive(noted);
    else
        return refuse_stranger(move, err);
    json_object_del(move->archive, "is_detached");
    json_object_set_new(move->archive, "connection", json_string(move->target->connection));
    json_object_set_new(move->archive, "table", json_string(move->target->table));
    return true;
}

static bool check_not_ahead(const Move *move, int64_t last_begun, RouxError **err)
{
    g_autoptr(GString) later = g_string_new(NULL);
    roux_sql_name(later, move->home.conn->dialect, roux_archive_text(move->archive, "move_column"));
    g_string_append_printf(later, " > %" G_GINT64_FORMAT, last_begun);
    bool is_ahead = false;
    if (!roux_home_has_row(&move->home, later->str, &is_ahead, err))
        return false;
    if (!is_ahead)
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED,
                   "it has rows that another copy of \"%s\" has moved, as after a restore",
                   move->writer->name);
    return roux_error_hint(err, "To go on from this copy, set aside and delete the rows where %s.",
                           later->str);
}

static bool abandon(Move *move, int64_t first, int64_t last, RouxError **err)
{
    json_t *ranges = json_object_get(move->archive, "abandoned");
    json_array_append_new(ranges, json_pack("[II]", (json_int_t)first, (json_int_t)last));
    GString *sql = g_string_new(NULL);
    roux_sql_append(sql, move->home.conn->dialect, "DELETE FROM %I WHERE ", move->home.name);
    roux_archive_abandoned(sql, move->home.conn->dialect, move->archive);
    if (json_array_size(ranges) > MAX_ABANDONED_RANGES)
        json_array_remove(ranges, 0);
    return roux_home_run_take(&move->home, g_string_free(sql, false), err);
}

static bool start(Move *move, RouxError **err)
{
    g_autoptr(json_t) note = read_note(move->writer);
    if (!visit(move, err) || !identify(move, note, err))
        return false;
    const char *move_column = roux_archive_text(move->archive, "move_column");
    int64_t last_done = roux_options_integer(move->archive, "last_move", 0), last_begun = last_done;
    if (g_str_equal(move_column, roux_archive_text(note, "move_column")))
        last_begun = MAX(last_done, roux_options_integer(note, "last_move", 0));
    if (!move->home.exists)
        move->home.columns = roux_home_first_columns(move_column);
    else if (!check_not_ahead(move, last_begun, err) ||
             (last_done == 0 && !roux_home_index(&move->home, move_column, err)) ||
             (last_begun > last_done && !abandon(move, last_done + 1, last_begun, err)))
        return false;
    json_object_set_new(move->archive, "last_move", json_integer(last_begun + 1));
    return write_note(move, last_done == 0, err);
}

/* Moving */

static bool flush(Move *move, RouxError **err)
{
    if (!roux_draft_rows(move->waiting))
        return true;
    g_autoptr(RouxStoredBlock) block = roux_stored_from_draft(move->waiting, err);
    return (block && (move->archive || start(move, err)) &&
            roux_archive_load(&move->home, move->archive, block->opened, err)) ||
           explain(move, err);
}

/* Small blocks are gathered, as each statement costs a warehouse much. */
static bool take_rows(void *data, const RouxEventTable *table, size_t index, const uint8_t *leaving,
                      RouxError **err)
{
    Move *move = data;
    const RouxBlock *block = roux_event_table_block(table, index, err);
    if (!block || !roux_block_verify(block, err)) {
        g_autofree char *name = roux_event_table_block_name(table, index);
        roux_error_hint(err, ROUX_REPAIR_HINT, table->name);
        return roux_error_wrap(err, "%s cannot be archived", name);
    }
    bool has_room = !roux_draft_is_full(move->waiting) &&
                    roux_draft_rows(move->waiting) + block->n_rows <= ROUX_BLOCK_ROWS;
    return (has_room || flush(move, err)) &&
           roux_draft_copy(move->waiting, block, leaving, NULL, err);
}

bool roux_archive_agrees(const json_t *state, const RouxArchiveTarget *target)
{
    const json_t *known = json_object_get(state, ROUX_ARCHIVE_STATE);
    bool is_detached = roux_options_boolean(known, "is_detached", false);
    if (!json_is_object(known))
        return true;
    if (is_detached || !target->table)
        return is_detached && !target->table;
    return g_str_equal(roux_archive_text(known, "connection"), target->connection) &&
           g_str_equal(roux_archive_text(known, "table"), target->table);
}

/* Attaching or detaching changes which events a query sees, and so the table's version. */
static void restage(RouxEventWriter *writer, json_t *archive)
{
    stage(writer, archive);
    roux_contents_advance(writer->contents, json_object_size(archive));
}

static void detach(RouxEventWriter *writer)
{
    g_autoptr(json_t) archive = json_deep_copy(committed(writer));
    if (!archive || roux_options_boolean(archive, "is_detached", false))
        return;
    roux_monitor_notice(writer->monitor,
                        "\"%s\" has no option \"archive\" now, so queries leave out the events in "
                        "\"%s\"",
                        writer->name, roux_archive_text(archive, "table"));
    json_object_set_new(archive, "is_detached", json_true());
    restage(writer, archive);
}

/* With nothing to move, the option may still have come back, or name the table's new place. */
static bool follow_option(Move *move, RouxError **err)
{
    if (roux_archive_agrees(move->writer->contents->state, move->target))
        return true;
    if (!visit(move, err) || !identify(move, NULL, err))
        return roux_error_wrap(err, "archive \"%s\"", move->target->table);
    if (move->home.exists)
        restage(move->writer, move->archive);
    return true;
}

bool roux_archive_retain(RouxEventWriter *writer, const RouxArchiveTarget *target,
                         const RouxRetention *retention, RouxRetained *outcome, RouxError **err)
{
    if (!target->table) {
        detach(writer);
        return roux_retention_apply(writer, retention, outcome, err);
    }
    g_auto(Move) move = {writer, target, .waiting = roux_draft_new()};
    RouxRetention moving = *retention;
    moving.take = take_rows;
    moving.taker = &move;
    if (!roux_retention_apply(writer, &moving, outcome, err) || !flush(&move, err))
        return false;
    if (!move.archive)
        return follow_option(&move, err);
    stage(writer, move.archive);
    return true;
}

bool roux_archive_forget(RouxEventWriter *writer, const RouxArchiveTarget *target, RouxError **err)
{
    const json_t *known = committed(writer);
    g_auto(Move) move = {writer, .target = target};
    if (!known)
        return true;
    if (target->table && !visit(&move, err))
        return roux_error_wrap(err, "archive \"%s\"", target->table);
    if (roux_home_has_mark(&move.home, roux_archive_text(known, "move_column"))) {
        roux_error_set(err, ROUX_ERROR_REFUSED,
                       "\"%s\" cannot start over while archive \"%s\" holds its older events",
                       writer->name, target->table);
        return roux_error_hint(err, "They would be counted twice. Rename or drop that table first, "
                                    "or name another in option \"archive\".");
    }
    /* With the note, the old archive could pass for a first move that was never committed. */
    g_autofree char *path = g_build_filename(writer->folder, ROUX_MOVE_FILE, NULL);
    remove(path);
    stage(writer, json_null());
    return true;
}
