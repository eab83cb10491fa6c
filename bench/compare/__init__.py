"""ringscan's benchmarks and the comparison with its peers. Start them with bench/compare/run."""
