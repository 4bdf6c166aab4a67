"""Reads deploy's files as their users' tools do. Usage: order_test.py PROGRAM [unittest's arguments]"""

import csv
import getpass
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path

import yaml

PROGRAM = sys.argv.pop(1)
HOSTILE = '=cmd|"x"\n---\nkind: Evil # $(id) `id` <b>é'
MIXED = {
    "name": HOSTILE,
    "cluster": {"gpu": "h100-sxm", "gpus": 512, "host_names": "gpu{node:001}"},
    "pools": [{"name": "Old A100s", "gpu": "a100-sxm-80gb", "gpus": 36, "age_months": 30}],
    "reliability": {"spare_nodes": 2},
    "demand": {"teams": [{"name": HOSTILE, "quota_gpus": 300, "borrow_gpus": 100}, {"name": "no", "quota_gpus": 48},
                         {"name": "no!"}, {"name": "研究"}, {"name": "1e3"}]},
}
RACKS = {"cluster": {"gpu": "gb200", "gpus": 288, "host_names": "r{rack:1}-t{slot:01}"}}
PLANES = {"cluster": {"gpu": "b300", "gpus": 2048, "fabric": {"transport": "spectrum-x", "planes": 4}}}
TOP_OF_RACK = {"cluster": {"gpu": "mi300x", "gpus": 256, "storage": "nfs", "facility": {"rack_kw": 45},
                           "fabric": {"transport": "roce", "rail_optimized": False, "switch_ports": 64}}}
REACH_M = {"copper": 3, "multimode": 50, "single-mode": 500, "twisted-pair": 100}
LABEL = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")


class Order(unittest.TestCase):
    def flopcast(self, *words, status=0):
        done = subprocess.run([PROGRAM, *words, "--format", "json"], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return json.loads(done.stdout) if status != 2 else done.stderr

    def deploy(self, scenario, *words):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        (self.folder / "s.json").write_text(json.dumps(scenario))
        return self.flopcast("deploy", "s.json", "--output", ".", *words)

    def rows(self, name):
        with open(self.folder / name, newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))


