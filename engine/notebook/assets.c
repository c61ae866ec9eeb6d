#include "notebook/assets.h"

#include "base/embed.h"

ROUX_EMBED_TEXT(roux_page_style, ROUX_PAGE_STYLE_PATH);
ROUX_EMBED_TEXT(roux_chart_script, ROUX_CHART_SCRIPT_PATH);
