"""The transformer in 8-bit integers, for x86 CPUs with AVX2 or AVX-512."""


def cpu_has(*features: str) -> bool:
    """Asks what numba compiles for, which its settings can make less than what the CPU has."""
    from numba.core.registry import cpu_target

    _triple, _name, present = cpu_target.target_context.codegen().magic_tuple()
    return {f"+{feature}" for feature in features} <= set(present.split(","))