class Parts(Order):
    def test_the_cable_list_is_the_bill(self):
        for scenario in MIXED, RACKS, PLANES, TOP_OF_RACK:
            self.deploy(scenario)
            cables, racked = self.rows("cables.csv"), {row["device"]: row for row in self.rows("racks.csv")}
            bill = Counter()
            for row in self.rows("bom.csv"):
                bill[row["item"]] += float(row["quantity"])
            for key in "port", "label":
                ends = Counter((cable[end], cable[f"{end}_{key}"]) for cable in cables for end in ("from", "to"))
                self.assertEqual(max(ends.values()), 1)

            needed, cages = Counter(), set()
            for cable in cables:
                self.assertLessEqual(float(cable["length_m"]), REACH_M[cable["medium"]])
                here, there = racked[cable["from"]], racked[cable["to"]]
                self.assertGreater(float(cable["length_m"]), sum(abs(float(here[k]) - float(there[k])) for k in ("x_m", "y_m")))
                self.assertEqual((here["rack"], there["rack"]), (cable["from_rack"], cable["to_rack"]))
                optical = cable["medium"].endswith("mode")
                kind = f"{cable['speed_gbps']}G {cable['medium']} {'fibre' if optical else 'cable'}"
                needed[f"{kind}, {cable['length_m']} m ({cable['role']})"] += 1
                cages.update((cable[end], cable[f"{end}_label"].split("/")[0]) for end in ("from", "to")
                             if optical and re.match(r"p\d", cable[f"{end}_label"]))
            self.assertEqual(needed, {item: count for item, count in bill.items() if re.search(r", \d+ m \(", item)})
            self.assertEqual(len(cages), sum(count for item, count in bill.items() if "switch end" in item))
            kinds = Counter(row["kind"] for row in racked.values())
            self.assertEqual(kinds["switch"], sum(count for item, count in bill.items() if "switch (" in item))
            self.assertEqual(kinds["node"] + kinds["spare node"],
                             sum(float(row["quantity"]) for row in self.rows("bom.csv") if row["category"] == "host"))

            # Every device has a console cable, and every node and shelf is on each of its networks.
            on = {(cable["from"], cable["network"]) for cable in cables}
            for name, row in racked.items():
                networks = {"switch": [], "storage shelf": ["storage"]}.get(row["kind"], ["compute", "storage", "in-band"])
                for network in networks + ["in-band" if name.startswith("oob") else "out-of-band"]:
                    self.assertIn((name, network), on)
            priced = self.flopcast("fabric", "s.json")["fabric"]["parts"]
            self.assertEqual(len(cables), sum(part["quantity"] for part in priced if " m (" in part["item"]))

    def test_the_priced_bill_reads_back_as_a_quote(self):
        for scenario in MIXED, RACKS, PLANES:
            estimate = self.deploy(scenario)
            self.assertIn("no price", self.flopcast("simulate", "s.json", "--set", "finance.quote=bom.csv", status=2))
            rows = self.rows("bom.csv")
            for row, line in zip(rows, estimate["bom"], strict=True):
                row["unit_price"] = round(0.9 * (line["unit_price_usd"] or 2000), 2)
            with open(self.folder / "bom.csv", "w", newline="", encoding="utf-8") as file:
                writer = csv.DictWriter(file, rows[0].keys())
                writer.writeheader()
                writer.writerows(rows)
            quoted = self.flopcast("simulate", "s.json", "--set", "finance.quote=bom.csv")
            self.assertEqual([each for each in quoted["findings"] if each["code"].startswith("quote")], [])
            self.assertAlmostEqual(quoted["cost"]["quote"]["total_usd"],
                                   sum(row["unit_price"] * float(row["quantity"]) for row in rows), delta=1)
            # The vendor's prices are not lost to another run.
            self.assertIn("bom.csv", self.flopcast("deploy", "s.json", "--output", ".", status=2))
            self.assertEqual(self.rows("bom.csv")[0]["unit_price"], str(rows[0]["unit_price"]))
            self.flopcast("deploy", "s.json", "--output", ".", "--replace")

    def test_a_vendor_may_price_whole_servers(self):
        lines = self.deploy(PLANES)["bom"]
        server = sum(line["unit_price_usd"] * line["quantity"] for line in lines if line["category"] in ("gpu", "host", "nic")) / 256
        with open(self.folder / "quote.csv", "w", newline="") as file:
            csv.writer(file).writerows([("item", "category", "quantity", "unit_price")] + [
                (row["item"], row["category"], row["quantity"],
                 {"gpu": "included", "nic": 0, "host": server}.get(row["category"], line["unit_price_usd"] or 0))
                for row, line in zip(self.rows("bom.csv"), lines)])
        findings = self.flopcast("simulate", "s.json", "--set", "finance.quote=quote.csv")["findings"]
        self.assertEqual([each for each in findings if each["code"].startswith("quote")], [])

    def test_names_stay_text(self):
        self.deploy({**MIXED, "cluster": {"gpu": {"base": "h100-sxm", "name": HOSTILE}, "gpus": 16, "name": HOSTILE}})
        self.assertEqual(self.rows("bom.csv")[0]["item"], "'" + HOSTILE)
        for name in "slurm.conf", "gres.conf", "topology.conf", "nccl.conf", "label-nodes.sh", "cables.csv":
            self.assertNotRegex((self.folder / name).read_text(), r"Evil|\$\(|`|<b>|=cmd\|")
        self.assertNotRegex((self.folder / "acceptance.md").read_text(), r"(?m)^kind|(?<!\\)<b")
        self.assertEqual(json.loads((self.folder / "reference.json").read_text())["name"], HOSTILE)

    def test_the_acceptance_commands_are_shell(self):
        answer = self.deploy(MIXED, "--pool", "old a100s")
        words = [test["test"].split(":")[0] for test in answer["acceptance_tests"]]
        self.assertEqual(list(dict.fromkeys(words)), ["Cabling", "GEMM burn-in", "ib_write_bw", "nccl-tests", "fio", "A training step"])
        blocks = re.findall(r"```sh\n(.*?)```", (self.folder / "acceptance.md").read_text(), re.DOTALL)
        self.assertEqual(len(blocks), len(words))
        subprocess.run(["sh", "-n"], input="".join(blocks) + (self.folder / "label-nodes.sh").read_text(), text=True, check=True)
        compile(re.search(r'python3 -c "(.*?)"', blocks[1], re.DOTALL)[1], "burn-in", "exec")
        reference = self.flopcast("simulate", "reference.json")
        self.assertAlmostEqual(reference["step"]["time_s"], answer["acceptance_tests"][-1]["expected"])

    def test_a_fabric_cabled_by_the_list_passes_its_check_and_a_swap_does_not(self):
        self.deploy(MIXED)
        cables = [[(row[end], int(row[f"{end}_port"])) for end in ("from", "to")]
                  for row in self.rows("cables.csv") if row["network"] == "compute"]

        def discovered():
            devices, guids = {}, {}

            def place(name, port):
                host = name.startswith("gpu")
                described = f"{name} mlx5_{port}" if host else "MF0;switch:MQM9700/U1"
                guid = guids.setdefault((name, port) if host else name, f"{'H' if host else 'S'}-{len(guids) + 1:016x}")
                return guid, described, 1 if host else port + 1

            for one, other in cables:
                for (guid, described, port), peer in (place(*one), place(*other)), (place(*other), place(*one)):
                    kind, ports = ("Ca", 1) if guid[0] == "H" else ("Switch", 64)
                    head = f'{kind.lower()}guid=0x{guid[2:]}\n{kind}\t{ports} "{guid}"\t\t# "{described}"'
                    devices.setdefault(head, []).append(f'[{port}]\t"{peer[0]}"[{peer[2]}]\t\t# "{peer[1]}" lid 1 4xNDR')
            (self.folder / "fabric.txt").write_text("".join("\n".join([head, *ports]) + "\n\n" for head, ports in devices.items()))

        discovered()
        self.assertEqual(self.flopcast("check", "reference.json", "fabric.txt")["faults"], [])
        cables[0][1], cables[1][1] = cables[1][1], cables[0][1]
        discovered()
        fault, = self.flopcast("check", "reference.json", "fabric.txt", status=3)["faults"]
        self.assertEqual((fault["kind"], [cable["from"]["name"] for cable in fault["planned"]]), ("crossed_cable", ["gpu001"] * 2))

    def test_faults_do_not_lower_the_pass_marks(self):
        faulty = {"cluster": {**RACKS["cluster"], "faults": [{"kind": "nic", "node": 1, "speed": 0.25}]}}
        self.assertEqual(self.deploy(faulty)["acceptance_tests"], self.deploy(RACKS)["acceptance_tests"])


