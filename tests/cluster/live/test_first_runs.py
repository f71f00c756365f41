"""What tronc compiles runs to its end."""

from emitted import job, write_jobs


def test_a_job_runs_to_success(live):
    write_jobs(live, {"report": job({"command": "echo $TRON_JOB_NAME >>/out/ran"})})
    live.apply(live.compile("job"))
    assert live.outcomes("jobs") == ["Succeeded"]
    assert live.lines("ran") == ["report"]


def test_a_workflow_runs_each_step_once(live):
    live.stand_in("record", 'echo "$1" >>/out/ran')
    actions = {
        "extract": {"command": "record extract", "retries": 1},
        "load": {"command": "record load", "requires": ["extract"]},
    }
    write_jobs(live, {"etl": job(actions=actions)})
    live.apply(live.compile("workflow", "--service-accounts"))
    assert live.outcomes("workflows") == ["Succeeded"]
    assert live.lines("ran") == ["extract", "load"]
