/* The start of a pipeline: the recipe's input. */
#ifndef ROUX_RECIPES_PREPARE_SOURCE_H
#define ROUX_RECIPES_PREPARE_SOURCE_H

#include "recipes/prepare/pipeline.h"

bool roux_pipeline_start(RouxPipeline *pipeline, const GArray *steps, RouxError **err);

#endif
