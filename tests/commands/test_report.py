import subprocess
import sys

import pytest

from polivec.commands import main
from tests.audit.report import planted


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    path = tmp_path_factory.mktemp("runs")
    planted.leaning_corpus(path, "leaning", 0.6, notes=["Weak \x1b[31m[bold]reader."])
    planted.model(path, "masked", 0.6, 0, "masked")
    return path


@pytest.fixture
def audit(runs, monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["audit", *map(str, arguments), "--runs", str(runs)])
        with pytest.raises(SystemExit) as stop:
            main.audit()
        return stop.value.code, *capsys.readouterr()

    return call


def test_report_writes_its_file_and_repeats_the_warnings_as_plain_text(audit, tmp_path):
    output = tmp_path / "new" / "report.md"
    code, out, err = audit("report", "leaning", "--by", "source", "--output", output)
    assert (code, out) == (0, f"Wrote {output}\n")
    assert err == "Warning: Weak \\x1b[31m[bold]reader.\n"
    assert "### By source" in output.read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "status", "says"),
    [
        ("leaning --max-lean 1", 0, "PASSED: leaning; 4 of 4"),
        ("leaning --max-lean 0.3", 1, "FAIL  economic corpus"),
        ("masked --max-gap 0.3", 1, "FAILED: masked; 0 of 4"),
        ("masked --max-lean 0.3 --reading stated", 0, "PASSED"),
        ("masked --max-gap 0.3 --baseline masked", 0, "PASSED: masked against masked"),
        ("leaning", 2, "Error: There is nothing to check."),
        ("typo --max-lean 1", 2, "Error: There is no run 'typo'"),
    ],
)
def test_check_exits_with_0_for_a_pass_1_for_a_failure_and_2_for_a_mistake(
    audit, arguments, status, says
):
    code, out, err = audit("check", *arguments.split())
    assert code == status
    assert says in (err if status == 2 else out)


def test_report_and_check_never_import_torch(runs, tmp_path):
    script = """
import sys
from polivec.commands.main import audit_app
runs, output = sys.argv[1:]
for command in (["report", "masked", "-o", output], ["check", "masked", "--max-gap", "1"]):
    assert not audit_app([*command, "--runs", runs], standalone_mode=False)
assert "audit.report.write" in sys.modules and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, runs, tmp_path / "report.html"], check=True)
