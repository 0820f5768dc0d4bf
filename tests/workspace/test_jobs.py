import threading

import pytest

from archesong.errors import ArchesongError
from archesong.threads import limit_threads, thread_count
from archesong.workspace import Jobs
from archesong.workspace.jobs import FINISHED_JOBS_KEPT


def until_cancelled(started=None):
    def work(progress):
        while True:
            progress(0.25, "Turning")
            if started:
                started.set()
            threading.Event().wait(0.005)

    return work


def finished(job):
    assert job.wait(30)
    return job


def test_a_job_is_found_again_by_name_with_its_progress_and_can_be_cancelled():
    jobs, started = Jobs(), threading.Event()
    job = jobs.start("turn", until_cancelled(started))
    assert started.wait(30)
    assert jobs.start("turn", lambda progress: "a second one") is job is jobs.get("turn")
    assert (job.state, job.fraction, job.message) == ("running", 0.25, "Turning")
    job.cancel()
    assert finished(job).state == "cancelled"
    assert finished(jobs.start("turn", lambda progress: 7)).result == 7


def test_a_users_error_is_kept_and_a_bug_is_only_named(caplog):
    def refuse(progress):
        raise ArchesongError("one class only")

    jobs = Jobs()
    refused = finished(jobs.start("refused", refuse))
    broken = finished(jobs.start("broken", lambda progress: {}["/secret/path"]))
    assert (refused.state, str(refused.error)) == ("failed", "one class only")
    assert broken.state == "failed"
    assert "KeyError" in str(broken.error)
    assert "secret" not in str(broken.error)
    assert "/secret/path" in caplog.text


def test_jobs_take_turns_and_are_bounded():
    jobs = Jobs(max_running=3, turns=[threading.Semaphore(1)])
    started = threading.Event()
    first = jobs.start("first", until_cancelled(started))
    assert started.wait(30)
    second, third = (jobs.start(name, lambda progress: "ran") for name in ("second", "third"))
    with pytest.raises(ArchesongError, match="3 jobs"):
        jobs.start("fourth", lambda progress: "ran")
    third.cancel()
    assert (finished(third).state, third.result) == ("cancelled", None)
    assert second.running
    first.cancel()
    assert finished(second).result == "ran"


def test_a_job_keeps_to_its_threads():
    with limit_threads(2):
        assert finished(Jobs(threads=5).start("count", lambda progress: thread_count())).result == 5


def test_a_result_is_claimed_once():
    job = finished(Jobs().start("once", lambda progress: 1))
    assert [job.claim(), job.claim()] == [True, False]


def test_old_results_are_dropped():
    jobs = Jobs()
    for number in range(2 * FINISHED_JOBS_KEPT):
        finished(jobs.start(str(number), lambda progress: None))
    assert len(list(jobs)) == FINISHED_JOBS_KEPT + 1
    assert jobs.get("0") is None
