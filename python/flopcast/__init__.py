"""Flopcast's simulator and planner for GPU clusters.

Each function takes a scenario, as a dict or as the path of its file, and returns what the command of the same name prints
with --format json. A design that cannot work is an answer too, with a finding whose severity is "error".

    rows = flopcast.sweep("cluster.json", {"cluster.gpus": [256, 512, 1024]})["rows"]
    pandas.DataFrame(rows).plot(x="cluster.gpus", y="days_p50")
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, Optional, Union

from . import _core
from ._core import InputError

__all__ = ["InputError", "compare", "plan", "simulate", "sweep"]
__version__: str = _core.version()

Path = Union[str, "os.PathLike[str]"]
Scenario = Union[Mapping[str, Any], Path]
Settings = Mapping[str, Any]
Variations = Mapping[str, Iterable[Any]]
Answer = dict[str, Any]

_POLL_SECONDS = 0.02


def simulate(scenario: Scenario, settings: Optional[Settings] = None, *, exact: bool = False,
             report: Optional[Path] = None, workbook: Optional[Path] = None) -> Answer:
    """Everything that the scenario describes.

    `settings` changes it as --set does: {"cluster.gpus": 512}. `report` and `workbook` name an HTML and an Excel file
    to write. Raises InputError.
    """
    mode = _core.Mode.exact if exact else _core.Mode.folded
    return _answer(lambda simulator: simulator.simulate(_scenario(scenario, settings), mode), report, workbook)


def compare(scenarios: Union[Scenario, Iterable[Scenario]], vary: Optional[Variations] = None,
            settings: Optional[Settings] = None, *, report: Optional[Path] = None,
            workbook: Optional[Path] = None) -> Answer:
    """Each scenario at each combination of `vary`, such as {"cluster.gpu": ["h100-sxm", "b200"]}. "designs" has the rows."""
    several: list[object] = list(scenarios) if _is_list(scenarios) else [scenarios]  # type: ignore[arg-type]
    return _answer(lambda simulator: simulator.compare([_scenario(each, settings) for each in several], _variations(vary or {})),
                   report, workbook)


def sweep(scenario: Scenario, vary: Variations, settings: Optional[Settings] = None, *, columns: Iterable[str] = (),
          workbook: Optional[Path] = None) -> Answer:
    """A flat row in "rows" for each combination of `vary`. `columns` adds figures by their keys in simulate's answer."""
    keys = [columns] if isinstance(columns, str) else list(columns)
    return _answer(lambda simulator: simulator.sweep(_scenario(scenario, settings), _variations(vary), keys), None, workbook)


def plan(scenario: Scenario, settings: Optional[Settings] = None, *, report: Optional[Path] = None,
         workbook: Optional[Path] = None) -> Answer:
    """The cheapest clusters within the scenario's "plan". "designs" has the rows, each with a "scenario" to simulate."""
    return _answer(lambda simulator: simulator.plan(_scenario(scenario, settings)), report, workbook)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping))


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy's and pandas' numbers and arrays
        return value.tolist()
    if _is_list(value):
        return list(value)
    raise TypeError(f"a {type(value).__name__} is not a number, text, list or dict")


def _json(value: object, what: str) -> str:
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} cannot be written as JSON: {error}.") from None


def _scenario(given: object, settings: Optional[Settings]) -> _core.Scenario:
    if isinstance(given, Mapping):
        scenario = _core.Scenario.parse(_json(given, "The scenario"))
    elif isinstance(given, (str, os.PathLike)):
        scenario = _core.Scenario.load(os.fsencode(given))
    else:
        raise InputError(f"A scenario is a dict or the path of a file, and this is of type {type(given).__name__}.")
    for key, value in (settings or {}).items():
        scenario.set(key, _json(value, key))
    return scenario


def _variations(vary: Variations) -> list[_core.Variation]:
    if not isinstance(vary, Mapping) or not all(map(_is_list, vary.values())):
        raise InputError('vary gives each key a list of values, as in {"cluster.gpus": [256, 512]}.')
    return [_core.Variation(key, [_json(value, key) for value in values]) for key, values in vary.items()]


def _answer(ask: Callable[[_core.Simulator], _core.Report], report: Optional[Path], workbook: Optional[Path]) -> Answer:
    """Works on another thread, since Python handles Ctrl-C only on this one, and only between its own instructions."""
    simulator = _core.Simulator()
    with ThreadPoolExecutor(max_workers=1) as pool:
        work = pool.submit(ask, simulator)
        try:
            while not wait([work], _POLL_SECONDS).done:
                pass
        finally:
            # Again and again, since a call that has not yet begun cannot be cancelled.
            while not work.done():
                simulator.cancel()
                wait([work], _POLL_SECONDS)
    try:
        result = work.result()
    except InputError as error:
        # A line and a column mean nothing in a dict.
        raise InputError(re.sub(r"(?m)^<(scenario|set|vary)>[:\d]* ", "", str(error))) from None
    if report is not None:
        result.save(os.fsencode(report), _core.Format.html)
    if workbook is not None:
        result.save_workbook(os.fsencode(workbook))
    answer: Answer = json.loads(result.write(_core.Format.json))
    return answer
