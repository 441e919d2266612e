import re


def test_the_demo_goes_through_every_stage_and_then_has_nothing_to_do(recipes, shell):
    demo = recipes / "demo"
    shell(demo / "run.sh", "--stop-stage", "1")
    assert not re.search(r"[.?]$", (demo / "exp/ali/test/bare.ctm").read_text(), re.MULTILINE)
    assert not (demo / "exp/prosody").exists()

    options = ("--methods", "pause helm", "--topic-methods", "bayes", "--nj", "2")
    shell(demo / "run.sh", *options)
    results = (demo / "RESULTS.md").read_text()
    rows = {cells[0]: cells for line in results.splitlines() if (cells := line.strip("| ").split(" | "))}
    assert float(rows["pause (baseline)"][3]) > 80
    assert float(rows["helm"][3]) > 45  # cutting after every word scores 19
    assert re.search(r"\| bayes \| given \| 0\.0[0-6]\d \|.* 3 \|", results)
    assert str(recipes) not in results
    assert shell(demo / "run.sh", *options).stderr.count("already done") == 7
