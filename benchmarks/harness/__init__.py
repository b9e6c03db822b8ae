"""What the benchmarks share: servers, measured processes and the printing of figures."""
