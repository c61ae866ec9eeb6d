#include "server/unpack.h"

#include <semaphore.h>
#include <sys/resource.h>
#include <unistd.h>
#include <xxhash.h>
#include <zlib.h>

#include "base/json_text.h"
#include "base/monitor.h"
#include "eventstore/intake/intake.h"
#include "eventstore/intake/otlp.h"

#define ORIGIN "request"

enum { MAX_THREADS = 4, NICENESS = 10, GZIP_WINDOW_BITS = MAX_WBITS + 16, STEP_BYTES = 256 << 10 };

struct RouxUnpackers {
    sem_t turns;
};

typedef struct {
    const GString *body;
    RouxLoad *load;
    RouxError *error;
} Task;

void roux_load_clear(RouxLoad *load)
{
    g_clear_pointer(&load->blocks, g_ptr_array_unref);
    g_clear_pointer(&load->reasons, json_decref);
    g_clear_pointer(&load->notices, json_decref);
    roux_string_free(load->rejects);
}

static bool unzip(const GString *zipped, GString *text, RouxLoad *load, RouxError **err)
{
    const size_t most = (size_t)ROUX_MAX_BATCH_MB << 20;
    z_stream stream = {.next_in = (Bytef *)zipped->str, .avail_in = (uInt)zipped->len};
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
    while (status == Z_OK && text->len <= most) {
        stream.next_out = (Bytef *)g_string_set_size(text, text->len + STEP_BYTES)->str;
        stream.next_out += text->len - STEP_BYTES;
        stream.avail_out = STEP_BYTES;
        status = inflate(&stream, Z_NO_FLUSH);
        g_string_truncate(text, text->len - stream.avail_out);
        if (status == Z_STREAM_END && stream.avail_in) /* another member follows */
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);
    load->is_too_large = text->len > most;
    if (!load->is_too_large)
        return status == Z_STREAM_END ||
               roux_error_set(err, ROUX_ERROR_DATA, "the body's gzip data is damaged or cut short");
    roux_error_set(err, ROUX_ERROR_LIMIT, "the request is too large once it is unzipped");
    return roux_error_hint(err, "Send at most %d MiB at a time.", ROUX_MAX_BATCH_MB);
}

static void keep_reason(void *reasons, G_GNUC_UNUSED RouxSay kind, const char *complaint)
{
    json_array_append_new(reasons, roux_json_text(complaint + strlen(ORIGIN ", ")));
}

static void keep_notice(void *notices, G_GNUC_UNUSED RouxSay kind, const char *text)
{
    json_array_append_new(notices, json_string(text));
}

static bool pack_lines(const GString *text, RouxIntakeRules rules, RouxLoad *load, RouxError **err)
{
    if (g_str_has_prefix(text->str, "\x1f\x8b")) {
        roux_error_set(err, ROUX_ERROR_DATA, "the body is zipped");
        return roux_error_hint(err, "Send the header \"Content-Encoding: gzip\".");
    }
    RouxMonitor monitor = {.say = keep_reason, .data = load->reasons};
    g_autoptr(RouxIntake) intake =
        roux_intake_new_gathering(load->blocks, load->rejects, rules, &monitor);
    roux_intake_refuse_documents(intake);
    roux_intake_begin(intake, (RouxOrigin){.name = ORIGIN});
    bool lacks_end = text->len && text->str[text->len - 1] != '\n';
    if (!roux_intake_push(intake, text->str, text->len, err) ||
        !roux_intake_push(intake, "\n", lacks_end, err) || !roux_intake_flush(intake, err))
        return false;
    load->counts = roux_intake_counts(intake);
    monitor = (RouxMonitor){.say = keep_notice, .data = load->notices};
    roux_intake_sum_up(intake, "?time=");
    return true;
}

static bool pack_logs(const GString *text, RouxIntakeRules rules, RouxLoad *load, RouxError **err)
{
    RouxPacker *packer = roux_packer_new(rules);
    RouxHaul *haul = roux_packer_haul(packer);
    roux_packer_begin(packer, ORIGIN);
    bool is_packed = !text->len || roux_otlp_pack_logs(packer, text->str, text->len, err);
    roux_packer_seal(packer);
    if (is_packed && haul->failure)
        is_packed = roux_error_take(err, g_steal_pointer(&haul->failure));
    for (size_t i = 0; i < haul->blocks->len; i++)
        g_ptr_array_add(load->blocks, g_bytes_ref(haul->blocks->pdata[i]));
    for (size_t i = 0; i < haul->complaints->len; i++) {
        const char *numbered = (const char *)haul->complaints->pdata[i] + strlen(ORIGIN ", line ");
        g_autofree char *complaint = g_strconcat(ORIGIN ", record ", numbered, NULL);
        keep_reason(load->reasons, ROUX_SAY_NOTICE, complaint);
    }
    load->counts = haul->counts;
    roux_packer_free(packer);
    return is_packed;
}

static bool unpack(const GString *body, RouxLoad *load, RouxError **err)
{
    g_autoptr(GString) unzipped = g_string_new(NULL);
    if (load->is_zipped && !unzip(body, unzipped, load, err))
        return false;
    const GString *text = load->is_zipped ? unzipped : body;
    load->digest = XXH3_64bits(text->str, text->len);
    RouxIntakeRules rules = {load->time_field, .has_clock = true, .now_us = load->now_us};
    return (load->is_otlp ? pack_logs : pack_lines)(text, rules, load, err);
}

/* It has a thread of its own, since a thread cannot take its priority back. */
static void *run_task(void *data)
{
    Task *task = data;
    /* On Linux it is this thread's alone, and that of those which it starts. */
    setpriority(PRIO_PROCESS, (id_t)gettid(), NICENESS);
    unpack(task->body, task->load, &task->error);
    return NULL;
}

RouxUnpackers *roux_unpackers_new(void)
{
    RouxUnpackers *self = g_new(RouxUnpackers, 1);
    sem_init(&self->turns, false, MIN(g_get_num_processors(), MAX_THREADS));
    return self;
}

void roux_unpackers_free(RouxUnpackers *self)
{
    sem_destroy(&self->turns);
    g_free(self);
}

bool roux_unpack(RouxUnpackers *self, const GString *body, RouxLoad *load, RouxError **err)
{
    load->blocks = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    load->rejects = g_string_new(NULL);
    load->reasons = json_array();
    load->notices = json_array();
    Task task = {body, load, NULL};
    TEMP_FAILURE_RETRY(sem_wait(&self->turns));
    g_thread_join(g_thread_new("unpack", run_task, &task));
    sem_post(&self->turns);
    return !task.error || roux_error_take(err, task.error);
}
