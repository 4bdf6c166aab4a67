"""Has CMake build the Python package's extension for pip. It needs the system packages of docs/install.md."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).parent.resolve()


class CMakeBuild(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        folder, target = Path(self.build_temp).resolve(), Path(self.get_ext_fullpath(extension.name))
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
        subprocess.run(["cmake", "-S", ROOT, "-B", folder, "-DFLOPCAST_TESTS=OFF", "-DFLOPCAST_PYTHON=REQUIRED",
                        f"-DPython3_EXECUTABLE={sys.executable}"], check=True)
        subprocess.run(["cmake", "--build", folder, "--target", "flopcast_python", "--parallel", jobs], check=True)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(folder / "python" / "flopcast" / target.name, target)


setup(version=re.findall(r"flopcast VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
      ext_modules=[Extension("flopcast._core", sources=[])], cmdclass={"build_ext": CMakeBuild})
