import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RECIPES = Path(__file__).resolve().parents[2] / "recipes"
UTILS = RECIPES / "utils"
RUN = (sys.executable, UTILS / "run.py")

# `die` names the step at which the script kills itself, after that step has begun to write.
STAGED = f"""
set -euo pipefail
cd "$(dirname "$0")"
stage=0 stop_stage=100 force=false nj=1 size=1 die=""
. '{UTILS}/parse_options.sh'
. '{UTILS}/stages.sh'
step() {{ echo "$1"; [[ $die != "$1" ]] || kill -KILL $$; [[ $die != "fail-$1" ]]; }}
models() {{ once a step a; once b step b; }}
run_stage 0 step first
run_stage 1 models "$size"
run_stage 10 step last
"""


@pytest.fixture
def staged(shell, tmp_path):
    (tmp_path / "run.sh").write_text(STAGED)
    return lambda options="", status=0: shell("bash", "run.sh", *options.split(), status=status).stdout.split()


def test_a_rerun_skips_finished_stages_unless_forced(staged):
    assert staged("--stop-stage 1") == ["first", "a", "b"]
    assert staged() == ["last"]
    assert staged("--nj 4") == []
    assert staged("--stage=1 --force true") == ["a", "b", "last"]


@pytest.mark.parametrize(("how", "status"), [("b", -9), ("fail-b", 1)])
def test_a_stopped_run_resumes_at_the_step_that_did_not_finish(staged, how, status):
    assert staged(f"--die {how}", status) == ["first", "a", "b"]
    assert staged() == ["b", "last"]


def test_new_settings_repeat_their_stage_and_all_after_it(staged):
    staged()
    assert staged("--size 2 --stop-stage 1") == ["a", "b"]
    assert staged("--size 2") == ["last"]


def test_steps_that_finished_under_other_settings_are_not_reused(staged):
    staged()
    staged("--size 2 --die b", -9)
    assert staged() == ["a", "b", "last"]


def test_the_command_line_overrides_a_config_file(staged, tmp_path):
    (tmp_path / "my.conf").write_text("stage=1\nstop_stage=1\n")
    assert staged("--stop-stage 10 --config my.conf") == ["a", "b", "last"]


@pytest.mark.parametrize(
    "options",
    ["--nonsense 1", "--stage", "--stage one", "--nj 0", "--force yes", "--config no", "--stage 3 --stop-stage 1"],
)
def test_a_wrong_call_runs_nothing(staged, options):
    assert staged(options, status=2) == []


def test_each_job_has_its_number_its_log_and_a_shell(shell, tmp_path):
    shell(
        *RUN, "--mem", "4G", "-pe", "smp", "2", "JOB=1:3", "log/a.JOB.log", "echo", "part  JOB", "|", "tee", "out.JOB"
    )
    assert [(tmp_path / f"out.{n}").read_text() for n in (1, 2, 3)] == [f"part  {n}\n" for n in (1, 2, 3)]
    assert "\npart  2\n" in (tmp_path / "log" / "a.2.log").read_text()


def test_a_failed_job_fails_the_run_and_is_named(shell, tmp_path):
    job = ("echo", "said JOB", ";", "test", "JOB", "!=", "2")
    said = shell(*RUN, "--max-jobs-run", "1", "JOB=1:3", "a.JOB.log", *job, status=1).stderr
    assert said == "said 2\nrun.py: 1 / 3 failed, log is in a.2.log\n"
    assert "Ended (code 0)" in (tmp_path / "a.3.log").read_text()


@pytest.mark.parametrize("arguments", ["a.log", "JOB=2:1 a.JOB.log true", "JOB=1:2 a.log true"])
def test_jobs_that_make_no_sense_are_refused(shell, arguments):
    assert shell(*RUN, *arguments.split(), status=2).stderr.startswith("run.py: ")


def test_every_script_passes_shellcheck():
    program = shutil.which("shellcheck", path=Path(sys.executable).parent) or shutil.which("shellcheck")
    if not program:
        pytest.skip("needs shellcheck")
    done = subprocess.run([program, *RECIPES.glob("*/*.sh")], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
