#include "server/leaf/actions.h"

#include <float.h>
#include <sys/statvfs.h>

#include "base/monitor.h"
#include "base/mutex.h"
#include "connection/fleet.h"
#include "connectors/events/append.h"
#include "connectors/leaves/message.h"
#include "connectors/leaves/scatter.h"
#include "eventstore/query/plan_wire.h"
#include "eventstore/query/wire.h"
#include "eventstore/store/audit.h"
#include "eventstore/store/folder.h"
#include "eventstore/store/summary.h"
#include "recipes/events/retain.h"

enum { CLAIMS_KEPT = 10000, MAX_DEADLINE_MS = 3600000 };

struct RouxLeafStore {
    const RouxLeafSettings *settings;
    const char *url, *identity;
    char *id, *store_url;
    RouxAppender *appender;
    pthread_mutex_t mutex;
    json_t *claims, *older_claims; /* a key to the leaf that its batch goes to */
};

/* One request. */
typedef struct {
    RouxLeafStore *store;
    RouxLeafMessage request;
    const char *table;
    RouxMonitor monitor;
    json_t *head; /* of the answer */
    GString *bytes;
    bool names_itself; /* in its notices */
} Work;

struct RouxLeafAction {
    const char *name;
    bool (*act)(Work *, RouxError **);
};

RouxLeafStore *roux_leaf_store_new(const RouxLeafSettings *settings, const char *url,
                                   const char *identity)
{
    RouxLeafStore *self = g_new(RouxLeafStore, 1);
    g_autofree char *dir = g_canonicalize_filename(settings->dir, NULL);
    *self = (RouxLeafStore){settings,
                            url,
                            identity,
                            g_uuid_string_random(),
                            g_strconcat("events:", dir, NULL),
                            roux_appender_new(),
                            PTHREAD_MUTEX_INITIALIZER,
                            .claims = json_object()};
    return self;
}

void roux_leaf_store_free(RouxLeafStore *store)
{
    if (!store)
        return;
    roux_appender_free(store->appender);
    json_decref(store->claims);
    json_decref(store->older_claims);
    g_free(store->store_url);
    g_free(store->id);
    g_free(store);
}

static bool answer_take(Work *work, json_t *members)
{
    json_object_update_new(work->head, members);
    return true;
}

/* Reading */

/* To lack the table is no failure, and leaves it NULL. */
static bool open_table(const Work *work, RouxEventTable **table, RouxError **err)
{
    g_autoptr(RouxError) error = NULL;
    *table = roux_event_table_open(work->store->settings->dir, work->table, &error);
    return *table || error->code == ROUX_ERROR_NOT_FOUND ||
           roux_error_take(err, g_steal_pointer(&error));
}

static bool list_tables(Work *work, G_GNUC_UNUSED RouxError **err)
{
    g_auto(GStrv) names = roux_event_store_list(work->store->settings->dir);
    json_t *tables = json_array();
    for (char **name = names; *name; name++)
        json_array_append_new(tables, json_string(*name));
    return answer_take(work, json_pack("{so}", "tables", tables));
}

static bool describe(Work *work, RouxError **err)
{
    g_autoptr(RouxEventTable) table = NULL;
    answer_take(work, json_pack("{ss}", "leaf", work->store->id));
    if (!open_table(work, &table, err))
        return false;
    if (!table)
        return true;
    json_int_t n_rows = table->n_rows + table->n_lost_rows;
    json_t *fields = json_object();
    for (size_t i = 0; i < table->n_fields; i++)
        json_object_set_new(fields, table->fields[i].name, json_integer(table->fields[i].kinds));
    return answer_take(work, json_pack("{s{sI sI ss so}}", "part", "rows", n_rows, "bytes",
                                       (json_int_t)table->n_bytes, "version", table->version,
                                       "fields", fields));
}

static bool summarise(Work *work, RouxError **err)
{
    g_autoptr(RouxEventTable) table = NULL;
    if (!open_table(work, &table, err))
        return false;
    g_autoptr(RouxTableSummary) all =
        table ? roux_table_summarise(table, &work->monitor, err) : NULL;
    if (!all)
        return !table;
    json_t *fields = json_object(), *damage = json_array();
    for (size_t i = 0; i < table->n_fields; i++) {
        const RouxFieldSummary *field = &all->fields[i];
        json_object_set_new(fields, table->fields[i].name,
                            json_pack("{si si sI sI}", "kinds", (int)field->kinds, "encodings",
                                      (int)field->encodings, "values", (json_int_t)field->n_values,
                                      "bytes", (json_int_t)field->n_bytes));
    }
    for (size_t i = 0; i < all->damage->len; i++)
        json_array_append_new(damage, roux_leaf_text(all->damage->pdata[i]));
    return answer_take(
        work,
        json_pack("{sI sI sI sf sI sI so so}", "blocks", (json_int_t)all->n_blocks, "rows",
                  (json_int_t)all->n_rows, "lost_rows", (json_int_t)all->n_lost_rows, "events",
                  MIN(all->n_events, DBL_MAX), "min_time", (json_int_t)all->min_time, "max_time",
                  (json_int_t)all->max_time, "fields", fields, "damage", damage));
}

