import subprocess

import pytest

from tests.e2e.hosts.running import SCRIPT, Rig
from tests.support import cache_folder, require


@pytest.fixture
def rig(tmp_path):
    require("bash", "unshare", "nsenter", "ip")
    install = cache_folder()
    if not (install / "agents" / "bin" / "opencode").exists():
        pytest.skip(f"needs the hosts: bash {SCRIPT} install {install}")
    if subprocess.run(["unshare", "-n", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make a network namespace")
    running = Rig(tmp_path, install.resolve())
    try:
        running.start("model", "up")
        running.wait(lambda: (tmp_path / "model.pid").exists() and running.lines("model.pid"))
        yield running
    finally:
        for name in reversed(list(running.processes)):
            running.stop(name)
