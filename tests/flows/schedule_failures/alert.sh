#!/bin/sh
printf '%s\n' "$@" >arguments.txt
cat >>alerts.jsonl
