import subprocess
import sys

A_PAGE_AND_A_JOB = """
import sys
from archesong.preloading import turn_to_import
from archesong.workspace import Jobs

with turn_to_import():
    job = Jobs().start("work", lambda progress: "archesong.lessons.pairs" in sys.modules)
    assert not job.wait(0.3) and "numpy" not in sys.modules
assert job.wait(120) and job.result
with turn_to_import():
    assert Jobs().start("more", lambda progress: None).wait(120)
"""


def test_a_job_waits_for_a_page_that_is_importing_and_after_that_nobody_waits():
    subprocess.run([sys.executable, "-c", A_PAGE_AND_A_JOB], check=True)