class Kubernetes(Order):
    def test_kueue_has_the_fields_of_v1beta2(self):
        self.deploy(MIXED)
        kinds = {}
        for document in yaml.safe_load_all((self.folder / "kueue.yaml").read_text()):
            self.assertEqual(document["apiVersion"], "kueue.x-k8s.io/v1beta2")
            self.assertTrue(LABEL.fullmatch(document["metadata"]["name"]))
            self.assertIs(kinds.setdefault(document["kind"], {}).setdefault(document["metadata"]["name"], document), document)
        self.assertEqual(set(kinds), {"Topology", "ResourceFlavor", "ClusterQueue", "LocalQueue"})
        script = (self.folder / "label-nodes.sh").read_text()
        for flavor in kinds["ResourceFlavor"].values():
            (key, value), = flavor["spec"]["nodeLabels"].items()
            levels = [level["nodeLabel"] for level in kinds["Topology"][flavor["spec"]["topologyName"]]["spec"]["levels"]]
            self.assertEqual((levels[-1], len(levels)), ("kubernetes.io/hostname", len(set(levels))))
            lines = [line for line in script.splitlines() if f" {key}={value} " in line]
            self.assertTrue(lines and all(f" {level}=" in line for line in lines for level in levels[:-1]))
        quotas, by_flavor = {}, Counter()
        for name, queue in kinds["ClusterQueue"].items():
            self.assertEqual(queue["spec"]["namespaceSelector"], {})
            self.assertTrue(queue["spec"]["cohortName"])
            self.assertEqual(kinds["LocalQueue"][name]["spec"]["clusterQueue"], name)
            self.assertTrue(kinds["LocalQueue"][name]["metadata"]["namespace"])
            group, = queue["spec"]["resourceGroups"]
            team = queue["metadata"].get("annotations", {}).get("team")
            for flavor in group["flavors"]:
                self.assertIn(flavor["name"], kinds["ResourceFlavor"])
                self.assertEqual([each["name"] for each in flavor["resources"]], group["coveredResources"])
                gpus = next(each for each in flavor["resources"] if each["name"] == "nvidia.com/gpu")
                quotas.setdefault(team, Counter()).update(own=gpus["nominalQuota"], borrowed=gpus.get("borrowingLimit", 0))
                by_flavor[flavor["name"]] += gpus["nominalQuota"]
        self.assertEqual(by_flavor, {"h100-sxm": 512, "old-a100s": 36})
        self.assertEqual({team: quota["own"] for team, quota in quotas.items()}, {HOSTILE: 300, "no": 48, "no!": 0, "研究": 0, "1e3": 0, None: 200})
        self.assertEqual(quotas[HOSTILE]["borrowed"], 100)

    def test_the_ray_cluster_takes_every_whole_node(self):
        for scenario, resource, expected in ((MIXED, "nvidia.com/gpu", [(64, 1, 8), (4, 1, 8)]), (RACKS, "nvidia.com/gpu", [(4, 18, 4)]),
                                             (TOP_OF_RACK, "amd.com/gpu", [(32, 1, 8)])):
            self.deploy(scenario)
            cluster = yaml.safe_load((self.folder / "raycluster.yaml").read_text())
            self.assertEqual((cluster["apiVersion"], cluster["kind"]), ("ray.io/v1", "RayCluster"))
            self.assertTrue(LABEL.fullmatch(cluster["metadata"]["name"]))
            workers = cluster["spec"]["workerGroupSpecs"]
            for group in [cluster["spec"]["headGroupSpec"], *workers]:
                container, = group["template"]["spec"]["containers"]
                self.assertTrue(container["name"] and container["image"])
                texts = [*group["rayStartParams"].values(), *(each["value"] for each in container.get("env", []))]
                self.assertTrue(all(isinstance(text, str) for text in texts))
            for group in workers:
                self.assertTrue(LABEL.fullmatch(group["groupName"]) and group["minReplicas"] <= group["replicas"] <= group["maxReplicas"])
            self.assertEqual([(group["replicas"], group["numOfHosts"], group["template"]["spec"]["containers"][0]["resources"]["limits"][resource])
                              for group in workers], expected)


