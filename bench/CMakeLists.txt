# scan-bench, which uses the public API only.
