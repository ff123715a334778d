#!/bin/sh
# Runs the embedding benchmark, and then the same score(order) on PyO3.
set -eu
: "${PYO3_PYTHON:?set it to a free-threaded CPython 3.14 that has a shared libpython}"
cd "$(dirname "$0")/.."

ask() { "$PYO3_PYTHON" -c "import sys, sysconfig; print($1)"; }
peer=benches/pyo3-peer

cargo build --release --manifest-path $peer/Cargo.toml --target-dir $peer/target
cargo bench --bench embedding
LD_LIBRARY_PATH=$(ask 'sysconfig.get_config_var("LIBDIR")') PYTHONHOME=$(ask sys.base_prefix) \
    $peer/target/release/pyo3-peer --bench
