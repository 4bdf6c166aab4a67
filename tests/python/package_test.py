"""The Python package against the command line. Usage: package_test.py PROGRAM [unittest's arguments]"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import zipfile
from pathlib import Path

import flopcast
import numpy
import pandas

PROGRAM = sys.argv.pop(1)
SCENARIOS = Path(__file__).resolve().parents[2] / "scenarios"
JOB = {"name": "Zürich", "cluster": {"gpu": "h100-sxm", "gpus": 64}, "model": "llama3-8b", "training": {"tokens": "100B"}}
# Hours of work.
ENDLESS = {"seed": range(1, 1000), "cluster.gpus": range(4096, 8192, 64), "model": ["llama3-405b"]}


def printed(*words, scenario=JOB):
    done = subprocess.run([PROGRAM, *map(str, words), "--format", "json"], input=json.dumps(scenario), capture_output=True, text=True)
    assert done.returncode in (0, 3), done.stderr
    return json.loads(done.stdout)


class Package(unittest.TestCase):
    def test_each_answer_is_the_command_lines(self):
        self.assertEqual(flopcast.simulate(JOB), printed("simulate", "-"))
        self.assertEqual(flopcast.simulate(JOB, {"cluster.gpus": 16}, exact=True), printed("simulate", "-", "--set", "cluster.gpus=16", "--exact"))
        self.assertEqual(flopcast.compare(JOB, {"cluster.fabric.transport": ["infiniband", "roce"]}),
                         printed("compare", "-", "--vary", "cluster.fabric.transport=infiniband,roce"))
        files = [SCENARIOS / "tcp-10g.json", SCENARIOS / "roce-100g.json"]
        self.assertEqual(flopcast.compare(files), printed("compare", *files))
        self.assertEqual(flopcast.sweep(JOB, {"cluster.gpus": [8, 16]}, columns=["step.mfu"]),
                         printed("sweep", "-", "--vary", "cluster.gpus=8,16", "--column", "step.mfu"))
        limits = {"plan.deadline_days": 10, "plan.gpu_types": ["h100-sxm"]}
        best = flopcast.plan(JOB, limits)
        self.assertEqual(best, printed("plan", "-", *(f"--set={key}={json.dumps(value)}" for key, value in limits.items())))
        self.assertEqual(flopcast.simulate(best["designs"][0]["scenario"])["run"]["days"]["p50"], best["designs"][0]["days_p50"])
        self.assertEqual(flopcast.__version__, best["flopcast_version"])

    def test_serving_renting_and_pools_are_too(self):
        for name in "chat-70b-four-gpus", "buy-or-rent-512-h100", "now-or-in-two-tranches":
            path = SCENARIOS / f"{name}.json"
            self.assertEqual(flopcast.simulate(str(path)), printed("simulate", path))

    def test_pandas_takes_the_rows(self):
        frame = pandas.DataFrame(flopcast.sweep(JOB, {"cluster.gpus": numpy.array([8, 16, 32]), "cluster.gpu": ("h100-sxm", "b200")})["rows"])
        self.assertEqual(len(frame), 6)
        self.assertEqual((frame["days_p50"].dtype.kind, frame["cluster.gpus"].dtype.kind), ("f", "i"))
        self.assertFalse(any(isinstance(cell, (dict, list)) for cell in frame.to_numpy().flat))
        self.assertEqual(frame.loc[frame["days_p50"].idxmin(), ["cluster.gpus", "cluster.gpu"]].tolist(), [32, "b200"])
        designs = pandas.DataFrame(flopcast.compare(JOB, {"cluster.gpus": [numpy.int64(8), 16]})["designs"])
        self.assertAlmostEqual(designs["chance_cheapest"].sum(), 1)

    def test_it_writes_the_report_and_the_workbook(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            flopcast.simulate(JOB, report=folder / "r.html", workbook=folder / "w.xlsx")
            self.assertIn("<h1>Zürich</h1>", (folder / "r.html").read_text(encoding="utf-8"))
            self.assertTrue(zipfile.is_zipfile(folder / "w.xlsx"))
            self.assertRaises(FileNotFoundError, flopcast.simulate, JOB, report=folder / "absent" / "r.html")

    def test_bad_input_names_its_cause(self):
        for call, message in [(lambda: flopcast.simulate({"cluster": {"gpu": "h100-sxn", "gpus": 8}}), r'^cluster\.gpu: .*"h100-sxm"'),
                              (lambda: flopcast.simulate(JOB, {"cluster.gpuz": 8}), r"^cluster\.gpuz: "),
                              (lambda: flopcast.simulate("absent.json"), "absent.json"),
                              (lambda: flopcast.simulate(7), "dict or the path"),
                              (lambda: flopcast.simulate(JOB, {"cluster.gpus": float("nan")}), "cluster.gpus"),
                              (lambda: flopcast.simulate({"cluster": object()}), "object"),
                              (lambda: flopcast.sweep(JOB, {"cluster.gpu": "b200"}), "list of values"),
                              (lambda: flopcast.sweep(JOB, {"cluster.gpus": []}), "no values"),
                              (lambda: flopcast.compare([]), "no scenario")]:
            with self.assertRaisesRegex(flopcast.InputError, message):
                call()
        self.assertTrue(issubclass(flopcast.InputError, ValueError))
        too_small = flopcast.simulate(JOB, {"model": "llama3-405b", "cluster.gpus": 8})
        self.assertEqual(too_small["findings"][0]["severity"], "error")

    def test_other_threads_run_and_ctrl_c_stops_it(self):
        # Were the GIL held, the thread could not send the signal, and this would run until CTest's limit.
        def interrupt():
            start = time.process_time()
            while time.process_time() < start + 0.5:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sender = threading.Thread(target=interrupt)
        sender.start()
        self.assertRaises(KeyboardInterrupt, flopcast.sweep, JOB, ENDLESS)
        sender.join()
        self.assertEqual(threading.active_count(), 1)
        self.assertEqual(flopcast.simulate(JOB)["name"], "Zürich")


if __name__ == "__main__":
    unittest.main()
