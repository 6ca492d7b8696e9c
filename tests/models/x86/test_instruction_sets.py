import os
import subprocess
import sys
from pathlib import Path

import pytest

from picsom.models.x86 import cpu_has


@pytest.mark.parametrize("features", [("avx2", "fma"), ("avx2", "fma", "avxvnni")], ids=["avx2", "avxvnni"])
def test_the_kernels_of_narrower_instruction_sets_pass_too(features):
    if not cpu_has(*features):
        pytest.skip("this CPU cannot run them")
    narrower = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ",".join(f"+{name}" for name in features)}
    script = (
        "import sys, pytest, picsom.models.x86.tile as tile;"
        f"assert (tile.COLUMNS, tile.VNNI) == (16, {'avxvnni' in features}); sys.exit(pytest.main())"
    )
    tests = Path(__file__).with_name("test_product.py")
    subprocess.run([sys.executable, "-c", script, tests], env=os.environ | narrower, check=True)