class Slurm(Order):
    """A real slurmctld on the files. Only addresses, paths and authentication are changed, so that it keeps to loopback."""

    def start(self):
        # It pings the nodes, so their port is one that this test holds and does not listen on.
        held = socket.socket()
        held.bind(("127.0.0.1", 0))
        self.addCleanup(held.close)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        conf = self.folder / "slurm.conf"
        self.environment = {**os.environ, "SLURM_CONF": str(conf)}
        text = conf.read_text().replace("SlurmctldHost=localhost", "SlurmctldHost=localhost(127.0.0.1)")
        settings = (f"SlurmUser={getpass.getuser()}\nAuthType=auth/none\nCredType=cred/none\nSlurmctldPort={port}\n"
                    f"SlurmdPort={held.getsockname()[1]}\nCommunicationParameters=NoCtldInAddrAny,NoInAddrAny\nMailProg=/bin/true\n"
                    f"StateSaveLocation={self.folder}/state\nSlurmctldPidFile={self.folder}/pid\n")
        conf.write_text(settings + "ClusterName=c\nSlurmctldHost=localhost(127.0.0.1)\n")

        def on_loopback(match):
            return f"{match[0]} NodeAddr={','.join(['127.0.0.1'] * len(self.hosts(match[1])))}"

        conf.write_text(settings + re.sub(r"(?m)^NodeName=(\S+)", on_loopback, text))
        (self.folder / "state").mkdir()
        with open(self.folder / "log", "w") as log:
            daemon = subprocess.Popen([shutil.which("slurmctld", path=os.environ["PATH"] + ":/usr/sbin"), "-D", "-i"], env=self.environment, stdout=log, stderr=log)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.kill)
        for _ in range(300):
            self.assertIsNone(daemon.poll(), (self.folder / "log").read_text())
            if "Running as primary controller" in (self.folder / "log").read_text():
                break
            time.sleep(0.1)
        # A first start has no state to recover, and MPI is not installed.
        errors = re.findall(r"error:.*", (self.folder / "log").read_text())
        self.assertEqual([error for error in errors if not re.search(r"(?i)state( save)? file|mpi", error)], [])

    def show(self, *words):
        return subprocess.run(["scontrol", "-o", "show", *words], env=self.environment, capture_output=True, text=True, check=True, timeout=60).stdout

    def hosts(self, expression):
        return self.show("hostnames", expression).split()

    def records(self, kind, key):
        records = [dict(re.findall(r"(\w+)=(\S+)", line)) for line in self.show(kind).splitlines()]
        return {record[key]: record for record in records}

    def test_it_sees_the_nodes_gpus_and_switches_of_two_pools(self):
        self.deploy(MIXED)
        self.start()
        new, old = [f"gpu{number:03}" for number in range(1, 67)], [f"old-a100s-node{number}" for number in range(5)]
        nodes = self.records("nodes", "NodeName")
        self.assertEqual({name: node["Gres"] for name, node in nodes.items()},
                         {**dict.fromkeys(new, "gpu:h100:8"), **dict.fromkeys(old, "gpu:a100_80gb:8"), old[-1]: "gpu:a100_80gb:4"})
        self.assertEqual({node["NodeAddr"] for node in nodes.values()}, {"127.0.0.1"})
        self.assertEqual({name: self.hosts(each["Nodes"]) for name, each in self.records("partitions", "PartitionName").items()},
                         {"h100-sxm": new[:64], "h100-sxm_spare": new[64:], "old-a100s": old})
        # A 64-port leaf serves 32 nodes.
        self.assertEqual({name: self.hosts(each["Nodes"]) for name, each in self.records("topology", "SwitchName").items()},
                         {"leaf0": new[:32], "leaf1": new[32:64], "leaf2": new[64:], "tier1-0": new, "old-a100s-leaf0": old})
        files = Counter()
        for hosts, devices in re.findall(r"NodeName=(\S+) .*File=(\S+)", (self.folder / "gres.conf").read_text()):
            files.update({host: len(self.hosts(devices.removeprefix("/dev/"))) for host in self.hosts(hosts)})
        self.assertEqual(files, {name: int(node["Gres"].split(":")[-1]) for name, node in nodes.items()})

    def test_nvl72_racks_are_blocks_and_stay_whole_in_a_tree(self):
        self.deploy(RACKS)
        topology, conf = self.folder / "topology.conf", self.folder / "slurm.conf"
        blocks = topology.read_text()
        self.flopcast("fabric", "s.json", "--slurm", "alone.conf")
        self.assertEqual((self.folder / "alone.conf").read_text(), blocks)
        self.assertIn("\nBlockSizes=18,36,72\n", blocks)
        # Debian's Slurm is older than blocks, so it is given the tree that the file offers in their place.
        topology.write_text("\n".join(re.findall(r"(?m)^#(SwitchName=.*)", blocks)) + "\n")
        conf.write_text(conf.read_text().replace("topology/block\nSwitchType=switch/nvidia_imex", "topology/tree"))
        self.start()
        racks = [[f"r{rack}-t{slot:02}" for slot in range(1, 19)] for rack in range(1, 5)]
        self.assertEqual([self.hosts(hosts) for hosts in re.findall(r"BlockName=\S+ Nodes=(\S+)", blocks)], racks)
        self.assertEqual([self.hosts(each["Nodes"]) for each in self.records("topology", "SwitchName").values() if each["Level"] == "0"], racks)
        self.assertEqual({node["Gres"] for node in self.records("nodes", "NodeName").values()}, {"gpu:gb200:4"})


if __name__ == "__main__":
    unittest.main()