static const RouxEventTable no_rows = {.name = ""};

static int64_t deadline_ms_of(const Work *work)
{
    int64_t deadline_ms = roux_leaf_count(work->request.head, "deadline_ms");
    return CLAMP(deadline_ms, 1, MAX_DEADLINE_MS);
}

static bool scan(Work *work, RouxError **err)
{
    roux_monitor_start_timeout(&work->monitor, (double)deadline_ms_of(work) / 1000);
    g_autoptr(RouxEventTable) table = NULL;
    g_autoptr(RouxLoadedPlan) loaded =
        roux_plan_load(work->request.bytes, work->request.length, err);
    if (!loaded || !open_table(work, &table, err))
        return false;
    g_autoptr(RouxEventQuery) query =
        roux_event_query_new(table ? table : &no_rows, &loaded->plan, &work->monitor);
    return roux_event_query_save(query, work->bytes, err);
}

/* Its own rows come as the others' do, so that all are scanned at once and under one deadline. */
static bool aggregate(Work *work, RouxError **err)
{
    const RouxLeafMessage *request = &work->request;
    work->names_itself = false;
    const json_t *leaves = json_object_get(request->head, "leaves");
    if (json_array_size(leaves) > ROUX_MAX_LEAVES)
        return roux_error_set(err, ROUX_ERROR_LIMIT, "there are too many leaves");
    g_autoptr(RouxLoadedPlan) loaded = roux_plan_load(request->bytes, request->length, err);
    if (!loaded)
        return false;
    g_autoptr(GString) plan = g_string_new_len(request->bytes, (gssize)request->length);
    g_autoptr(RouxEventQuery) query = roux_event_query_new(&no_rows, &loaded->plan, &work->monitor);
    RouxScatter scatter = {work->store->settings->token,
                           work->table,
                           deadline_ms_of(work),
                           leaves,
                           plan,
                           &work->monitor};
    return roux_scatter(&scatter, query, err) && roux_event_query_save(query, work->bytes, err);
}

/* Writing */

static int64_t measure_room(const RouxLeafSettings *settings)
{
    struct statvfs disk;
    int64_t n_free =
        statvfs(settings->dir, &disk) == 0 ? (int64_t)(disk.f_bavail * disk.f_frsize) : 0;
    if (!settings->max_bytes)
        return n_free;
    int64_t n_allowed = settings->max_bytes;
    g_auto(GStrv) names = roux_event_store_list(settings->dir);
    for (char **name = names; *name; name++) {
        g_autoptr(RouxEventTable) table = roux_event_table_open(settings->dir, *name, NULL);
        n_allowed -= table ? (int64_t)table->n_bytes : 0;
    }
    return MIN(n_free, n_allowed);
}

/* With no blocks it only looks the key up. */
static RouxAppended add_batch(const Work *work, const GPtrArray *blocks, const GString *rejects,
                              RouxError **err)
{
    const json_t *head = work->request.head;
    RouxEventBatch batch = {.blocks = blocks,
                            .key = roux_options_text(head, "key", NULL),
                            .digest = (uint64_t)roux_options_integer(head, "digest", 0),
                            .rejects = rejects};
    return roux_events_append(work->store->appender,
                              &(RouxConnSettings){.url = work->store->store_url}, work->table,
                              &batch, err);
}

static bool offer(Work *work, RouxError **err)
{
    const RouxLeafSettings *settings = work->store->settings;
    g_autofree char *folder = roux_folder_path(settings->dir, work->table, NULL);
    g_autoptr(RouxError) error = NULL;
    RouxAppended outcome = folder && roux_folder_has_table(folder)
                               ? add_batch(work, NULL, NULL, &error)
                               : ROUX_APPEND_ADDED;
    if (outcome == ROUX_APPEND_BUSY)
        error->code = ROUX_ERROR_CONNECTION;
    if (outcome == ROUX_APPEND_FAILED || outcome == ROUX_APPEND_BUSY)
        return roux_error_take(err, g_steal_pointer(&error));
    return answer_take(work, json_pack("{sI sb}", "room", (json_int_t)measure_room(settings),
                                       "has_key", outcome != ROUX_APPEND_ADDED));
}

