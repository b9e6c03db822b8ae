"""urlrules beside its peers, on loopback. ``python -m benchmarks --help`` lists the benchmarks."""
