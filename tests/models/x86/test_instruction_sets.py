import os
import subprocess
import sys
from pathlib import Path

import pytest

from picsom.models.x86 import cpu_has


@pytest.mark.skipif(not cpu_has("avx512vnni"), reason="the other tests already run the AVX2 kernel")
def test_the_avx2_kernel_passes_on_a_cpu_that_would_use_vnni():
    haswell = os.environ | {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    script = "import sys, pytest, picsom.models.x86.tile as tile; sys.exit(tile.VNNI or pytest.main())"
    tests = Path(__file__).with_name("test_product.py")
    subprocess.run([sys.executable, "-c", script, tests], env=haswell, check=True)