/* A claim need only last until its batch is stored, so it is not kept on the disk. */
static bool claim(Work *work, G_GNUC_UNUSED RouxError **err)
{
    RouxLeafStore *store = work->store;
    const char *key = roux_options_text(work->request.head, "key", "");
    const char *leaf = roux_options_text(work->request.head, "leaf", "");
    ROUX_HOLD_MUTEX(&store->mutex);
    leaf = roux_options_text(store->claims, key, roux_options_text(store->older_claims, key, leaf));
    answer_take(work, json_pack("{ss}", "leaf", leaf));
    json_object_set_new(store->claims, key, json_string(leaf));
    if (json_object_size(store->claims) >= CLAIMS_KEPT) {
        json_decref(store->older_claims);
        store->older_claims = store->claims;
        store->claims = json_object();
    }
    return true;
}

static bool append(Work *work, RouxError **err)
{
    RouxWire in = {work->request.bytes, work->request.length, NULL};
    size_t length;
    const char *bytes = roux_wire_get_bytes(&in, &length);
    g_autoptr(GString) rejects = g_string_new_len(bytes, (gssize)length);
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    while (in.n_left && !in.error) {
        bytes = roux_wire_get_bytes(&in, &length);
        GBytes *copy = g_bytes_new(bytes, length);
        g_ptr_array_add(blocks, copy);
        g_autoptr(RouxBlock) block = in.error ? NULL : roux_block_open(copy, &in.error);
        if (block)
            roux_block_audit(block, &in.error);
    }
    if (!roux_wire_finish(&in, err))
        return false;
    g_autoptr(RouxError) refusal = NULL;
    RouxAppended outcome = add_batch(work, blocks, rejects->len ? rejects : NULL, &refusal);
    return answer_take(work, json_pack("{si so*}", "outcome", (int)outcome, "refusal",
                                       refusal ? roux_leaf_error_write(refusal) : NULL));
}

static bool retain(Work *work, RouxError **err)
{
    const json_t *head = work->request.head;
    RouxEventPolicy policy = {
        .retention = {.retain_us = MAX(roux_options_integer(head, "retain_us", 0), 0),
                      .max_bytes = roux_leaf_count(head, "max_bytes"),
                      .thin_after_us = MAX(roux_options_integer(head, "thin_after_us", 0), 0),
                      .thin_rate = roux_leaf_count(head, "thin_rate")},
        .keep = roux_options_text(head, "keep", NULL)};
    if (!json_is_integer(json_object_get(head, "now_us")))
        return roux_error_set(err, ROUX_ERROR_USAGE, "the request has no time");
    RouxRetained outcome = {0};
    return roux_events_retain_here(work->store->settings->dir, work->table, policy,
                                   roux_options_integer(head, "now_us", 0), &work->monitor,
                                   &outcome, err) &&
           answer_take(work, json_pack("{sI sI sI}", "expired", (json_int_t)outcome.n_expired,
                                       "thinned", (json_int_t)outcome.n_thinned, "evicted",
                                       (json_int_t)outcome.n_evicted));
}

/* Requests */

const RouxLeafAction *roux_leaf_action_at(const char *path)
{
    static const RouxLeafAction actions[] = {
        {"tables", list_tables}, {"describe", describe},   {"summarise", summarise},
        {"scan", scan},          {"aggregate", aggregate}, {"offer", offer},
        {"claim", claim},        {"append", append},       {"retain", retain},
    };
    for (size_t i = 0; g_str_has_prefix(path, ROUX_LEAF_PATH) && i < G_N_ELEMENTS(actions); i++)
        if (g_str_equal(path + strlen(ROUX_LEAF_PATH), actions[i].name))
            return &actions[i];
    return NULL;
}

static void keep_notice(void *data, G_GNUC_UNUSED RouxSay kind, const char *text)
{
    Work *work = data;
    g_autofree char *notice = work->names_itself
                                  ? g_strdup_printf("leaf %s: %s", work->store->url, text)
                                  : g_strdup(text);
    ROUX_HOLD_MUTEX(&work->store->mutex);
    json_array_append_new(json_object_get(work->head, "notices"), roux_leaf_text(notice));
}

GString *roux_leaf_act(RouxLeafStore *store, const RouxLeafAction *action, const GString *body)
{
    g_autoptr(json_t) head = json_pack("{s[] ss}", "notices", "folder", store->identity);
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autoptr(RouxError) error = NULL;
    Work work = {store, .monitor = {.say = keep_notice, .data = &work}, head, bytes, true};
    if (roux_leaf_message_read(body, &work.request, &error)) {
        work.table = roux_options_text(work.request.head, "table", "");
        action->act(&work, &error);
        json_decref(work.request.head);
    }
    if (error)
        json_object_set_new(head, "error", roux_leaf_error_write(error));
    return roux_leaf_message_write(head, error ? NULL : bytes);
}
