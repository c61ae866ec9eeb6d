#include "udf/wasm/texts.h"

#include "base/embed.h"

ROUX_EMBED_TEXT(roux_udf_header_text, ROUX_SOURCE_DIR "/sdk/roux_udf.h");
ROUX_EMBED_TEXT(roux_guest_abi_text, ROUX_SOURCE_DIR "/engine/udf/wasm/guest/abi.h");
ROUX_EMBED_TEXT(roux_guest_runtime_text, ROUX_SOURCE_DIR "/engine/udf/wasm/guest/runtime.h");
