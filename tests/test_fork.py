import os
import subprocess
import sys

import pytest

# The alarm ends a child that hangs, so that a failure leaves no process behind.
SCRIPT = """
import os, signal, sys, facecore
box = facecore.find_faces(sys.argv[1])[0].box
for works in (False, True):
    if (child := os.fork()) == 0:
        signal.alarm(120)
        sys.exit(works and facecore.find_faces(sys.argv[1])[0].box != box)
    print(os.waitpid(child, 0)[1], facecore.find_faces(sys.argv[1])[0].box == box, flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows has no fork")
def test_a_forked_child_ends_whether_or_not_it_works_and_its_parent_carries_on(example_paths):
    run = subprocess.run([sys.executable, "-c", SCRIPT, example_paths[0]], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == ["0 True"] * 2
