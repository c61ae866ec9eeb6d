#include "eventstore/query/labels.h"

#include <string.h>

#include "eventstore/query/kernels.h"

enum { MAX_CODES_OF_INTEGERS = 1 << 14 };

struct RouxLabels {
    RouxLabeller labeller;
    RouxStep *step;  /* may be NULL if there is a coder */
    RouxStep *coder; /* may be NULL */
    uint32_t *by_code;
    uint32_t labels[ROUX_CHUNK_ROWS];
};

RouxLabels *roux_labels_bind_codes(RouxBinder *binder, RouxStep *coder, RouxLabeller labeller)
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

RouxLabels *roux_labels_bind(RouxBinder *binder, RouxStep *step, RouxLabeller labeller)
{
    size_t most = step->form == ROUX_FORM_TABLE ? SIZE_MAX : MAX_CODES_OF_INTEGERS;
    RouxStep *coder = labeller.label_words ? NULL : roux_step_as_codes(binder, step, most);
    RouxLabels *self = roux_labels_bind_codes(binder, coder, labeller);
    self->step = coder || labeller.label_words ? step : roux_step_as_data(binder, step);
    return self;
}

static bool label_codes(RouxLabels *self, const RouxPass *pass, RouxError **err)
{
    roux_step_run(self->coder, pass);
    const uint32_t *codes = self->coder->codes;
    bool has_unset;
    roux_kernel_look_up_labels(pass->n, codes, self->by_code, self->labels, &has_unset);
    for (size_t i = 0; has_unset && i < pass->n; i++) {
        if (self->labels[i] != ROUX_NO_LABEL)
            continue;
        uint32_t *label = &self->by_code[codes[i]];
        if (*label == ROUX_NO_LABEL &&
            !self->labeller.label_value(self->labeller.data,
                                        self->step ? roux_step_entry(self->step, codes[i])
                                                   : roux_datum_i64(ROUX_DATUM_INTEGER, codes[i]),
                                        label, err))
            return false;
        self->labels[i] = *label;
    }
    return true;
}

const uint32_t *roux_labels_run(RouxLabels *self, const RouxPass *pass, RouxError **err)
{
    const RouxLabeller *labeller = &self->labeller;
    if (self->coder)
        return label_codes(self, pass, err) ? self->labels : NULL;
    roux_step_run(self->step, pass);
    if (labeller->label_words)
        labeller->label_words(labeller->data, self->step, pass->n, self->labels);
    for (size_t i = 0; !labeller->label_words && i < pass->n; i++)
        if (!labeller->label_value(labeller->data, self->step->data[i], &self->labels[i], err))
            return NULL;
    return self->labels;
}
