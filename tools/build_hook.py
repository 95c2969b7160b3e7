"""Fetches the compiler, builds the front end and compiles the engine, for an install from git."""

import os
import runpy
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Build(BuildHookInterface):
    def _tool(self, name: str) -> dict[str, Any]:
        return runpy.run_path(str(Path(self.root, "tools", f"{name}.py")))

    def dependencies(self) -> list[str]:
        return self._tool("fetch_compiler")["requirements"]()

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._tool("fetch_compiler")["fetch"]()
        self._scratch = TemporaryDirectory()
        compiler = self._tool("compile_engine")
        if version == "editable":
            if os.environ.get("BATCHLAB_COMPILED") != "0":
                compiler["compile_in_place"]()
            return  # In a checkout, make builds the front end.
        # The image builds it in a stage of its own, and leaves its source out.
        if (frontend := Path(self.root, "frontend")).exists():
            _build_frontend(frontend)
        for name, library in compiler["compile_into"](Path(self._scratch.name)).items():
            build_data["force_include"][str(library)] = name
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def _build_frontend(folder: Path) -> None:
    npm = shutil.which("npm")
    if not npm:
        raise RuntimeError("building batchlab from source needs Node.js and npm")
    for arguments in (["ci", "--no-audit", "--no-fund"], ["run", "build"]):
        subprocess.run([npm, *arguments], cwd=folder, check=True)
