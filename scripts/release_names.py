"""Lists the names that scripts can depend on, and holds a build to those of a release.

Usage: release_names.py record|check PROGRAM tests/releases/VERSION

The folder has the release's example scenarios, files saved with it, and commands.txt. `record` runs them with the
release's own program and writes names.txt. `check` runs them with any later program, and fails if a name has gone.
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

WORKS_OR_CANNOT_WORK = (0, 3)

# By release: its examples again, at prices that give a figure which is null at the catalog's.
REPRICED = {"0.1": ["simulate scenarios/buy-or-rent-512-h100.json --set finance.reserved_usd_per_gpu_hour=2.8"]}


def run(program: Path, folder: Path, words: list[str]) -> str:
    done = subprocess.run([program, *words], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode not in WORKS_OR_CANNOT_WORK:
        sys.exit(f"flopcast {' '.join(words)} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def json_keys(value: object, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from json_keys(member, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for item in value:
            yield from json_keys(item, f"{path}[]")
    elif value is not None:
        yield f"{path} {'flag' if isinstance(value, bool) else 'text' if isinstance(value, str) else 'number'}"


def scenario_keys(schema: object, path: str = "") -> Iterator[str]:
    if isinstance(schema, list):
        for choice in schema:
            yield from scenario_keys(choice, path)
    elif isinstance(schema, dict):
        for key, member in schema.get("properties", {}).items():
            yield f"{path}.{key}"
            yield from scenario_keys(member, f"{path}.{key}")
        yield from (f"{path}={choice}" for choice in schema.get("enum", []) if isinstance(choice, str))
        yield from scenario_keys([schema.get("anyOf"), schema.get("items")], path)


def names_in_file(path: Path) -> Iterator[str]:
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            contents = book.read("xl/workbook.xml").decode()
        for kind, name in re.findall(r'<(sheet|definedName) name="(?!_xlnm)([^"]+)"', contents):
            yield f"{'sheet' if kind == 'sheet' else 'cell'} {name}"
    elif path.suffix == ".csv":
        yield from (f"column {name}" for name in next(csv.reader(path.read_text(encoding="utf-8-sig").splitlines())))


def names_from_command(program: Path, folder: Path, line: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as out:
        words = line.replace("{out}", out).split()
        data = json.loads(run(program, folder, [*words, "--format", "json"]))
        names = [f"key {key}" for key in json_keys(data)]
        names += [name for path in Path(out).iterdir() for name in names_in_file(path)]
    if words == ["catalog"]:
        names += [f"part {part['part_kind']} {part['id']}" for part in data["parts"]]
    return (f"{words[0]} {name}" for name in names)


def names_of(program: Path, folder: Path) -> set[str]:
    names = {f"scenario {key[1:]}" for key in scenario_keys(json.loads(run(program, folder, ["schema"])))}
    for command in re.findall(r"^  ([a-z]+)  ", run(program, folder, ["--help"]), re.MULTILINE):
        flags = re.findall(r"^  (--[a-z-]+)", run(program, folder, [command, "--help"]), re.MULTILINE)
        names.update(f"{command} flag {flag}" for flag in flags)
    examples = [f"simulate scenarios/{path.name} --workbook {{out}}/case.xlsx" for path in folder.glob("scenarios/*.json")]
    for line in examples + (folder / "commands.txt").read_text().splitlines() + REPRICED.get(folder.name, []):
        names.update(names_from_command(program, folder, line))
    return names


def main(action: str, program: Path, folder: Path) -> None:
    names = names_of(program, folder)
    record = folder / "names.txt"
    if action == "record":
        record.write_text("".join(f"{name}\n" for name in sorted(names)))
    elif gone := sorted(set(record.read_text().splitlines()) - names):
        sys.exit(f"Release {folder.name} promised these names:\n" + "\n".join(gone))


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("record", "check"):
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]).resolve(), Path(sys.argv[3]).resolve())
