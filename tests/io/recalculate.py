"""Changes named cells of workbooks, has LibreOffice recalculate them, and reports what they then hold.

Usage: recalculate.py CASES.json RESULTS.json

A case is {"workbook": path, "changes": {name: value}}. Its result has the named cells ("names"), the cells that hold an
error ("errors"), the text ("texts"), the length of the "longest_formula" and, if nothing was changed, the cells whose cached
value was wrong ("wrong").
"""

import json
import math
import pathlib
import subprocess
import sys

import openpyxl
from openpyxl.utils.datetime import to_excel


def named_cells(book):
    names = book.defined_names
    for name in names.values() if isinstance(names, dict) else names.definedName:
        if not name.is_reserved:
            ((sheet, address),) = name.destinations
            yield name.name, book[sheet][address.replace("$", "")]


def filled_cells(book):
    for sheet in book:
        for row in sheet.iter_rows():
            yield from ((f"{sheet.title}!{cell.coordinate}", cell) for cell in row if cell.value is not None)


def agree(a, b):
    if not all(isinstance(value, (int, float)) for value in (a, b)):
        return a == b
    return math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-4)


def result_of(case, recalculated):
    book = openpyxl.load_workbook(recalculated, data_only=True)
    cells = dict(filled_cells(book))
    written = filled_cells(openpyxl.load_workbook(case["workbook"]))
    result = {
        "names": {name: to_excel(cell.value) if cell.is_date and cell.data_type == "d" else cell.value
                  for name, cell in named_cells(book)},
        "errors": [place for place, cell in cells.items() if cell.data_type == "e"],
        "texts": sorted({cell.value for cell in cells.values() if cell.data_type == "s"}),
        "wrong": [],
        "longest_formula": max((len(cell.value) for _, cell in written if cell.data_type == "f"), default=0),
    }
    if not case["changes"]:
        for place, cached in filled_cells(openpyxl.load_workbook(case["workbook"], data_only=True)):
            value = cells[place].value if place in cells else None
            if not agree(cached.value, value):
                result["wrong"].append(f"{place}: {cached.value} for {value}")
    return result


def main(cases_file, results_file):
    cases = json.loads(pathlib.Path(cases_file).read_text(encoding="utf-8"))
    folder = pathlib.Path(results_file).resolve().parent
    files = [folder / f"case{index}.xlsx" for index in range(len(cases))]
    for case, file in zip(cases, files):
        book = openpyxl.load_workbook(case["workbook"])
        cells = dict(named_cells(book))
        for name, value in case["changes"].items():
            cells[name].value = value
        book.save(file)  # This drops the cached values, which LibreOffice would otherwise trust.

    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out", *files]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=900)
    results = [result_of(case, folder / "out" / file.name) for case, file in zip(cases, files)]
    pathlib.Path(results_file).write_text(json.dumps(results), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
