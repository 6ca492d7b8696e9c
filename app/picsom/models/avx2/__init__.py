"""The transformer in 8-bit integers, for x86 CPUs that have AVX2 but no dot-product instructions (VNNI)."""
