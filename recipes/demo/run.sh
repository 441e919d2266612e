#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
. ./cmd.sh
. ../steps/standard.sh

help_message="Usage: run.sh [options]

Every stage on the three-minute synthetic recording in data/. It needs no download.
$standard_help"
. conf/run.conf
. ../utils/parse_options.sh
(($# == 0)) || usage_error "unexpected argument $1; see --help"
. ./path.sh

run_stage 0 prepare ../../data "$(fingerprint ../../data)"
run_standard_stages
