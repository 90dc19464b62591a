"""Runs the action's scripts as a runner does. The tool comes from PATH."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).parent
CHECKOUT = SCRIPTS.parent.parent
INPUTS = {"adapter": "", "driver": "", "seeds": "", "baseline": "", "strict": "false", "args": ""}


class ActionTest(unittest.TestCase):
    """Each test has a job's folder of its own."""

    def setUp(self) -> None:
        """Makes the folder."""
        self.job = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.action = CHECKOUT

    def step(self, script: str = "run", **inputs: str) -> subprocess.CompletedProcess[str]:
        """Runs a script, and keeps its outputs."""
        outputs = self.job / "outputs"
        outputs.write_text("")
        environment = {
            "PATH": os.environ["PATH"],
            "RUNNER_TEMP": str(self.job),
            "RUNNER_OS": "Linux",
            "RUNNER_ARCH": "X64",
            "GITHUB_ACTION_PATH": str(self.action),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_PATH": str(self.job / "path"),
            "GITHUB_STEP_SUMMARY": str(self.job / "summary.md"),
        } | {f"INPUT_{name.upper()}": value for name, value in (INPUTS | inputs).items()}
        run = subprocess.run(
            [SCRIPTS / script], cwd=self.job, env=environment, capture_output=True, text=True
        )
        self.outputs = dict(line.split("=", 1) for line in outputs.read_text().splitlines())
        return run

    def test_the_tool_goes_on_the_path_under_a_digest_of_its_source(self) -> None:
        """The key ends in a hash."""
        self.assertEqual(self.step("locate").returncode, 0)
        self.assertRegex(self.outputs["key"], r"^inbox-conformance-Linux-X64-[0-9a-f]{40,}$")
        self.assertEqual((self.job / "path").read_text(), f"{self.outputs['root']}/bin\n")

    def test_the_digest_follows_any_source_in_a_subfolder_of_a_repository(self) -> None:
        """What a build leaves there does not count."""
        subprocess.run(["git", "init", "--quiet", self.job], check=True)
        self.action = self.job / "vendor" / "the inbox"
        keys = []
        for file in ["Cargo.toml", "oracle/src/lib.rs", "target/debug/tool"]:
            (self.action / file).parent.mkdir(parents=True)
            (self.action / file).write_text(file)
            self.assertEqual(self.step("locate").returncode, 0)
            keys.append(self.outputs["key"])
        self.assertNotEqual(keys[0], keys[1])
        self.assertEqual(keys[1], keys[2])

    def test_a_pass_writes_the_scorecard_and_expands_nothing(self) -> None:
        """The adapter's name would run a command if a shell read it."""
        name = "my $(touch expanded) *"
        (self.job / name).symlink_to(shutil.which("inbox-reference"))
        run = self.step(
            adapter=f'"./{name}"\r\n', args="--filter\nwake-expiry-local", strict="true"
        )
        self.assertEqual((run.returncode, self.outputs["verdict"]), (0, "pass"), run.stdout)
        self.assertIn("WAKE-3", (self.job / "summary.md").read_text())
        self.assertFalse((self.job / "expanded").exists())

    def test_a_driver_is_judged_as_one(self) -> None:
        """As an adapter it would never say `ready`."""
        driver = f"python3 '{CHECKOUT}/evidence/races/driver.py'"
        run = self.step(driver=driver, args="--filter mail-burst --reply-timeout 60s")
        self.assertEqual((run.returncode, self.outputs["verdict"]), (0, "pass"), run.stdout)

    def test_a_failing_seed_leaves_its_page_and_its_shrunk_scenario(self) -> None:
        """The step fails, and still has its outputs."""
        run = self.step(
            adapter="inbox-specimen says-not-queued-to-an-idle-session",
            seeds="0..50",
            args="--fail-fast",
        )
        self.assertEqual((run.returncode, self.outputs["verdict"]), (1, "fail"), run.stdout)
        self.assertEqual(
            {it.suffix for it in Path(self.outputs["reports"]).iterdir()}, {".html", ".yaml"}
        )
        self.assertRegex(run.stdout, r"(?s)\A::stop-commands::(\w+)\n.*FAIL.*\n::\1::\n\Z")

    def test_a_bad_input_is_no_pass(self) -> None:
        """Each is refused with its cause."""
        for inputs, cause in [
            ({"adapter": " \n"}, "'adapter' is empty"),
            ({"adapter": "a", "driver": "b"}, "not both"),
            ({"driver": "./absent"}, "cannot start `./absent`"),
            ({"adapter": "python3 'adapter.py"}, "not closed"),
            ({"adapter": "inbox-reference", "strict": "yes"}, "true or false"),
            ({"adapter": "inbox-reference", "baseline": "missing.yaml"}, "missing.yaml"),
        ]:
            with self.subTest(cause):
                run = self.step(**inputs)
                self.assertEqual((run.returncode, self.outputs["verdict"]), (2, "none"))
                self.assertIn(cause, run.stdout)
