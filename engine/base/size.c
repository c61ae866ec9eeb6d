#include "base/size.h"

#include "base/number.h"

/* Zero for a text that is no size. */
static double parse_size(const char *text)
{
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1},      {"B", 1},        {"kB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
                 {"TB", 1e12}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
    double count = 0;
    const char *unit = roux_quantity_parse(text, &count);
    for (size_t i = 0; unit && i < G_N_ELEMENTS(units); i++)
        if (g_ascii_strcasecmp(unit, units[i].name) == 0)
            return count * units[i].bytes;
    return 0;
}

bool roux_size_from_json(const json_t *json, int64_t *n_bytes, RouxError **err)
{
    double bytes =
        json_is_string(json) ? parse_size(json_string_value(json)) : json_number_value(json);
    if (bytes >= 1 && bytes < 0x1p62) {
        *n_bytes = (int64_t)bytes;
        return true;
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "the value is not a size");
    return roux_error_hint(err, "Give a positive number of bytes, or a text such as \"500MB\".");
}
