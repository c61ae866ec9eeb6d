#include "eventstore/query/labels.h"

#include <string.h>

#include "eventstore/query/kernels.h"

enum { MAX_CODES_OF_INTEGERS = 1 << 14 };

struct RouxLabels {
    RouxLabeller labeller;
    RouxQueryStep *step;  /* may be NULL if there is a coder */
    RouxQueryStep *coder; /* may be NULL */
    uint32_t *by_code;
    uint32_t labels[ROUX_CHUNK_ROWS];
};

RouxLabels *roux_labels_bind_codes(RouxBinder *binder, RouxQueryStep *coder, RouxLabeller labeller)
{
    RouxLabels *self = roux_binder_alloc(binder, 1, sizeof *self);
    self->labeller = labeller;
    self->step = NULL;
    self->coder = coder;
    if (coder)
        self->by_code = memset(roux_binder_alloc(binder, coder->n_codes, sizeof(uint32_t)), 0xFF,
                               coder->n_codes * sizeof(uint32_t));
    return self;
}

RouxLabels *roux_labels_bind(RouxBinder *binder, RouxQueryStep *step, RouxLabeller labeller)
{
    size_t most = step->form == ROUX_FORM_TABLE ? SIZE_MAX : MAX_CODES_OF_INTEGERS;
    RouxQueryStep *coder = labeller.label_words ? NULL : roux_step_as_codes(binder, step, most);
    RouxLabels *self = roux_labels_bind_codes(binder, coder, labeller);
    self->step = coder || labeller.label_words ? step : roux_step_as_data(binder, step);
    return self;
}

static bool label_new_codes(RouxLabels *self, size_t n_rows, RouxError **err)
{
    const uint32_t *codes = self->coder->codes;
    RouxDatum values[ROUX_CHUNK_ROWS];
    uint32_t new_codes[ROUX_CHUNK_ROWS], labels[ROUX_CHUNK_ROWS];
    size_t n = 0;
    for (size_t i = 0; i < n_rows; i++) {
        if (self->by_code[codes[i]] != ROUX_NO_LABEL)
            continue;
        self->by_code[codes[i]] = 0; /* so that it is listed once */
        values[n] = self->step ? roux_step_entry(self->step, codes[i])
                               : roux_datum_i64(ROUX_DATUM_INTEGER, codes[i]);
        new_codes[n++] = codes[i];
    }
    if (n && !self->labeller.label_values(self->labeller.data, values, n, labels, err))
        return false;
    for (size_t i = 0; i < n; i++)
        self->by_code[new_codes[i]] = labels[i];
    return true;
}

const uint32_t *roux_labels_run(RouxLabels *self, const RouxPass *pass, RouxError **err)
{
    const RouxLabeller *labeller = &self->labeller;
    roux_step_run(self->coder ? self->coder : self->step, pass);
    if (!self->coder && labeller->label_words) {
        labeller->label_words(labeller->data, self->step, pass->n, self->labels);
        return self->labels;
    }
    if (!self->coder)
        return labeller->label_values(labeller->data, self->step->data, pass->n, self->labels, err)
                   ? self->labels
                   : NULL;
    for (bool has_unset;;) {
        roux_kernel_look_up_labels(pass->n, self->coder->codes, self->by_code, self->labels,
                                   &has_unset);
        if (!has_unset)
            return self->labels;
        if (!label_new_codes(self, pass->n, err))
            return NULL;
    }
}
